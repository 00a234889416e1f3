"""Parts, weighted sums, metrics from a package, and the Ladder and intervals of the metrics of imported contests."""

import random
import shutil

import numpy as np
import pytest
from sklearn import metrics as sklearn

from scoring.data.errors import InputError
from scoring.folder.split_folder import SplitFolder
from scoring.metrics import ordered_lists, parse_metric
from scoring.tasks.imported import sent_lists
from tests.own_splits import Desk, install_example_package, table
from tests.plain_metrics import average_precision, f1, mean_of, ndcg, reciprocal_rank

SUM = "s = 0.25*pooled_recall@2[a] + 0.75*pooled_recall@2[b]"
TYPED = "user,kind,items\n1,a,1 2 3\n1,b,4\n2,a,5\n2,b,\n3,a,\n3,b,6 7\n4,a,8\n4,b,9\n"
SENT = "user,kind,items\n1,a,1 9 2\n1,b,4\n2,a,5\n2,b,1\n3,a,\n3,b,7\n4,a,\n4,b,\n"


def evaluation(desk, content, on="all"):
    folder = SplitFolder(desk.out)
    return folder.evaluation(folder.read_submission(desk.file("sent", content)), on)


@pytest.mark.parametrize("seed", range(4))
def test_lists_agree_with_a_plain_calculation_across_blocks(desk, seed, monkeypatch):
    for module in (ordered_lists, sent_lists):
        monkeypatch.setattr(module, "BLOCK_ITEMS", 16)
    rng, zero = random.Random(seed), seed % 2
    graded = {
        q: {item: rng.randint(0, 3) for item in rng.sample(range(20), rng.randint(1, 5))} for q in range(40)
    }
    sent = {query: rng.choices(range(20), k=rng.randint(1, 25)) for query in graded}
    answers = table("user,item,grade", ([query, *pair] for query in graded for pair in graded[query].items()))
    desk.imported(answers, "topn", "--value", "grade", "--empty", "zero" if zero else "skip")
    rows = [[query, item, rank] for query in sent for rank, item in enumerate(sent[query], 1)]
    right = {query: {item: grade for item, grade in each.items() if grade} for query, each in graded.items()}
    plain = {"ndcg@5": [ndcg, 5], "map@7": [average_precision, 7], "mrr": [reciprocal_rank], "f1": [f1]}
    expected = [mean_of(metric, sent, right, *k, zero=zero) for metric, *k in plain.values()]
    found = desk.values(table("user,item,rank", rng.sample(rows, len(rows))), *plain)
    assert found == pytest.approx(expected, abs=1e-9)


def probabilities(seed, rows=400):
    rng = np.random.default_rng(seed)
    true = (rng.random(rows) < 0.3).astype(int)
    return true, np.round(np.clip(rng.normal(0.3 + 0.2 * true, 0.2), 0.01, 0.99), 1 + seed).clip(0.01, 0.99)


PEERS = {
    "logloss": sklearn.log_loss,
    "nce": lambda y, p: sklearn.log_loss(y, p) / sklearn.log_loss(y, np.full(len(y), y.mean())),
    "global_auc": sklearn.roc_auc_score,
    "average_precision": sklearn.average_precision_score,
    "error_rate": lambda y, p: 1 - sklearn.accuracy_score(y, p >= 0.5),
}


@pytest.mark.parametrize("seed", range(2))
def test_probabilities_agree_with_scikit_learn_and_so_does_the_effect_of_one_more_row(desk, seed):
    true, said = probabilities(seed)
    desk.imported(table("id,label", enumerate(true)), "probability")
    found = evaluation(desk, table("id,p", enumerate(said)))
    for name, peer in PEERS.items():
        value = peer(true, said)
        assert found.value(name) == pytest.approx(value, abs=1e-9)
        moved = [
            peer(np.append(true, true[row]), np.append(said, said[row])) - value for row in range(0, 400, 40)
        ]
        assert found.by_user(name).influence()[::40] == pytest.approx(moved, rel=0.1, abs=2e-5), name


def test_a_weighted_sum_of_ratios_is_a_sum_of_terms_by_group(desk):
    desk.imported(TYPED, "topn", "--query", "user,kind", "--part", "kind")
    found = evaluation(desk, SENT)
    assert found.value(SUM) == pytest.approx(0.25 * 2 / 4 + 0.75 * 2 / 4)
    assert found.by_user(SUM).score() == pytest.approx(0.5)
    # Each user's hits less their share of the ratio, weighted, over the divisor of 4 and times the 4 users.
    assert -found.losses(SUM) == pytest.approx([0.5 + 0.375, 0.5 + 0.125, 0.5, 0.5 - 0.125 - 0.375])


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("s = 0.5*rmse + 0.5*ndcg@3", "higher is better for one"),
        ("s = __import__('os').getcwd()", "unknown metric"),
        ("s = 0.5*rmse +", "cannot read the sum"),
        ("s = 0*rmse", "must be a number above 0"),
        ("s = 0.5*rmse - 0.5*mae", "cannot read the sum|unknown metric"),
        ("rmse = 0.5*mae", "cannot be named"),
        ("s = 1*coverage@5", "only be an extra column"),
        ("pooled_recall", "needs a cut-off"),
    ],
)
def test_a_metric_that_cannot_be_read_is_refused(name, words):
    with pytest.raises(InputError, match=words):
        parse_metric(name)


@pytest.mark.parametrize("name", [SUM, "Total=.5*NCE[Is Clicked]+1e-3*logloss", "MAP [x] [y]"])
def test_a_canonical_name_gives_the_same_metric_again(name):
    assert parse_metric(parse_metric(name).name).name == parse_metric(name).name


@pytest.mark.parametrize("name", ["global_auc", "average_precision", "s = 1*global_auc + 1*rce"])
def test_a_metric_that_is_no_sum_of_terms_cannot_use_the_ladder(desk, name):
    desk.imported(table("id,label", ([n, n % 3 // 2] for n in range(40))), "probability")
    with pytest.raises(InputError, match="cannot use the Ladder"):
        SplitFolder(desk.out).try_metrics([name], ladder=True)


def test_a_packages_metric_is_pinned_to_its_version_and_says_what_to_install(tmp_path, monkeypatch):
    desk, record = Desk(tmp_path), install_example_package(tmp_path, monkeypatch)
    said = desk.imported("session,items\n1,5\n2,6 7\n3,\n4,8\n", "topn", "--metric", "purchase_score").json
    assert said["metrics"] == ["purchase_score{purchase-metric==1.0 higher}"]
    sent = "session,items\n1,5\n2,6\n3,6\n4,\n"
    assert -evaluation(desk, sent).losses("purchase_score") == pytest.approx([1.75, 1.25, -0.75, 0])
    shutil.rmtree(record)
    install_example_package(tmp_path, monkeypatch, version="2.0")
    assert "pip install purchase-metric==1.0" in desk.score(sent, status=1).err
