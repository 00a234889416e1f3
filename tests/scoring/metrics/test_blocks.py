"""Going through lists a block at a time changes no result."""

import numpy as np
import polars as pl
import pytest

from scoring.data.settings import MetricSettings
from scoring.metrics import Scores, Truth, inputs, ordered_lists
from scoring.metrics.case import Case
from scoring.metrics.context import Context
from scoring.metrics.ordered_lists import NumberedLists, OrderedLists, OrdersCase

CONTEXT = Context(scale=None, user_ids=pl.int_range(40, eager=True), item_ids=pl.int_range(12, eager=True))


def drawn(seed, *, repeats):
    rng = np.random.default_rng(seed)
    lists = [rng.choice(12, rng.integers(9), replace=repeats).tolist() for _ in range(40)]
    right = [(user, item) for user in range(40) for item in range(12) if user % 3 and rng.random() < 0.3]
    return lists, right, Truth(*np.array(right).T)


def assert_follows(case, lists, right):
    placing, judged = case.placing, sorted({user for user, _ in right})
    found = [
        int(above) if listed else None for above, listed in zip(placing.above, placing.listed, strict=True)
    ]
    assert found == [lists[user].index(item) if item in lists[user] else None for user, item in right]
    assert placing.length.tolist() == [len(lists[user]) for user in judged]
    top = [(owner, item) for owner, user in enumerate(judged) for item in lists[user][:3]]
    assert list(zip(*case.top(3), strict=True)) == top


@pytest.mark.parametrize("seed", range(6))
def test_scored_lists_in_any_order(seed, monkeypatch):
    monkeypatch.setattr(inputs, "BLOCK_ROWS", 7)
    lists, right, truth = drawn(seed, repeats=False)
    rows = np.array([(user, item, -at) for user in range(40) for at, item in enumerate(lists[user])])
    rows = [rows, rows[::-1], np.random.default_rng(seed).permutation(rows)][seed % 3]
    assert_follows(Case(truth, Scores(*rows.T), MetricSettings(), CONTEXT), lists, right)


@pytest.mark.parametrize("seed", range(6))
def test_ordered_lists_with_repeats(seed, monkeypatch):
    monkeypatch.setattr(ordered_lists, "BLOCK_ITEMS", 7)
    lists, right, truth = drawn(seed, repeats=True)
    cells = [(user, item) for user in range(40) for item in lists[user]]
    sent = OrderedLists(np.array(list(map(len, lists))), np.array(cells)[:, 1], CONTEXT.item_ids)
    assert_follows(
        OrdersCase(truth, NumberedLists(sent, np.arange(12)), MetricSettings(), CONTEXT), lists, right
    )
    again = [at for at, cell in enumerate(cells) if cell in cells[:at]]
    assert sent.count_repeats() == (len(again), again[0])
