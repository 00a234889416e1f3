from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import Ridge

from scoring.baselines import MODELS, bias, factors, knn, least_squares, model, simple, top_lists
from scoring.baselines.model import Training
from scoring.data.progress import silent


def training(seed=0, *, users=12, items=9, density=0.5, ranking=False):
    """The last user and the last item have no rows."""
    rng = np.random.default_rng(seed)
    rated = rng.random((users - 1, items - 1)) < density
    rated[0, 0] = True
    user, item = np.nonzero(rated)
    rating = rng.integers(1, 6, len(user)).astype(np.float32)
    return Training(user.astype(np.int32), item.astype(np.int32), rating, users, items, (1, 5), ranking)


def every_pair(data):
    return np.divmod(np.arange(data.n_users * data.n_items), data.n_items)


def test_mean_and_popular_match_a_hand_count():
    data = Training(np.array([0, 0, 1]), np.array([0, 1, 0]), np.array([5.0, 1, 3]), 2, 3, (1, 5), True)
    pairs = np.array([1, 1, 1]), np.array([0, 1, 2])
    assert MODELS["mean"](data).predict(*pairs).tolist() == [3, 3, 3]
    assert MODELS["popular"](data).predict(*pairs).tolist() == [2, 1, 0]
    assert MODELS["popular"](replace(data, ranking=False)).predict(*pairs).tolist() == [5, 3, 1]


def test_bias_is_a_ridge_regression_on_users_and_items(monkeypatch):
    monkeypatch.setitem(bias.Bias.defaults, "rounds", 100)
    monkeypatch.setattr(bias, "BLOCK_CELLS", 40)
    data = training()

    def one_hot(user, item):
        return np.hstack([np.eye(data.n_users)[user], np.eye(data.n_items)[item]])

    mean = data.rating.astype(float).mean()
    ridge = Ridge(alpha=3, fit_intercept=False).fit(one_hot(data.user, data.item), data.rating - mean)
    expected = mean + ridge.predict(one_hot(*every_pair(data)))
    assert bias.Bias(data).predict(*every_pair(data)) == pytest.approx(expected, abs=1e-9)


def test_knn_ranks_by_summed_shrunk_cosine():
    # Item 0 has users 0 and 1; item 1 has users 0, 1 and 2; item 2 has user 3.
    user, item = np.array([0, 1, 0, 1, 2, 3]), np.array([0, 0, 1, 1, 1, 2])
    fitted = knn.Neighbours(Training(user, item, np.ones(6), 4, 3, (1, 1), True))
    expected = [2 / np.sqrt((2 + 20) * (3 + 20)), 0]
    assert fitted.predict(np.array([2, 2]), np.array([0, 2])) == pytest.approx(expected)


@pytest.mark.parametrize("ranking", [False, True])
def test_knn_keeps_the_nearest_of_a_dense_calculation(ranking, monkeypatch):
    monkeypatch.setattr(knn, "BLOCK_CELLS", 100)
    data = training(users=40, items=30, density=0.3)
    values = np.ones(len(data)) if ranking else np.random.default_rng(0).normal(size=len(data))
    dense = (history := data.matrix(values)).toarray()
    norms = np.sqrt((dense**2).sum(axis=0) + 2 * np.mean(values**2))
    cosine = dense.T @ dense / norms[:, None] / norms * (1 - np.eye(30))
    expected = np.where(cosine >= np.sort(cosine)[:, [-5]].clip(0), cosine, 0).T
    assert knn._nearest(history, silent, neighbours=5, shrinkage=2).toarray() == pytest.approx(expected)


@pytest.mark.parametrize("width", [3, 40])
def test_implicit_ends_with_each_items_weighted_ridge_regression(width):
    data = training(users=30, items=20, ranking=True)
    fitted = MODELS["implicit"](data, settings={"factors": width, "unseen": 0.2, "regularisation": 0.05})
    users = fitted._users[:-1]  # the last has no rows, and so took no part
    for item in range(5):
        raters = data.user[data.item == item]
        weights = np.append(np.ones(len(raters)), np.full(len(users), 0.2))
        ridge = Ridge(alpha=0.05 * (len(raters) + 0.2 * 30), fit_intercept=False)
        ridge.fit(np.vstack([users[raters], users]), weights == 1, sample_weight=weights)
        assert fitted._items[item] == pytest.approx(ridge.coef_, abs=1e-4)


def test_mf_chooses_on_some_users_of_a_large_set(monkeypatch):
    monkeypatch.setattr(factors, "_MOST_TRIAL_ROWS", 2000)
    noise, rng = replace(training(users=160, items=60), probe_rows=0), np.random.default_rng(0)
    tastes = rng.normal(size=(160, 2)) @ rng.normal(size=(2, 60))
    structure = replace(noise, rating=tastes[noise.user, noise.item], scale=(-20, 20))
    assert factors.Factors(noise).strength > 4 * factors.Factors(structure).strength


def test_mf_regularises_noise_more_than_structure():
    noise = training(users=80, items=60)
    rng = np.random.default_rng(0)
    tastes = rng.normal(size=(80, 2)) @ rng.normal(size=(2, 60))
    structure = replace(noise, rating=tastes[noise.user, noise.item], scale=(-20, 20))
    assert factors.Factors(noise).strength > 4 * factors.Factors(structure).strength


def test_mf_chooses_its_regularisation_on_probe():
    data = training(users=80, items=60)
    rng = np.random.default_rng(0)
    order = rng.permutation(len(data))
    user, item = data.user[order], data.item[order]
    rating = (rng.normal(size=(80, 2)) @ rng.normal(size=(2, 60)))[user, item]
    agreeing = replace(data, user=user, item=item, rating=rating, probe_rows=200)
    contrary = replace(agreeing, rating=np.append(rating[:-200], -rating[-200:]))
    assert factors.Factors(contrary).strength > 4 * factors.Factors(agreeing).strength


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("ranking", [False, True])
def test_a_prediction_is_finite_and_depends_only_on_the_pair(name, ranking):
    data = training(ranking=ranking)
    user, item = every_pair(data)
    predicted = MODELS[name](data).predict(user, item)
    assert np.isfinite(predicted).all()
    assert ranking or 1 <= predicted.min() <= predicted.max() <= 5
    assert MODELS[name](data).predict(user[::-1], item[::-1])[::-1] == pytest.approx(predicted, abs=1e-6)


@pytest.mark.parametrize("name", MODELS)
def test_a_single_rating_is_enough_to_fit(name):
    data = Training(np.array([0]), np.array([0]), np.array([4.0]), 1, 1, (4, 4))
    assert MODELS[name](data).predict(np.array([0]), np.array([0])).tolist() == [4]


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize(("seed", "length"), [(1, 1), (2, 3), (3, 5), (4, 50)])
def test_lists_are_a_plain_sort_of_the_unseen_items(name, seed, length, monkeypatch):
    for module in (top_lists, knn, model, least_squares):
        monkeypatch.setattr(module, "BLOCK_CELLS", 30)
    data = training(seed, density=0.2 * seed, ranking=True)
    fitted = MODELS[name](data)
    rng = np.random.default_rng(seed)
    users, catalogue = rng.permutation(data.n_users)[:10], rng.permutation(data.n_items)[:7]
    seen = set(zip(data.user, data.item, strict=True))
    expected = []
    for user in users:
        scores = fitted.predict(np.full(data.n_items, user), np.arange(data.n_items))
        unseen = sorted((item for item in catalogue if (user, item) not in seen), key=lambda i: -scores[i])
        expected += [(user, item, rank) for rank, item in enumerate(unseen[:length], start=1)]
    found = top_lists.top_lists(fitted, users, catalogue, length)
    assert [row for block in found for row in zip(*block, strict=True)] == expected


@pytest.mark.parametrize(("seed", "length"), [(1, 1), (2, 3), (4, 50)])
def test_random_lists_of_a_wide_catalogue_go_round_one_shuffled_order(seed, length, monkeypatch):
    monkeypatch.setattr(simple, "_MOST_SCORED_ITEMS", 0)
    data = training(seed, density=0.2 * seed, ranking=True)
    fitted, users, seen = (
        MODELS["random"](data),
        np.arange(data.n_users),
        set(zip(data.user, data.item, strict=True)),
    )
    order, expected = np.argsort(-fitted.item_scores()), []
    for user, start in enumerate(starts := fitted.starts(users, data.n_items)):
        unseen = [item for item in np.roll(order, -start) if (user, item) not in seen]
        expected += [(user, item, rank) for rank, item in enumerate(unseen[:length], start=1)]
    found = top_lists.top_lists(fitted, users, np.arange(data.n_items), length)
    assert [row for block in found for row in zip(*block, strict=True)] == expected and len(set(starts)) > 3
