"""Each task from upload to reveal, through the API and the real workers, against independent libraries."""

import io

import numpy as np
import pandas as pd
import pytest
import pytrec_eval
from sklearn.metrics import root_mean_squared_error

from harness import RATINGS
from harness.processes import wait_for

pytestmark = [pytest.mark.live, pytest.mark.services]

PAIR = ["user", "item"]


def rmse(truth, predictions):
    both = truth.merge(predictions, on=PAIR)
    return root_mean_squared_error(both["rating"], both["prediction"])


def ndcg(truth, predictions):
    def by_user(frame, values):
        frame = frame.assign(value=values).astype(dict.fromkeys(PAIR, str))
        return {
            user: dict(zip(rows["item"], rows["value"], strict=True)) for user, rows in frame.groupby("user")
        }

    scores = -predictions["rank"].astype(float) if "rank" in predictions else predictions["prediction"]
    judge = pytrec_eval.RelevanceEvaluator(by_user(truth, 1), {"ndcg_cut.10"})
    return np.mean([user["ndcg_cut_10"] for user in judge.evaluate(by_user(predictions, scores)).values()])


JUDGES = {"rating": rmse, "sampled": ndcg, "topn": ndcg}


def predict(task, public, seed):
    """Predict from the public files alone: noise, around the mean rating or each item's popularity."""
    draws, rows = np.random.default_rng(seed), public("qualifying.csv")
    known = pd.concat([public("training.csv"), public("probe.csv")])
    if task == "rating":
        return rows[PAIR].assign(prediction=known["rating"].mean() + draws.uniform(-1, 1, len(rows)))
    if task == "topn":
        rows = rows.merge(known[["item"]].drop_duplicates(), how="cross").merge(
            known, how="left", indicator=True
        )
        rows = rows[rows["_merge"] == "left_only"]
    counts = rows["item"].map(known["item"].value_counts()).fillna(0)
    ranks = (
        (counts * draws.random(len(rows)) + draws.random(len(rows)))
        .groupby(rows["user"])
        .rank(ascending=False)
    )
    if task == "sampled":
        return rows[PAIR].assign(prediction=-ranks)
    return rows[PAIR].assign(rank=ranks.astype(int))[ranks <= 10]


def enter(site, client, task, seed):
    """Join, download, predict and upload. Returns the predictions, and the submission once it is scored."""
    api = f"/api/v1/competitions/{task}"
    client.post(f"{api}/join").raise_for_status()
    predictions = predict(
        task, lambda name: pd.read_csv(io.BytesIO(client.get(f"{api}/files/{name}").content)), seed
    )
    return predictions, site.scored(
        client, site.submit(client, task, predictions.to_csv(index=False).encode())
    )


@pytest.fixture(scope="module")
def site(module_server):
    module_server.manage_all(
        *(("create_competition", t, RATINGS, "--task", t, "--auto-reveal", "--seed", t * 8) for t in JUDGES),
        *(("export_split", task, "--out", module_server.folder / task) for task in JUDGES),
        users=["ann", "bob"],
    )
    return module_server


@pytest.fixture(scope="module")
def entries(site):
    """Enter, then close the competitions, which starts their reveals. Return the entries by task and team."""
    clients = {name: site.client(name) for name in site.tokens("ann", "bob")}
    entered = {
        task: {name: enter(site, clients[name], task, seed) for seed, name in enumerate(clients)}
        for task in JUDGES
    }
    site.manage_all(*(("close_competition", task) for task in JUDGES))
    return entered


def expected(site, task, on, predictions):
    return round(JUDGES[task](pd.read_csv(site.folder / task / f"secret/{on}.csv"), predictions), 4)


@pytest.mark.parametrize("task", JUDGES)
def test_the_worker_gives_the_right_quiz_score_and_no_test_score(site, entries, task):
    for predictions, row in entries[task].values():
        assert (row["quiz_score"], row["test_score"]) == (expected(site, task, "quiz", predictions), None)


@pytest.mark.parametrize("task", JUDGES)
def test_the_reveal_ranks_by_the_right_test_scores(site, entries, task):
    client, api = site.client(), f"/api/v1/competitions/{task}"
    wait_for(lambda: client.get(api).json()["state"] == "revealed", "the reveal", interval=0.2)
    scores = {
        team: expected(site, task, "test", predictions) for team, (predictions, _) in entries[task].items()
    }
    assert scores["ann"] != scores["bob"]
    rows = client.get(f"{api}/leaderboard").json()["rows"]
    best_first = sorted(scores.items(), key=lambda entry: entry[1], reverse=task != "rating")
    assert [(row["team"], row["score"]) for row in rows if row["rank"]] == best_first
