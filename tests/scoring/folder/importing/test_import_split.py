"""What `holdout import` writes, and what it refuses."""

import json
import random

import pytest

from tests.competition.cli.running import holdout
from tests.own_splits import Desk, table

RATINGS = "id,rating,Usage\n3,4,Public\n1,2,Private\n10,5,Ignored\n2,1,Private\n"
CANDIDATES = "search,item,grade,Usage\n1,b,2,Public\n1,a,0,Public\n2,c,1,Private\n2,a,0,Private\n"
LISTS = "user,items,Usage\nu2,7 8,Private\nu1,9,Public\nu3,,Public\n"
LABELS = "id,clicked,Usage\n1,1,Public\n2,0,Public\n3,1,Private\n4,0,Private\n"


def test_a_kaggle_solution_file_works_as_it_is(desk):
    said = desk.imported(RATINGS, "rating").json
    assert (desk.out / "public/qualifying.csv").read_text() == "id\n1\n2\n3\n10\n"
    assert said["counts"] == {"training": 0, "probe": 0, "qualifying": 4}
    assert said["sizes"] == {"quiz": 1, "test": 2, "ignored": 1}
    sent = "id,anything\n1,3\n2,4\n3,3.5\n10,0\n"
    found = [desk.values(sent, "mae", on=on) for on in ("quiz", "test", "all")]
    assert found == [[0.5], [2], [1.5]]
    assert "id 10" in desk.score(sent.replace("10,0\n", ""), status=1).err


@pytest.mark.parametrize(
    ("answers", "arguments", "words"),
    [
        (RATINGS.replace("Ignored", "Secret"), "rating", "line 4: the Usage 'Secret' is unknown"),
        (RATINGS.replace("Ignored", ""), "rating", "line 4: the Usage is empty"),
        (RATINGS.replace("Public", "Private"), "rating", "the quiz set would be empty"),
        (RATINGS.replace("Private", "Public"), "rating", "the test set would be empty"),
        (RATINGS + "3,4,Private\n", "rating", "line 6: id 3 has the Usage 'Private', but 'Public' on line 2"),
        (RATINGS + "3,4,Public\n", "rating", "line 6: id 3 is on line 2 too"),
        (RATINGS.replace("1,2", "1,five"), "rating", "line 3: the rating is 'five'"),
        (RATINGS.partition("\n")[2], "rating", "looks like data"),
        (RATINGS, "rating --value stars", "there is no column 'stars'"),
        (RATINGS, "rating --query id,rating --value rating", "'rating' is given two jobs"),
        (RATINGS, "rating --quiz-share 0.3", "--quiz-share does not apply"),
        (RATINGS, "rating --empty zero", "--empty does not apply"),
        (RATINGS, "rating --metric logloss", "does not fit the rating task"),
        (RATINGS, "rating --metric rmse[new]", "names the part 'new', which these answers lack"),
        (RATINGS, "sampled", "unknown task 'sampled'"),
        (LABELS.replace("3,1", "3,2"), "probability", "line 4: the label is 2. A label is 0 or 1"),
        (LABELS.replace("3,1", "3,0"), "probability --metric nce", "the test set has only the label 0"),
        (CANDIDATES + "2,d,0,Public\n", "rerank", "line 6: search 2 has the Usage 'Public'"),
        (CANDIDATES + "2,a,1,Private\n", "rerank", "line 6: search 2, item a is on line 5 too"),
        (CANDIDATES + "2,d,-1,Private\n", "rerank", "line 6: the grade is -1"),
        (CANDIDATES.replace("c,1", "c,0"), "rerank", "the test set has no right item"),
        (LISTS + "u2,5 6,Private\n", "topn", "line 5: user u2 is on line 2 too"),
        (LISTS, "topn --drop-seen", "--drop-seen needs a --training file"),
        ("user,kind,item\n1,a,5\n1,b,6\n2,a,5\n", "topn --part kind", "line 3: user 1 has the kind 'b'"),
        ("user,item\n1,5\n", "topn", "all of one group"),
    ],
)
def test_a_bad_answer_file_gets_its_line_and_cause_and_nothing_is_half_made(desk, answers, arguments, words):
    assert words in desk.imported(answers, *arguments.split(), status=1).err
    assert [path.name for path in desk.path.iterdir()] == ["answers.csv"]


def made_up_answers(task, rng):
    """Return a file whose queries and candidates are always the same, and whose every secret is drawn."""
    secrets = {query: [rng.choice(["Public", "Private", "Ignored"]), rng.choice("xy")] for query in range(90)}
    header, rows = {
        "rating": ("id,rating", [[query, rng.uniform(-9, 9)] for query in secrets]),
        "probability": ("id,label", [[query, rng.randint(0, 1)] for query in secrets]),
        "rerank": (
            "id,item,grade",
            [[query, item, rng.randint(0, 2)] for query in secrets for item in "abc"],
        ),
        "topn": ("id,items", [[query, rng.sample(range(999), rng.randint(0, 3))] for query in secrets]),
    }[task]
    return table(f"{header},Usage,kind", ([*row, *secrets[row[0]]] for row in rng.sample(rows, len(rows))))


@pytest.mark.parametrize("task", ["rating", "probability", "rerank", "topn"])
def test_no_public_byte_depends_on_an_answer_a_side_a_part_or_the_order(tmp_path, task):
    desks = [Desk(tmp_path / str(seed)) for seed in range(3)]
    for seed, desk in enumerate(desks):
        training = "user,item,rating\n900,a,1\n901,7,0\n"
        desk.imported(made_up_answers(task, random.Random(seed)), task, "--part", "kind", training=training)
    assert desks[0].public_bytes() == desks[1].public_bytes() == desks[2].public_bytes()
    assert len({(desk.out / "secret/test.csv").read_bytes() for desk in desks}) == 3


def test_without_a_usage_whole_groups_are_drawn_by_the_seed_whatever_the_order(tmp_path):
    rows = [[user, item, 3] for user in range(40) for item in range(3)]
    quiz_users = []
    for name, order, seed in (("a", rows, "one"), ("b", rows[::-1], "one"), ("c", rows, "other")):
        desk = Desk(tmp_path / name)
        desk.imported(table("user,item,rating", order), "rating", "--quiz-share", "0.25", "--seed", seed)
        quiz, test = ({row["user"] for row in desk.rows(f"secret/{side}.csv")} for side in ("quiz", "test"))
        assert (len(quiz), len(test)) == (10, 30)
        quiz_users.append(quiz)
    assert quiz_users[0] == quiz_users[1] != quiz_users[2]


def test_a_given_sample_is_published_in_the_order_of_qualifying(desk):
    desk.imported(RATINGS, "rating", sample="id,guess\n3,1\n10,2\n1,3\n2,4\n")
    assert (desk.out / "public/sample_submission.csv").read_text() == "id,guess\n1,3\n2,4\n3,1\n10,2\n"


def test_a_fault_in_another_file_names_that_file(desk):
    assert (
        "in the --sample file: " in desk.imported(RATINGS, "rating", sample="id,guess\n3,1\n", status=1).err
    )
    said = desk.imported(RATINGS, "rating", training="user,item,rating\n1,1,4\n1,2,good\n", status=1).err
    assert "in the --training file: line 3: the rating 'good'" in said


def test_the_scale_comes_from_public_files_alone(tmp_path):
    plain, trained = Desk(tmp_path / "plain"), Desk(tmp_path / "trained")
    assert plain.imported(RATINGS, "rating").json["scale"] is None
    files = {"training": "user,item,rating\n1,1,2\n1,2,3\n", "probe": "id,rating\n77,4\n"}
    assert trained.imported(RATINGS, "rating", **files).json["scale"] == [2, 4]
    assert trained.values("id,p\n77,3.5\n", on="probe") == [0.5]
    assert "no probe set" in plain.score("id,p\n77,3.5\n", on="probe", status=1).err


def test_a_further_file_is_published_byte_for_byte_and_is_in_the_manifest(desk):
    content = bytes(range(256))
    desk.imported(RATINGS, "rating", "--public", desk.file("weights.npy", content))
    assert desk.public_bytes()["weights.npy"] == content
    assert "weights.npy" in json.loads(desk.public_bytes()["manifest.json"])["checksums"]


@pytest.mark.parametrize(
    "name", ["qualifying.csv", "Manifest.json", "training.csv.gz", "my notes.txt", ".hidden"]
)
def test_a_further_file_cannot_take_one_of_our_names_or_one_that_a_client_would_refuse(desk, name):
    assert repr(name) in desk.imported(RATINGS, "rating", "--public", desk.file(name, "x"), status=1).err


@pytest.mark.parametrize(
    ("answers", "task", "model", "written"),
    [
        (RATINGS, "rating", "mean", "id,prediction\n1,0.75\n2,0.75\n3,0.75\n10,0.75\n"),
        (CANDIDATES, "rerank", "popular", "search,item,score\n1,a,3.0\n1,b,1.0\n2,a,3.0\n2,c,0.0\n"),
        (LISTS, "topn", "popular", "user,items\nu1,a b\nu2,a b\nu3,a b\n"),
    ],
)
def test_a_reference_model_learns_from_training_and_says_so_if_there_is_none(
    tmp_path, answers, task, model, written
):
    trained, plain, out = Desk(tmp_path / "trained"), Desk(tmp_path / "plain"), tmp_path / "model.csv"
    trained.imported(answers, task, training="user,item,rating\nu7,a,1\nu8,a,1\nu9,a,1\nu9,b,0\n")
    holdout("baseline", trained.out, "--model", model, "--out", out)
    assert out.read_text() == written
    plain.imported(answers, task)
    assert (
        "needs a training file"
        in holdout("baseline", plain.out, "--model", model, "--out", out, status=1).err
    )
    holdout("baseline", plain.out, "--model", "sample", "--out", out)
    holdout("check", plain.out, out)


def test_check_needs_only_the_public_files_and_compare_takes_the_hidden_ones(desk):
    desk.imported(table("id,rating", ([n, n % 5] for n in range(60))), "rating", "--metric", "mae")
    a, b = (
        desk.file(name, table("id,p", ([n, n % 5 + off] for n in range(60))))
        for name, off in (("a", 1), ("b", 3))
    )
    holdout("check", desk.out / "public", a)
    assert holdout("compare", desk.out, a, b, "--on", "all", "--json").json["better"] == "a"
