import pytest

from scoring.data.errors import InputError
from scoring.data.settings import MetricSettings
from tests.scoring.splits.cases import read_csv, sets_of, some_rows, split_into, write_csv

ROWS = some_rows()
ITEMS = {row.item for row in ROWS}


def by_source_id(out, name, side="item"):
    source = {row[side]: row["source"] for row in read_csv(out / "secret" / f"{side}_ids.csv")}
    return {source[row.pop(side)]: row for row in read_csv(out / "public" / name)}


@pytest.mark.parametrize("task", ["rating", "topn"])
def test_details_follow_the_id_mapping_and_list_published_items_only(tmp_path, task):
    films = [(item, f"Film {item}, The", "Drama|War") for item in sorted(ITEMS - {"1"} | {"unrated"})]
    items = write_csv(tmp_path / "movies.csv", films, ("movieId", "title", "genres"))
    result = split_into(tmp_path / "out", ROWS, task=task, extras={"items": items})
    listed = ITEMS if task == "rating" else {row.item for row in sets_of(ROWS, task=task)["training"]}
    expected = {item: {"title": f"Film {item}, The", "genres": "Drama|War"} for item in listed}
    assert by_source_id(tmp_path / "out", "items.csv") == expected | {"1": {"title": "", "genres": ""}}
    assert any(warning.startswith(f"1 of {len(listed)} items") for warning in result.warnings)


def test_details_of_other_items_are_refused(tmp_path):
    items = write_csv(tmp_path / "movies.csv", [("tt01", "A"), ("tt02", "B")], ("item", "title"))
    with pytest.raises(InputError, match=r"no item of the items= file is in the ratings.*'tt01'"):
        split_into(tmp_path / "out", ROWS, extras={"items": items})


def test_diversity_by_genre_needs_genres(tmp_path):
    with pytest.raises(InputError, match="needs an items= file with genres"):
        split_into(tmp_path / "out", ROWS, extras={"metric_settings": MetricSettings(diversity="genres")})


@pytest.mark.parametrize("side", ["user", "item"])
def test_weights_follow_the_id_mapping_and_default_to_one(tmp_path, side):
    weights = write_csv(tmp_path / "weights.csv", [(2.5, 7), (0, 8)], ("weight", f"{side}Id"))
    result = split_into(tmp_path / "out", ROWS, extras={"weights": weights})
    found = {
        id_: float(r["weight"])
        for id_, r in by_source_id(tmp_path / "out", f"{side}_weights.csv", side).items()
    }
    assert found == {getattr(row, side): 1 for row in ROWS} | {"7": 2.5, "8": 0}
    assert any("weigh 1" in warning for warning in result.warnings)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,2\n3,4\n", "headed item,weight or user,weight"),
        ("item,weight\n1,2\n2,-1\n", "line 3: the weight must be"),
        ("item,weight\n1,2\n2,heavy\n", "line 3: the weight must be"),
        ("item,weight\n1,2\n2,1\n1,3\n", "line 4: this item has a weight already"),
        ("item,weight\n" + "".join(f"{item},0\n" for item in sorted(ITEMS)), "every weight is 0"),
    ],
    ids=["no header", "negative", "text", "repeated", "all zero"],
)
def test_bad_weights_are_refused(tmp_path, text, message):
    (tmp_path / "weights.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        split_into(tmp_path / "out", ROWS, extras={"weights": tmp_path / "weights.csv"})
