"""A doubtful upload is refused when it arrives. One that was accepted keeps its meaning."""

import pytest

from scoring.data.errors import InputError
from tests.scoring.tables.samples import workbook, zipped
from tests.scoring.tasks.folders import (
    ROWS,
    VALUES,
    csv,
    rating_folder,
    refusal,
    sampled_folder,
    submit,
    topn_folder,
)


def best_first(predictions, user=2):
    """The places in the catalogue of one user's items. Users are numbered from 0."""
    scores = predictions.scores
    own = scores.user == user
    return scores.item[own][(-scores.score[own]).argsort()].tolist()


def lists(cell):
    return csv("user,items", [(user, f'"{cell}"') for user in (1, 2, 3)])


def valued(name, values):
    return csv(
        f"user,item,{name}", [(u, *row) for u in (1, 2, 3) for row in zip((30, 45), values, strict=True)]
    )


@pytest.mark.parametrize(
    ("text", "words", "as_accepted"),
    [
        (valued("distance", [0.1, 0.9]), "its lowest value is the best", [3, 2]),
        (valued("predicted_rank", [1, 2]), "its lowest value is the best", [3, 2]),
        (valued("similarity", [1, 2]), "its highest value is the best", [2, 3]),
        (lists("[(30, 50), (45, 12)]"), "holds pairs", [2, 4, 3, 1]),
        (
            '{"user":1,"items":[30]}\n{"user":2,"items":[30]}\n{"user":3,"items":[[30,1]]}\n',
            "objects or pairs",
            [],
        ),
        ('user|item|rank|why\n1|30|1|a\n2|30|1|a\n3|30|1|"b\n3|45|2|c"\n', "look like rows", [2]),
    ],
)
def test_a_misread_file_is_refused_unless_it_was_accepted_before(tmp_path, text, words, as_accepted):
    folder = topn_folder(tmp_path)
    assert words in refusal(folder, text)
    assert best_first(folder.read_submission(folder.path("upload"), accepted=True)) == as_accepted


@pytest.mark.parametrize(
    "text",
    [
        lists("tensor([45, 30])"),
        lists("[(45, 0.9), (30, 0.2)]"),
        lists("45:0.9 30:0.2"),
        valued("score", ["-inf", -3]),
        valued("rec_rank", [2, 1]),
        valued("rank", [2, 1]) + "# made by, my, model\n",
        lists("45 30").replace("user,items", "Id,Predicted"),
    ],
)
def test_a_file_reads_the_same_on_arrival_and_afterwards(tmp_path, text):
    folder = topn_folder(tmp_path)
    assert best_first(submit(folder, text)) == [3, 2]
    assert best_first(folder.read_submission(folder.path("upload"), accepted=True)) == [3, 2]


def test_published_ids_are_never_taken_for_comments_or_scores(tmp_path):
    folder = topn_folder(tmp_path / "a", catalogue=("a", "b", "c", "c:1", "c:2"), keep_ids=True)
    assert best_first(submit(folder, lists("c:2 c:1"))) == [4, 3]
    folder = rating_folder(tmp_path / "b", users={3: "# 3"})
    text = csv("user,item,prediction", [("# 3" if user == 3 else user, *rest) for user, *rest in ROWS])
    assert submit(folder, text).scores.score.tolist() == VALUES


def test_distances_are_asked_about_in_the_sampled_task(tmp_path):
    pairs = [(1, 12), (1, 30), (1, 50), (2, 12), (2, 30), (2, 45)]
    text = csv("user,item,dist", [(*pair, 0.3) for pair in pairs])
    assert "lowest value is the best" in refusal(sampled_folder(tmp_path), text)


def test_short_lists_are_counted_among_all_users_whichever_are_quiz(tmp_path):
    folder = topn_folder(tmp_path)
    submit(folder, "user,items\n1,30 45\n2,30\n3,7 45\n")
    notes = folder.read_submission(folder.path("upload"), metrics=["hr@1", "map@2"]).notes
    assert notes[-1].startswith("2 of 3 lists have fewer than the 2 items that map@2")


SHEET = [["user", "item", "prediction"], *map(list, ROWS)]
PLAIN = csv("user,item,prediction", ROWS)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (workbook(A=SHEET, B=SHEET), "several sheets"),
        (workbook(A=SHEET, B=[["made by me"]]), "read the sheet"),
        (zipped({"part-0": workbook(A=SHEET), "part-1": workbook(A=SHEET)}), "several workbooks"),
        (("Résumé\n" + PLAIN).encode("cp1252"), "Windows-1252"),
        (PLAIN.encode("utf-16")[:-1], "not valid utf-16"),
    ],
    ids=range(5),
)
def test_a_submitter_is_told_of_no_flag(tmp_path, content, words):
    try:
        said = " ".join(submit(rating_folder(tmp_path), content).notes)
    except InputError as error:
        said = str(error)
    assert words in said and "--" not in said
