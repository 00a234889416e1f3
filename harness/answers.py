"""Prediction files made by blurring a split's answers, and their scores by the standard library alone."""

import csv
import math
import random
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

Values = dict[tuple[str, str], float]  # by user and item


@dataclass(frozen=True)
class Attempt:
    """A file, and its RMSE at four decimals."""

    content: bytes
    quiz: float
    test: float


class Answers:
    """A split's answers. `locate` gives the path of a file such as "secret/quiz.csv"."""

    def __init__(self, locate: Callable[[str], Path]) -> None:
        self._locate = locate
        self._quiz, self._test = self._read("secret/quiz.csv"), self._read("secret/test.csv")

    def _read(self, name: str) -> Values:
        with self._locate(name).open(newline="") as stream:
            return {(row["user"], row["item"]): float(row.get("rating", 0)) for row in csv.DictReader(stream)}

    def attempt(self, seed: int) -> Attempt:
        """Return ratings from 1 to 5, blurred by an amount that differs from file to file."""
        draws = random.Random(seed)
        blurred = _blur(sorted((self._quiz | self._test).items()), draws.uniform(0.8, 1.4), draws)
        guesses = {pair: round(min(max(rating, 1), 5), 3) for pair, rating in blurred.items()}
        return Attempt(as_csv(guesses).encode(), _rmse(self._quiz, guesses), _rmse(self._test, guesses))

    def blurred_ratings(self, quiz_noise: float, test_noise: float, draws: random.Random) -> Values:
        return _blur(self._quiz.items(), quiz_noise, draws) | _blur(self._test.items(), test_noise, draws)

    def blurred_relevance(self, quiz_noise: float, test_noise: float, draws: random.Random) -> Values:
        """Return about 1 for each answer, and about 0 for the other pairs of the sample submission."""
        answers = self._quiz | self._test
        noise = {user: quiz_noise for user, _ in self._quiz} | {user: test_noise for user, _ in self._test}
        pairs = sorted(answers | self._read("public/sample_submission.csv"))
        return {pair: (pair in answers) + draws.gauss(0, noise[pair[0]]) for pair in pairs}


def as_csv(values: Values, column: str = "prediction", number_format: str = "") -> str:
    rows = (f"{user},{item},{value:{number_format}}" for (user, item), value in sorted(values.items()))
    return "\n".join([f"user,item,{column}", *rows])


def _blur(values: Iterable[tuple[tuple[str, str], float]], noise: float, draws: random.Random) -> Values:
    return {pair: value + draws.gauss(0, noise) for pair, value in values}


def _rmse(truth: Values, guesses: Values) -> float:
    squares = math.fsum((guesses[pair] - rating) ** 2 for pair, rating in truth.items())
    return round(math.sqrt(squares / len(truth)), 4)
