"""Ordinary files that could be read in two ways are read as meant, or bring a word."""

import pytest

SIDES = "user,items,Usage\n1,{},Public\n2,{},Private\n"


@pytest.mark.parametrize("header", ["items", "prediction", "item"])
@pytest.mark.parametrize(("first", "second"), [("10", "20"), ("rock", "jazz")])
def test_the_lists_of_a_sample_are_not_taken_for_single_items(desk, header, first, second):
    sample = f"user,{header}\n1,{first} {second}\n2,{first} {second}\n"
    answers = f"user,item,Usage\n1,{first},Public\n1,11,Public\n2,{second},Private\n"
    desk.imported(answers, "topn", sample=sample)
    assert {row["item"] for row in desk.rows("public/known_items.csv")} == {first, second}
    assert desk.values(sample, "recall@2") == [(1 / 2 + 1) / 2]


@pytest.mark.parametrize(
    ("right", "public", "also"),
    [(("0101", "0102"), "101 102", ("101", "102")), (("101", "102"), "0101 0102", ("0101", "0102"))],
)
def test_answers_are_mended_against_the_public_files_as_lists_are(desk, right, public, also):
    desk.imported(SIDES.format(*right), "topn", training="user,item\n1,{}\n2,{}\n".format(*public.split()))
    for spelt in (right, also):
        assert desk.values("user,items\n1,{}\n2,{}\n".format(*spelt), "hr@1") == [1]


def test_a_number_among_text_ids_can_be_hit_and_counts_once(desk):
    desk.imported(SIDES.format("7.0 7", "rock"), "topn")
    assert desk.values("user,items\n1,7.0\n2,rock\n", "recall@5") == [1]


@pytest.mark.parametrize(
    ("answers", "arguments", "training", "words"),
    [
        ("user,item,label,Usage\n1,5,0,Public\n2,6,1,Private\n", ["topn"], "", "'label' are not used"),
        ("user,item,Usage\n1,Toy Story,Public\n2,Up,Private\n", ["topn"], "", "'Story' as an item"),
        (SIDES.format('"B1,B2"', "B3"), ["topn"], "", "'B1,B2' was read as one item"),
        (SIDES.format("B1", "B3"), ["topn"], "user,item\n1,1\n", "such as 'B1', and the files have '1'"),
        ("id,y,Usage\n1,3,Public\n2,9,Private\n", ["rating", "--scale", "1,5"], "", "run from 3 to 9"),
    ],
)
def test_a_doubtful_reading_brings_a_warning(desk, answers, arguments, training, words):
    said = desk.imported(answers, *arguments, **({"training": training} if training else {})).json
    assert any(words in warning for warning in said["warnings"]), said["warnings"]


@pytest.mark.parametrize(
    ("answers", "arguments", "words"),
    [
        ("u1,a b\nu2,c\nu3,d\n", ["topn"], "looks like data"),
        ("user,item,timestamp\n1,1,5\n2,1,6\n", ["rating"], "no column is left for the value"),
        ("id,y,Usage\n1,3,Public\n2,4,Private\n", ["rating", "--metric", "nrmse"], "--scale"),
    ],
)
def test_a_file_that_cannot_be_meant_is_refused(desk, answers, arguments, words):
    assert words in desk.imported(answers, *arguments, status=1).err


def test_labels_may_be_words_an_ignored_row_needs_none_and_stars_are_no_labels(desk):
    answers = "id,y,Usage\n1,True,Public\n2,false,Private\n3,,Ignored\n4,-1,Ignored\n"
    desk.imported(answers, "probability", training="user,item,rating\n1,1,5\n2,1,3\n")
    assert desk.values("id,p\n1,0.9\n2,0.8\n3,0\n4,0\n", "error_rate") == [0.5]
    assert {row["prediction"] for row in desk.rows("public/sample_submission.csv")} == {"0.5"}
    assert '"rating"' not in (desk.out / "public/manifest.json").read_text().partition('"schema"')[2]


def test_a_list_is_not_called_short_for_the_depth_of_another_part(desk):
    rows = [
        f"{n},{kind},a,{side}" for n, side in enumerate(("Public", "Private")) for kind in ("song", "tag")
    ]
    metric = "s = 0.5*recall@2[song] + 0.5*recall@1[tag]"
    flags = ["--query", "id,kind", "--item", "item", "--part", "kind", "--metric", metric]
    desk.imported("\n".join(["id,kind,item,Usage", *rows]), "topn", *flags)
    assert desk.score("id,kind,item\n0,song,a b\n0,tag,a\n1,song,a b\n1,tag,a\n").json["notes"] == []
