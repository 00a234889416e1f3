"""What the tests and the benchmarks share: real servers, made-up entrants, and faults. It is not in the wheel."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
RATINGS = ROOT / "fixtures/synthetic-ratings.csv"
