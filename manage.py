#!/usr/bin/env python
"""Django's command line for Holdout; the same as `holdout manage`."""

import sys

from competition.cli import main

if __name__ == "__main__":
    sys.argv.insert(1, "manage")
    sys.exit(main())
