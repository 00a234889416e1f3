"""Valid submissions that may not mean what they say."""

import pytest

from tests.scoring.tasks.folders import (
    PAIRS,
    ROWS,
    VALUES,
    csv,
    rating_folder,
    sampled_folder,
    submit,
    topn_folder,
)

CANDIDATES = [(1, 12), (1, 30), (1, 50), (2, 12), (2, 30), (2, 45)]
LISTED = [(user, item) for user in (1, 2, 3) for item in (30, 45, 50)]


def valued(header, pairs, values):
    return csv(header, [(*pair, values[row % 3]) for row, pair in enumerate(pairs)])


@pytest.mark.parametrize("name", ["my_model", "score", "rating"])
def test_a_column_added_to_the_sample_is_named(tmp_path, name):
    text = csv(f"user,item,prediction,{name}", [(user, item, 3, value) for user, item, value in ROWS])
    (note,) = submit(rating_folder(tmp_path), text).notes
    assert f"the same in every row, and '{name}' was ignored" in note


def test_a_constant_alone_brings_no_note(tmp_path):
    assert not submit(rating_folder(tmp_path), valued("user,item,prediction", PAIRS, [3, 3, 3])).notes


def test_a_score_that_disagrees_with_the_rank_is_named(tmp_path):
    folder, header = topn_folder(tmp_path), "user,item,rank,score"
    assert "another order" in submit(folder, valued(header, LISTED, ["1,0.2", "2,0.9", "3,0.1"])).notes[0]
    assert not submit(folder, valued(header, LISTED, ["1,0.9", "2,0.9", "3,0.1"])).notes


@pytest.mark.parametrize(
    ("name", "values", "note"),
    [
        ("rank", [1, 0.5, 0.33], "looks like a score"),
        ("prediction", [1, 2, 3], "as ranks do"),
        ("score", [1, 0, 2], "as ranks do"),
        ("score", [3, 2, 1], None),
        ("score", [1, 7, 3], None),
        ("rank", [1.5, 1.5, 3], None),
    ],
)
def test_lists_that_look_upside_down_bring_a_note(tmp_path, name, values, note):
    notes = submit(topn_folder(tmp_path), valued(f"user,item,{name}", LISTED, values)).notes
    assert note in notes[0] if note else not notes


def test_ranks_without_a_header_bring_a_note_in_the_sampled_task(tmp_path):
    assert "as ranks do" in submit(sampled_folder(tmp_path), valued("", CANDIDATES, [2, 1, 3])).notes[0]


@pytest.mark.parametrize("header", ["", "prediction", "prediction,", "mf"])
@pytest.mark.parametrize("ending", [",", ", ", ";"])
def test_one_column_may_end_each_line_with_a_separator(tmp_path, header, ending):
    text = csv(header.replace(",", ending), [(f"{value}{ending}",) for value in VALUES])
    assert submit(rating_folder(tmp_path), text).scores.score.tolist() == VALUES
