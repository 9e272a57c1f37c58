"""Starts ReproScope from a checkout, as the `reproscope` command does once it is installed."""

import sys

from reproscope.__main__ import main

if __name__ == "__main__":
    sys.exit(main())
