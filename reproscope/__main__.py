"""The `reproscope` command. Importing this does nothing, since worker processes import it."""

import gc
import sys


def main() -> int:
    from reproscope.components.cli import run_command

    # Libraries make a million objects that never become garbage. Looking through them, again and
    # again and once more at exit, would be much of a small analysis's time.
    gc.set_threshold(200_000)
    try:
        return run_command(sys.argv[1:])
    finally:
        gc.freeze()


if __name__ == "__main__":
    sys.exit(main())
