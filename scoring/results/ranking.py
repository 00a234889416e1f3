"""How scores become a board. The server and the verifier share these rules."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

DECIMALS = 4
TIE_RULE = "earlier-submission"


def published(score: float | None) -> float | None:
    """The value that may be shown and ranked. More digits, even as an order, would leak the answers."""
    if score is None or not math.isfinite(score):
        return None
    return round(score, DECIMALS) + 0.0  # adding zero turns -0.0 into 0.0


def loss(score: float, higher_is_better: bool) -> float:
    """A score turned so that less is always better."""
    return -score if higher_is_better else score


def improvement(score: float | None, reference: float | None, higher_is_better: bool) -> float | None:
    """The gain over the reference as a fraction of it: the Netflix Prize asked for 0.10."""
    if score is None or not reference:
        return None
    return (loss(reference, higher_is_better) - loss(score, higher_is_better)) / abs(reference)


def target_score(reference: float, gain: float, higher_is_better: bool) -> float:
    """The published score that an improvement of `gain` over the reference needs."""
    return round(reference + abs(reference) * (gain if higher_is_better else -gain), DECIMALS)


@dataclass(frozen=True)
class Entry:
    """A submission with its published score. Submission numbers rise in upload order."""

    submission: int
    team: int
    score: float | None


def standings(entries: Iterable[Entry], higher_is_better: bool) -> list[Entry]:
    """Each team's best entry, best first. The earlier submission wins a tie; no score, no place."""
    keyed = [(loss(e.score, higher_is_better), e.submission, e) for e in entries if e.score is not None]
    best: dict[int, Entry] = {}
    for *_, entry in sorted(keyed, key=lambda row: row[:2]):
        best.setdefault(entry.team, entry)
    return list(best.values())


def finals(
    entries: Iterable[Entry], chosen: Iterable[int], places: int, higher_is_better: bool, ladder: bool
) -> list[int]:
    """A team's final submissions: those it chose, then its best on quiz in the places that are left.

    On the Ladder every shown score beats the one before, so equal shown scores go to the later one.
    """
    picked = sorted(chosen)[:places]
    others = sorted(
        (loss(e.score, higher_is_better), -e.submission if ladder else e.submission, e.submission)
        for e in entries
        if e.score is not None and e.submission not in picked
    )
    return picked + [submission for *_, submission in others[: places - len(picked)]]
