import pandas as pd
import pytest

import scoring
from scoring import synthetic
from scoring.synthetic import write_ratings


@pytest.mark.parametrize(("users", "items", "rows"), [(50, 40, 600), (7, 3, 21), (30, 500, 30), (1, 1, 1)])
def test_it_writes_the_rows_asked_for_with_no_pair_twice(tmp_path, monkeypatch, users, items, rows):
    monkeypatch.setattr(synthetic, "_CHUNK_ROWS", 100)
    write_ratings(tmp_path / "r.csv", users=users, items=items, rows=rows, seed=3)
    frame = pd.read_csv(tmp_path / "r.csv")
    assert list(frame.columns) == ["userId", "movieId", "rating", "timestamp"]
    assert len(frame) == len(frame.drop_duplicates(["userId", "movieId"])) == rows
    assert set(frame["userId"]) == set(range(1, users + 1))
    assert frame["movieId"].between(1, items).all()
    assert frame["rating"].between(1, 5).all()


def test_the_seed_decides_the_file(tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        write_ratings(tmp_path / name, users=20, items=20, rows=100, seed=seed)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes() != (tmp_path / "c").read_bytes()


def test_more_rows_than_pairs_are_refused(tmp_path):
    with pytest.raises(scoring.InputError, match="no pair may be repeated"):
        write_ratings(tmp_path / "r.csv", users=2, items=2, rows=5)


@pytest.fixture(scope="module")
def ratings(tmp_path_factory):
    path = tmp_path_factory.mktemp("synthetic") / "r.csv"
    write_ratings(path, users=500, items=300, rows=30_000, seed=0)
    return scoring.read_ratings(path)


def test_a_fifth_of_the_items_have_twice_their_share_of_ratings(ratings):
    assert ratings["item"].value_counts().head(60).sum() > 0.4 * len(ratings)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_models_of_taste_clearly_beat_those_without(ratings):
    def score(model, sets, pairs, **options):
        predicted = scoring.ReferenceModel(model).fit(sets.training).predict(pairs)
        return scoring.evaluate(sets.probe, pairs[["user", "item"]].assign(prediction=predicted), **options)

    sets = scoring.split(ratings, seed=1)
    mf, bias = (score(model, sets, sets.probe)["rmse"] for model in ("mf", "bias"))
    assert mf < 0.9 * bias
    sets = scoring.split(ratings, task="sampled", seed=1)
    pairs = sets.candidates("probe")
    implicit, popular = (score(m, sets, pairs, task="sampled")["ndcg@10"] for m in ("implicit", "popular"))
    assert implicit > 1.2 * popular
