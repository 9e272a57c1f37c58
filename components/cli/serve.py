"""`reproscope serve`: the dashboard."""

import argparse
import math

from reproscope.components.core.command import (
    USUAL_PORT,
    Commands,
    add_data_dir,
    add_scheduler,
    data_dir,
)


def add_to(commands: Commands) -> None:
    purpose = "Start the dashboard"
    command = commands.add_parser("serve", help=purpose, description=purpose)
    command.add_argument(
        "--host",
        default="127.0.0.1",
        metavar="H",
        help="address to listen on; any but loopback turns the access key on (default: 127.0.0.1)",
    )
    command.add_argument(
        "--port", type=int, default=USUAL_PORT, help="0: any free one (default: %(default)s)"
    )
    command.add_argument(
        "--public-url", metavar="U", help="the address that people type; turns the access key on"
    )
    add_data_dir(command)
    command.add_argument(
        "--quota-gb",
        type=gigabytes,
        default=100,
        help="for uploads and results (default: 100)",
    )
    command.add_argument("--cache-gb", type=gigabytes, default=8, help="for the cache (default: 8)")
    add_scheduler(command)
    command.add_argument("--no-browser", action="store_true", help="do not open the page")
    command.set_defaults(command=start)


def gigabytes(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"{text} is not a positive number of gigabytes")
    return float(text)


def start(arguments: argparse.Namespace) -> None:
    from reproscope.components.web.server import serve
    from reproscope.compute.jobs.settings import Settings

    settings = Settings(
        folder=data_dir(arguments.data_dir),
        quota_bytes=round(arguments.quota_gb * 1e9),
        cache_bytes=round(arguments.cache_gb * 1e9),
        scheduler=arguments.scheduler,
    )
    serve(settings, arguments.host, arguments.port, arguments.public_url, not arguments.no_browser)
