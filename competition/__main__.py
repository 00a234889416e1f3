"""`python -m competition` is the `holdout` command."""

import sys

from competition.cli import main

if __name__ == "__main__":
    sys.exit(main())
