"""The leak audit: what in the public files could give the hidden answers, or their sides, away.

It looks at test answers, so its findings are secret. It scores nothing but the sample, and that on quiz.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from scoring.data.arrays import Floats, sums
from scoring.data.numbers import plain_integers
from scoring.data.phrases import counted, shown
from scoring.folder.importing.audit_findings import Finding, Hidden
from scoring.folder.importing.audit_statistics import correlated, foretells, order_bins, stands_out
from scoring.folder.importing.audit_tables import audit_table
from scoring.folder.importing.sample import SAMPLE_FILE
from scoring.folder.importing.sides import QUIZ, TEST
from scoring.folder.split_folder import SplitFolder
from scoring.metrics.ordered_lists import OrderedLists
from scoring.readers.named.columns import Coded
from scoring.tasks.predictions import ListPredictions, ValuePredictions

# Above these a sample is no longer a simple model's: its correlation with the answers, and the share of the way
# from chance to a perfect nDCG.
_SAMPLE_CORRELATION, _SAMPLE_GAIN = 0.6, 0.25


def audit(
    hidden: Hidden, folder: SplitFolder, tables: Mapping[str, Path], *, given_sample: bool, given_group: bool
) -> list[Finding]:
    """Look for each kind of leak. `tables` has the public files to search, by name."""
    findings = [finding for name, path in tables.items() for finding in audit_table(hidden, name, path)]
    findings += _ids(hidden)
    if given_sample:
        findings += _sample(hidden, folder)
    if given_group:
        findings += _group(hidden)
    return findings


def _ids(hidden: Hidden) -> Iterator[Finding]:
    """Find ids whose order, or whose remainder, goes with an answer or a side."""
    answers, advice = hidden.answers, "Give the rows random ids before you import them."
    for name in answers.queries.names:
        for what, (queries, target) in hidden.targets.items():
            if _id_foretells(answers.queries.column(name).take(queries), target):
                yield Finding("ids", f"The ids in {shown(name)} foretell {what}. {advice}")
    if answers.item is not None and hidden.has_candidates:
        entries = np.flatnonzero(hidden.is_scored[answers.query])
        right = hidden.right[entries]
        if _id_foretells(answers.item.take(entries), right) or hidden.place_foretells(entries):
            yield Finding(
                "ids", f"The ids in {shown(answers.columns.item)} foretell which candidate is right. {advice}"
            )


def _id_foretells(column: Coded, target: Floats) -> bool:
    counts = np.bincount(column.codes, minlength=len(column.ids))
    used = np.flatnonzero(counts)
    means = sums(column.codes, target, len(counts))[used] / counts[used]
    features = [order_bins(len(used))]
    if (numbers := plain_integers(column.ids)) is not None:
        features += [numbers.to_numpy()[used] % modulus for modulus in (10, 12)]
    return any(foretells(bins, means) for bins in features)


def _sample(hidden: Hidden, folder: SplitFolder) -> Iterator[Finding]:
    sample = folder.read_submission(folder.path(SAMPLE_FILE))
    if isinstance(sample, ValuePredictions):
        quiz = hidden.sides == QUIZ
        given, true = sample.values.reshape(len(quiz), -1)[quiz], hidden.answers.values[quiz]
        leaks = any(
            correlated(*pair, least=_SAMPLE_CORRELATION) for pair in zip(given.T, true.T, strict=True)
        )
    else:
        assert isinstance(sample, ListPredictions)
        blind = ListPredictions(sample.on, [], _by_chance(sample.lists, hidden))
        own, chance = (-folder.evaluation(each, "quiz").losses("ndcg") for each in (sample, blind))
        leaks = (own - chance).mean() > _SAMPLE_GAIN * (1 - chance.mean()) and stands_out(own - chance)
    if leaks:
        yield Finding(
            "sample",
            "The sample submission scores far above chance on quiz. Was it made from the answers? "
            "Leave it out to get one that knows nothing.",
        )


def _by_chance(lists: OrderedLists, hidden: Hidden) -> OrderedLists:
    """Return lists that know nothing of their queries: candidates all tied, or each list moved to another query."""
    if hidden.has_candidates:
        follows = np.ones(len(lists.item), bool)
        follows[lists.starts[:-1]] = False
        return OrderedLists(lists.lengths, lists.item, lists.ids, follows)
    half = len(lists.lengths) // 2
    shift = -int(lists.starts[half])
    tied = None if lists.tied is None else np.roll(lists.tied, shift)
    return OrderedLists(np.roll(lists.lengths, -half), np.roll(lists.item, shift), lists.ids, tied)


def _group(hidden: Hidden) -> Iterator[Finding]:
    name = str(hidden.answers.columns.group)
    group = hidden.answers.of_query[name]
    if len(both := np.intersect1d(*(group.codes[hidden.sides == side] for side in (QUIZ, TEST)))):
        yield Finding(
            "group",
            f"{counted(len(both), 'group')} of {shown(name)}, such as {shown(group.ids[int(both[0])])}, "
            f"{'lies' if len(both) == 1 else 'lie'} on both sides, so quiz scores tell about test. "
            "Remove the Usage column to have whole groups drawn.",
        )
