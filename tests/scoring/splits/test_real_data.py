import numpy as np
import pytest

from scoring.data.settings import SplitSettings
from scoring.folder.in_memory import split_ratings
from scoring.folder.making import make_split
from scoring.readers.ratings_file import read_ratings
from tests.scoring.splits.cases import SEED


@pytest.fixture(scope="module")
def movielens(shared_data):
    return read_ratings(shared_data / "ml-latest-small" / "ratings.csv")[0]


@pytest.mark.parametrize(
    ("name", "rows", "held"),
    [("ml-latest-small/ratings.csv", 100_836, 5_490), ("movietweetings-100k/ratings.dat", 100_000, 31_217)],
)
def test_netflix_holds_out_the_known_number_of_rows(shared_data, tmp_path, name, rows, held):
    make_split(shared_data / name, tmp_path, seed=SEED)
    lines = {path.stem: path.read_bytes().count(b"\n") - 1 for path in tmp_path.glob("*/*.csv")}
    assert (lines["training"], lines["probe"] + lines["quiz"] + lines["test"]) == (rows - held, held)


def test_debiased_holds_out_clearly_less_popular_items_than_random(movielens):
    counts = np.bincount(movielens.item)
    random, debiased = (
        np.median(
            counts[movielens.item[split_ratings(movielens, SplitSettings(protocol=name), SEED).qualifying]]
        )
        for name in ("random", "debiased")
    )
    assert debiased < 0.6 * random


def test_temporal_warns_that_later_users_are_new(movielens):
    report = split_ratings(movielens, SplitSettings(protocol="temporal"), SEED).report()
    assert any("new user" in warning for warning in report["warnings"])


def test_no_trick_finds_the_positive_among_sampled_candidates(tmp_path, shared_data):
    hits = []
    for seed in range(5):
        out = tmp_path / str(seed)
        source = shared_data / "ml-latest-small" / "ratings.csv"
        make_split(source, out, seed=f"seed {seed}", settings=SplitSettings(task="sampled"))
        training, probed, asked, quiz, test = (
            np.loadtxt(next(out.glob(f"*/{name}.csv")), int, delimiter=",", skiprows=1, usecols=(0, 1))
            for name in ("training", "probe_candidates", "qualifying", "quiz", "test")
        )
        assert np.isin(asked[:, 1], training[:, 1]).all()
        pair = np.array([10**6, 1])
        positive = np.isin(asked @ pair, np.concatenate([quiz, test]) @ pair).reshape(-1, 100)
        also_in_probe = np.isin(asked @ pair, probed @ pair).reshape(-1, 100)
        hits.append(
            [positive[:, :10].sum(1).mean(), positive[:, -10:].sum(1).mean(), positive[also_in_probe].mean()]
        )
    first_ten, last_ten, among_probe_candidates = np.mean(hits, axis=0)
    assert (first_ten, last_ten) == pytest.approx((0.1, 0.1), abs=0.02)
    assert among_probe_candidates == pytest.approx(0.01, abs=0.006)
