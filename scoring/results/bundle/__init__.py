"""The results bundle: all that is needed to check a revealed competition offline."""

from scoring.results.bundle.verify import verify_bundle
from scoring.results.bundle.write import write_bundle

__all__ = ["verify_bundle", "write_bundle"]
