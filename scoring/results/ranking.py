"""How scores become a board. The server and the verifier share these rules."""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

DECIMALS = 4
TIE_RULE = "earlier-submission"


def published_score(score: float | None) -> float | None:
    """Round a score to what may be shown and ranked. More digits, even as an order, would leak the answers."""
    if score is None or not math.isfinite(score):
        return None
    return round(score, DECIMALS) + 0.0  # adding zero turns -0.0 into 0.0


def loss(score: float, higher_is_better: bool) -> float:
    """Sign a score so that less is always better."""
    return -score if higher_is_better else score


def improvement(score: float | None, reference: float | None, higher_is_better: bool) -> float | None:
    """Return the gain over the reference as a fraction of it: the Netflix Prize asked for 0.10."""
    if score is None or not reference:
        return None
    return (loss(reference, higher_is_better) - loss(score, higher_is_better)) / abs(reference)


def target_score(reference: float, gain: float, higher_is_better: bool) -> float:
    """Return the published score that an improvement of `gain` over the reference needs."""
    return round(reference - abs(reference) * loss(gain, higher_is_better), DECIMALS)


@dataclass(frozen=True)
class Entry:
    """A submission with its published score. Submission numbers rise in upload order."""

    submission: int
    team: int
    score: float | None
    # Where finals must be distinct: something that is equal for the same predictions, and only for those.
    predictions: Hashable = None


def standings(entries: Iterable[Entry], higher_is_better: bool) -> list[Entry]:
    """Return each team's best entry, best first. The earlier submission wins a tie; no score, no place."""
    best: dict[int, Entry] = {}
    for entry in _best_first(entries, higher_is_better):
        best.setdefault(entry.team, entry)
    return list(best.values())


def select_finals(
    entries: Iterable[Entry], chosen: Iterable[int], places: int, higher_is_better: bool, ladder: bool
) -> list[int]:
    """Return a team's finals: those it chose, then its best on quiz in the places that are left.

    An entry with the same `predictions` as a final is passed over.
    On the Ladder every shown score beats the one before, so equal shown scores go to the later one.
    """
    picked, entries = sorted(chosen)[:places], list(entries)
    held = {entry.predictions for entry in entries if entry.submission in picked}
    for entry in _best_first(entries, higher_is_better, later_wins=ladder):
        is_repeat = entry.predictions is not None and entry.predictions in held
        if len(picked) < places and entry.submission not in picked and not is_repeat:
            picked.append(entry.submission)
            held.add(entry.predictions)
    return picked


def _best_first(entries: Iterable[Entry], higher_is_better: bool, later_wins: bool = False) -> list[Entry]:
    sign = -1 if later_wins else 1
    keys = {e: (loss(e.score, higher_is_better), sign * e.submission) for e in entries if e.score is not None}
    return sorted(keys, key=keys.__getitem__)
