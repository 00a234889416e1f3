"""`python -m holdout_client` gives the participant's commands where `holdout` is not on the path."""

import sys

from holdout_client.cli import main

if __name__ == "__main__":
    sys.exit(main())
