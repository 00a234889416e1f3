"""ROC and precision-recall curves, and the area under the first, as the cut-off K runs down the lists."""

import numpy as np

from scoring.data.arrays import Flags, Floats, Integers, divide, sums
from scoring.metrics.case import Case
from scoring.metrics.terms import Terms

_POINTS = 100


def auc(case: Case) -> Terms:
    """The area under a user's ROC curve: the chance that a relevant item ranks above an irrelevant one.

    A tie counts half, and candidates that are not listed tie for last. Users without both a relevant and
    an irrelevant candidate are left out.
    """
    above, tied = _whole_ranking(case)
    relevant = case.relevant_count
    irrelevant = case.candidates - relevant
    # Mann and Whitney: the places lost, less those that relevant items must lose to each other.
    lost = case.per_user((above + (tied - 1) / 2) * case.relevant) - relevant * (relevant - 1) / 2
    return Terms.of_users(1 - divide(lost, relevant * irrelevant), (relevant > 0) & (irrelevant > 0))


def curves(case: Case) -> dict[str, dict[str, list[float]]]:
    """Return both curves, each point a mean over users at one K."""
    relevant = case.relevant_count
    irrelevant = case.candidates - relevant
    cutoffs = _cutoffs(int(case.candidates.max(initial=0)))
    result = {}
    if (users := (relevant > 0) & (irrelevant > 0)).any():
        k = np.concatenate([[0], cutoffs])
        shares = _shares(users, irrelevant)
        shown = _ramps(k, np.zeros_like(case.candidates), case.candidates, shares * case.candidates)
        fpr, tpr = shown - _hits(case, k, shares), _hits(case, k, _shares(users, relevant))
        result["roc"] = {"k": k.tolist(), "fpr": _fractions(fpr), "tpr": _fractions(tpr)}
    if (users := relevant > 0).any():
        result["precision_recall"] = {
            "k": cutoffs.tolist(),
            "recall": _fractions(_hits(case, cutoffs, _shares(users, relevant))),
            "precision": _fractions(_hits(case, cutoffs, users / users.sum()) / cutoffs),
        }
    return result


def _whole_ranking(case: Case) -> tuple[Integers, Integers]:
    """Return `above` and `tied` for each held-out entry, when what is not listed ties for last."""
    placing, owner = case.placing, case.truth.owner
    return (
        np.where(placing.listed, placing.above, placing.length[owner]),
        np.where(placing.listed, placing.tied, (case.candidates - placing.length)[owner]),
    )


def _cutoffs(longest: int) -> Integers:
    if longest <= _POINTS:
        return np.arange(1, longest + 1)
    # Precision changes fastest at the top of the list.
    return np.unique(np.geomspace(1, longest, _POINTS).round().astype(np.int64))


def _shares(users: Flags, sizes: Floats) -> Floats:
    return divide(users, sizes) / users.sum()


def _hits(case: Case, cutoffs: Integers, worth: Floats) -> Floats:
    """Return the expected number of relevant items above each cut-off, each worth what its user's are."""
    return _ramps(cutoffs, *_whole_ranking(case), worth[case.truth.owner] * case.relevant)


def _ramps(cutoffs: Integers, start: Integers, length: Integers, height: Floats) -> Floats:
    """Add up ramps, each rising evenly from 0 at `start` to `height` at `start` + `length`."""
    size, slope = int(cutoffs[-1]) + 1, height / length
    bends = sums(start, slope, size) - sums(start + length, slope, size)
    return np.concatenate([[0.0], bends.cumsum().cumsum()])[cutoffs]


def _fractions(values: Floats) -> list[float]:
    return values.clip(0, 1).tolist()
