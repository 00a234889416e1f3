"""The leak audit finds each planted leak, and says nothing of clean files."""

import random

import pandas as pd
import pytest

from scoring.metrics import Evaluation
from tests.competition.cli.running import holdout
from tests.own_splits import SEED, Desk, table


class Clicks:
    """Clean labels for pairs of a user and an item, as `rows`: id, user, item, label and usage."""

    def __init__(self):
        self.rng = rng = random.Random(3)
        sides = [rng.choice(["Public", "Private"]) for _ in range(200)]
        pairs = [(user, item) for user in range(200) for item in rng.sample(range(500), 5)]
        ids = rng.sample(range(10**6), len(pairs))
        self.rows = [
            [n, *pair, int(rng.random() < 0.3), sides[pair[0]]] for n, pair in zip(ids, pairs, strict=True)
        ]

    def found(self, desk, *flags, task="probability", query="id", **files):
        answers = table("id,user,item,label,Usage", self.rows)
        said = desk.imported(answers, task, "--query", query, "--value", "label", *flags, **files).json
        return [(finding["kind"], finding["message"]) for finding in said["audit"]]

    def public(self, desk, header, rows):
        return "--public", desk.file("features.csv", table(header, rows))

    def renumber(self, key):
        for number, row in enumerate(sorted(self.rows, key=key)):
            row[0] = number


@pytest.fixture
def clicks():
    return Clicks()


def only(findings):
    ((kind, message),) = findings
    return f"{kind}: {message}"


@pytest.mark.parametrize(
    ("task", "query"), [("probability", "id"), ("rating", "user,item"), ("rerank", "user")]
)
def test_clean_files_get_no_finding(desk, clicks, task, query):
    features = [[*row[:3], clicks.rng.random()] for row in sorted(clicks.rows)]
    training = table("user,item,label", ([user, 600 + user % 9, user % 2] for user in range(200)))
    flags = [*clicks.public(desk, "id,user,item,price", features), "--group", "user"]
    assert clicks.found(desk, *flags, task=task, query=query, training=training) == []


@pytest.mark.parametrize(
    ("task", "query"), [("probability", "id"), ("rating", "user,item"), ("rerank", "user")]
)
def test_answers_in_training(desk, clicks, task, query):
    rows = [row[:4] for row in sorted(clicks.rows)[:40]] + [[-n, n, 700, n % 2] for n in range(1, 300)]
    found = clicks.found(desk, task=task, query=query, training=table("id,user,item,label", rows))
    assert only(found).startswith("answers: training.csv holds 40 of the 1,000 hidden answers")


def test_right_items_of_lists_in_training(desk):
    training = "user,item\n1,5\n2,6\n2,9\n"
    (found,) = desk.imported("user,items\n1,7 8\n2,9\n3,5\n", "topn", training=training).json["audit"]
    assert "training.csv holds 1 of the 4 right answers" in found["message"]


def test_answers_under_another_name_in_a_further_file(desk, clicks):
    flags = clicks.public(desk, "id,f7", ([row[0], 5 - 3 * row[3]] for row in sorted(clicks.rows)))
    assert "features.csv holds 1,000 of the 1,000 hidden answers, in its column 'f7'" in only(
        clicks.found(desk, *flags)
    )


def test_a_further_file_that_has_only_the_clicked_rows(desk, clicks):
    flags = clicks.public(desk, "id,dwell", ([row[0], 9] for row in sorted(clicks.rows) if row[3]))
    assert only(clicks.found(desk, *flags)).startswith("answers: features.csv holds")


@pytest.mark.parametrize(("column", "words"), [(3, "the label"), (4, "the Usage")])
def test_ids_that_rise_with_a_secret(desk, clicks, column, words):
    clicks.renumber(lambda row: (row[column], row[0]))
    assert only(clicks.found(desk)).startswith(f"ids: The ids in 'id' foretell {words}")


def test_ids_whose_parity_is_the_label(desk, clicks):
    for row in clicks.rows:
        row[0] = 2 * row[0] + row[3]
    assert only(clicks.found(desk)).startswith("ids: The ids in 'id' foretell the label")


@pytest.mark.parametrize(("column", "words"), [(3, "the label"), (4, "the Usage")])
def test_a_further_file_in_the_order_of_a_secret(desk, clicks, column, words):
    rows = sorted(clicks.rows, key=lambda row: (row[column], row[0]))
    flags = clicks.public(desk, "id,price", ([row[0], 1] for row in rows))
    assert only(clicks.found(desk, *flags)).startswith(
        f"order: The order of the rows of features.csv foretells {words}"
    )


def test_right_candidates_that_come_first_in_a_further_file(desk, clicks):
    rows = sorted(clicks.rows, key=lambda row: (row[1], -row[3], row[0]))
    flags = clicks.public(desk, "user,item,price", ([*row[1:3], 1] for row in rows))
    assert "foretells which candidate is right" in only(
        clicks.found(desk, *flags, task="rerank", query="user")
    )


def test_a_sample_that_was_made_from_the_answers(tmp_path, clicks):
    values = table("id,p", ([row[0], 0.2 + 0.6 * row[3]] for row in clicks.rows))
    scores = table("user,item,score", (row[1:4] for row in clicks.rows))
    assert only(clicks.found(Desk(tmp_path / "a"), sample=values)).startswith("sample: ")
    assert only(clicks.found(Desk(tmp_path / "b"), task="rerank", query="user", sample=scores)).startswith(
        "sample: "
    )
    lists = table("user,items", ([n, [n + 500, n + 700]] for n in range(200)))
    (found,) = Desk(tmp_path / "c").imported(lists, "topn", sample=lists).json["audit"]
    assert found["kind"] == "sample"


def test_a_group_on_both_sides_counts_only_if_it_was_given(tmp_path, clicks):
    clicks.rows[0][4], clicks.rows[1][4] = "Public", "Private"
    found = clicks.found(Desk(tmp_path / "given"), "--group", "user")
    assert only(found).startswith("group: 1 group of 'user', such as '0', lies on both sides")
    assert clicks.found(Desk(tmp_path / "not")) == []


def test_the_audit_is_secret_and_scores_nothing_on_test(desk, clicks, monkeypatch):
    scored, terms = [], Evaluation._terms
    monkeypatch.setattr(
        Evaluation, "_terms", lambda self, m: scored.append(len(self._case.truth)) or terms(self, m)
    )
    scores = table("user,item,score", (row[1:4] for row in clicks.rows))
    clicks.found(desk, task="rerank", query="user", sample=scores)
    assert set(scored) == {sum(row[4] == "Public" for row in clicks.rows)} != {500}
    assert "far above chance" in (desk.out / "secret/audit.json").read_text()
    assert not any(b"chance" in content for content in desk.public_bytes().values())


@pytest.mark.parametrize(
    ("task", "protocol"), [("rating", "netflix"), ("rating", "temporal"), ("topn", "random")]
)
def test_it_is_silent_on_clean_movielens_splits(desk, shared_data, task, protocol):
    lens, made = shared_data / "ml-latest-small", desk.path / "made"
    flags = ["--task", task, "--protocol", protocol, "--keep-ids", "--seed", SEED]
    holdout("split", lens / "ratings.csv", "--out", made, *flags)
    sides = {"quiz": "Public", "test": "Private"}
    answers = pd.concat(
        pd.read_csv(made / f"secret/{name}.csv").assign(Usage=word) for name, word in sides.items()
    )
    holdout(
        "baseline", made, "--model", "bias" if task == "rating" else "popular", "--out", made / "sample.csv"
    )
    files = ["--training", made / "public/training.csv", "--probe", made / "public/probe.csv"]
    files += ["--sample", made / "sample.csv", "--public", lens / "movies.csv"]
    assert desk.imported(answers.to_csv(index=False), task, *files).json["audit"] == []


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        (lambda row: bool(row[3]), "hidden answers"),
        (lambda row: ("no", "Yes")[row[3]], "hidden answers"),
        (lambda row: row[3] * (1 + row[0] % 1000) ** 2, "hidden answers"),
        (lambda row: row[4], "holds the Usage"),
    ],
)
def test_a_secret_is_found_in_words_and_in_a_column_that_is_zero_without_it(desk, clicks, cell, words):
    flags = clicks.public(desk, "id,extra", ([row[0], cell(row)] for row in sorted(clicks.rows)))
    assert words in only(clicks.found(desk, *flags))


@pytest.mark.parametrize("header", ["items", "candidates"])
def test_lists_in_cells_that_put_the_right_ones_first_are_found(desk, clicks, header):
    best_first = sorted(clicks.rows, key=lambda row: -row[3])
    lists = [[user, [row[2] for row in best_first if row[1] == user]] for user in range(200)]
    found = clicks.found(desk, *clicks.public(desk, f"user,{header}", lists), task="rerank", query="user")
    assert "foretells which candidate is right" in only(found)
