import csv

import polars as pl
import pytest

from scoring.data.errors import InputError
from scoring.readers.items import read_items
from scoring.readers.weights import read_weights
from tests.scoring.tables.samples import parquet, saved, zipped

MOVIES = 'movieId,title,genres\n1,"Big, The (1995)",Comedy|Drama\n2,Été (2001),(no genres listed)\n'
EXPECTED = [("1", "Big, The (1995)", "Comedy|Drama"), ("2", "Été (2001)", None)]


def flags(*on):
    return "|".join(str(int(index in on)) for index in range(19))


@pytest.mark.parametrize(
    "content",
    [
        MOVIES,
        zipped({"ml/movies.csv": MOVIES, "ml/ratings.csv": "1,2,3", "ml/links.csv": "1,2"}),
        "1::Big, The (1995)::Comedy|Drama\n2::Été (2001)::\n".encode("latin-1"),
        f"1|Big, The (1995)|01-Jan-1995||http://x|{flags(5, 8)}\n2|Été (2001)||||{flags(0)}\n".encode(
            "latin-1"
        ),
        "item_id:token\tmovie_title:token_seq\tclass:token_seq\n"
        "1\tBig, The (1995)\tComedy Drama\n2\tÉté (2001)\t\n",
        "Genre;Name;ID\nComedy, Drama;Big, The (1995);1\n;Été (2001);2\n",
        '{"id": 1, "title": "Big, The (1995)", "genres": ["Comedy", "Drama"]}\n'
        '{"id": 2, "title": "Été (2001)"}',
    ],
)
def test_every_form_gives_item_title_and_genres(tmp_path, content):
    items = read_items(saved(tmp_path, content))
    assert items.columns[:3] == ["item", "title", "genres"]
    assert items[:, :3].rows() == EXPECTED


@pytest.mark.parametrize("header", ["", "movie_id, year_produced, title\n"])
@pytest.mark.parametrize(
    "titles", [["One", "Me, You,and I", "Two", '"Stage": Cats', "Six"], ["A, B", "20,000 Miles", "C, D", "E"]]
)
def test_netflix_titles_keep_their_unquoted_commas(tmp_path, header, titles):
    text = header + "".join(f"{n},{1990 + n if n else 'NULL'},{title}\n" for n, title in enumerate(titles))
    items = read_items(saved(tmp_path, text))
    assert items["title"].to_list() == titles
    assert items["year"][:2].to_list() == [None, "1991"]


def test_quotes_in_a_double_colon_title_are_part_of_it(tmp_path):
    items = read_items(saved(tmp_path, '007::"Live": A Film (1998)::Musical\n8::Two: More::War\n'))
    assert items.row(0) == ("007", '"Live": A Film (1998)', "Musical")


def test_an_item_may_be_repeated_but_not_described_in_two_ways(tmp_path):
    assert len(read_items(saved(tmp_path, "item,title\n1,A\n1,A\n"))) == 1
    with pytest.raises(InputError, match="line 4: the item '1' is described differently on line 2"):
        read_items(saved(tmp_path, "item,title\n1,A\n2,B\n1,C\n"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("item,title,genres\n1,A,War\n2,B, The,War\n", "line 3: there are 4 fields"),
        ("item,title\n1,A\n,B\n", "line 3: the item id is missing"),
        ("1,2,3.5\n1,3,4\n", "no header"),
    ],
)
def test_a_bad_item_file_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read_items(saved(tmp_path, text))


def test_real_titles_agree_with_plain_python(shared_data):
    with (shared_data / "ml-latest-small/movies.csv").open(encoding="utf-8", newline="") as file:
        movielens = list(csv.reader(file))[1:]
    text = (shared_data / "movietweetings-100k/movies.dat").read_text(encoding="utf-8")
    tweetings = [line.split("::") for line in text.splitlines()]
    for folder, rows in (("ml-latest-small", movielens), ("movietweetings-100k", tweetings)):
        assert read_items(shared_data / folder)[:, :2].rows() == [(row[0], row[1].strip()) for row in rows]


def test_a_doubtful_weight_names_no_setting_since_none_applies(tmp_path):
    with pytest.raises(InputError, match="could be a decimal mark") as refusal:
        read_weights(saved(tmp_path, 'item,weight\n1,"1,234"\n'))
    assert (refusal.value.place.number, refusal.value.settings) == (2, [])


def test_genres_may_be_a_list_in_parquet(tmp_path):
    content = parquet(pl.DataFrame({"item": [1, 2], "genres": [["Film Noir", "War"], []]}))
    assert read_items(saved(tmp_path, content)).rows() == [("1", "Film Noir|War"), ("2", None)]
