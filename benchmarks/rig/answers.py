"""Prediction files for a rating competition, and their scores worked out with the standard library alone."""

import csv
import math
import random
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Attempt:
    """A file, and its RMSE at four decimals."""

    content: bytes
    quiz: float
    test: float


class Answers:
    """Made from an exported split folder."""

    def __init__(self, split: Path) -> None:
        self._quiz, self._test = (_ratings(split / "secret" / name) for name in ("quiz.csv", "test.csv"))

    def attempt(self, seed: int) -> Attempt:
        """The answers, blurred by an amount that differs from file to file."""
        draws = random.Random(seed)
        noise = draws.uniform(0.8, 1.4)
        guesses = {
            pair: round(min(max(rating + draws.gauss(0, noise), 1), 5), 3)
            for pair, rating in sorted((self._quiz | self._test).items())
        }
        lines = ["user,item,prediction", *(f"{pair},{guess}" for pair, guess in guesses.items())]
        return Attempt("\n".join(lines).encode(), _rmse(self._quiz, guesses), _rmse(self._test, guesses))


def _ratings(path: Path) -> dict[str, float]:
    with path.open(newline="") as stream:
        return {f"{row['user']},{row['item']}": float(row["rating"]) for row in csv.DictReader(stream)}


def _rmse(truth: dict[str, float], guesses: dict[str, float]) -> float:
    squares = math.fsum((guesses[pair] - rating) ** 2 for pair, rating in truth.items())
    return round(math.sqrt(squares / len(truth)), 4)
