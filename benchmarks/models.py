"""The reference models on a million ratings, beside the `implicit` library and Surprise; and `mf` on 100 million."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.bench import Bench
from benchmarks.split import holdout, measure_split

# A model's name, whether it ranks, and its peer.
_MATCHES = (
    ("knn", True, "implicit's cosine kNN"),
    ("implicit", True, "implicit's ALS"),
    ("mf", False, "Surprise's SVD"),
)
_USERS_JUDGED = 2000


def run(bench: Bench) -> None:
    users, items, rows = bench.size((6040, 3706, 1_000_000), (300, 200, 10_000))
    source, larger = (bench.ratings(users=users * times, items=items, rows=rows * times) for times in (1, 10))
    for name, ranking, peer_name in _MATCHES:
        ours = bench.measure(f"{name}, one fit", _fit_ours, source, name, ranking, setup=_rows, repeat=2)
        peer = bench.measure(peer_name, _fit_peer, source, name, ranking, setup=_peers_rows, repeat=2)
        bench.target(f"{name} against its peer", ours.seconds / peer.seconds, at_most=1.5, unit="×")
        own, theirs = bench.measure("Both again, to judge them", _accuracies, source, name, ranking).result
        bench.note("Precision@10" if ranking else "RMSE", f"{own:.4f}, and the peer's {theirs:.4f}")
        bench.target(
            f"{name}: accuracy against its peer", own / theirs if ranking else theirs / own, at_least=1
        )
        tenfold = bench.measure("Ten times the users", _fit_ours, larger, name, ranking, setup=_rows)
        bench.target(
            f"{name}: time for ten times the data", tenfold.seconds / ours.seconds, at_most=13, unit="×"
        )
    users, items, rows = bench.size((480_189, 17_770, 100_000_000), (5000, 300, 200_000))
    source = bench.ratings(users=users, items=items, rows=rows)
    split = bench.cached(f"split-{source.stem}", partial(measure_split, bench, "The split", source))
    command = holdout("baseline", split, "--model", "mf", "--out", bench.scratch / "mf.csv")
    large = bench.measure_command(f"holdout baseline --model mf, {rows:,} ratings", command)
    bench.target("Its peak memory", large.peak_gib, at_most=8, unit=" GiB")


def _rows(source: Path, name: str, ranking: bool) -> tuple[str, Any, Any]:
    """Return the model's name, nine tenths of the ratings and the rest."""
    import scipy.sparse  # noqa: F401 (imports are not timed)

    from scoring.baselines.model import Training
    from scoring.readers.ratings_file import read_ratings

    data = Training.of(read_ratings(source)[0], scale=(1, 5), ranking=ranking)
    held = np.random.default_rng(0).random(len(data)) < 0.1
    return name, data.take(~held), data.take(held)


def _peers_rows(source: Path, name: str, ranking: bool) -> tuple[str, Any]:
    import implicit  # noqa: F401
    import pandas as pd
    import surprise
    from scipy.sparse import csr_matrix

    _, data, _ = _rows(source, name, ranking)
    if ranking:
        return name, csr_matrix(data.matrix(np.ones(len(data), np.float32)))
    frame = pd.DataFrame({"user": data.user, "item": data.item, "rating": data.rating})
    return name, surprise.Dataset.load_from_df(frame, surprise.Reader()).build_full_trainset()


def _ours(given: tuple[str, Any, Any]) -> Any:
    from scoring.baselines import MODELS

    return MODELS[given[0]](given[1])


def _peer(given: tuple[str, Any]) -> Any:
    """Fit a peer with its defaults, and as many neighbours as ours."""
    import implicit
    import surprise
    from threadpoolctl import threadpool_limits

    name, data = given
    if name == "mf":
        return surprise.SVD(random_state=0).fit(data)
    with threadpool_limits(1, "blas"):  # as implicit advises
        als = implicit.als.AlternatingLeastSquares(random_state=0)
        model = implicit.nearest_neighbours.CosineRecommender(K=200) if name == "knn" else als
        model.fit(data, show_progress=False)
    return model


def _fit_ours(given: tuple[str, Any, Any]) -> None:
    _ours(given)


def _fit_peer(given: tuple[str, Any]) -> None:
    _peer(given)


def _accuracies(source: Path, name: str, ranking: bool) -> list[float]:
    from scoring.baselines.top_lists import top_lists

    given, theirs = _rows(source, name, ranking), _peers_rows(source, name, ranking)
    ours, peer, held = _ours(given), _peer(theirs), given[2]
    pairs = list(zip(held.user.tolist(), held.item.tolist(), strict=True))
    if not ranking:
        guesses = ours.predict(held.user, held.item), [peer.predict(*pair).est for pair in pairs]
        return [float(np.sqrt(np.mean((each - held.rating) ** 2))) for each in guesses]
    users = np.unique(held.user)[:_USERS_JUDGED].astype(np.int32)
    blocks = top_lists(ours, users, np.arange(held.n_items), 10)
    own = {pair for user, item, _ in blocks for pair in zip(user.tolist(), item.tolist(), strict=True)}
    tops = peer.recommend(users, theirs[1][users], N=10)[0]
    other = set(zip(users.repeat(10).tolist(), tops.ravel().tolist(), strict=True))
    return [len(listed & set(pairs)) / (10 * len(users)) for listed in (own, other)]
