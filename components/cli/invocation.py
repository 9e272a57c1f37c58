"""Runs one analysis from files on the command line into a folder."""

import argparse

from reproscope.components.core.command import printable
from reproscope.components.core.inputs import Inputs
from reproscope.compute.core.specification import Specification


class Invocation(Inputs):
    def __init__(self, arguments: argparse.Namespace) -> None:
        super().__init__(getattr(arguments, "read", []))
        self.arguments = arguments

    def run(self, specification: Specification, title: str | None = None, note: str = "") -> None:
        from reproscope.components.output import compute, save

        arguments = self.arguments
        arguments.out.mkdir(parents=True, exist_ok=True)  # to fail now, not after the work
        result = compute(specification, self, arguments.scheduler)
        title = title or getattr(arguments, "title", None) or specification.title()
        view = {name: value for name, _, value in (v.partition("=") for v in arguments.view)}
        save(arguments.out, specification, self, result, title, note, view)
        lines = [*result.summary, "", *(f"- {line}" for line in result.account), ""]
        print(printable("\n".join([*lines, f"Tables and report.html are in {arguments.out}"])))
