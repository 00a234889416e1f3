"""Every form of a submission of pairs gives what the clean CSV gives."""

import bz2
import gzip
import io
import json
import math
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

from tests.scoring.tasks.folders import (
    ROWS,
    VALUES,
    csv,
    rating_folder,
    refusal,
    sampled_folder,
    submit,
)

HEADER = "user,item,prediction"
CLEAN = csv(HEADER, ROWS)
FRAME = pd.DataFrame(ROWS, columns=HEADER.split(","))
SHUFFLED = [ROWS[index] for index in (4, 1, 5, 0, 3, 2)]
COMMAS = [(user, item, str(value).replace(".", ",")) for user, item, value in ROWS]


def written(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def zipped(files):
    def write(buffer):
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)

    return written(write)


def workbook():
    book = openpyxl.Workbook()
    for row in [HEADER.split(","), *ROWS]:
        book.active.append(row)
    return written(book.save)


FORMS = {
    "clean": CLEAN,
    "shuffled": csv(HEADER, SHUFFLED),
    "no final line end": CLEAN.rstrip(),
    "columns in another order": csv("prediction,item,user", [row[::-1] for row in ROWS]),
    "upper case": csv(HEADER.upper(), ROWS),
    "no header": csv("", SHUFFLED),
    "MovieLens names": csv("userId,movieId,rating", ROWS),
    "Surprise names": csv("uid,iid,r_ui,est", [(u, i, 3, p) for u, i, p in ROWS]),
    "a rating beside the prediction": csv("user,item,rating,pred", [(u, i, 3, p) for u, i, p in ROWS]),
    "qualifying with a column": csv("user,item,time,mine", [(u, i, "2020-01-31", p) for u, i, p in ROWS]),
    "the same with no header": csv("", [(u, i, "2020-01-31", p) for u, i, p in ROWS]),
    "pandas index": FRAME.sample(frac=1, random_state=0).to_csv(),
    "pandas index twice": FRAME.rename_axis("Unnamed: 0").reset_index().to_csv(),
    "pandas index and no header": FRAME.to_csv(header=False),
    "pandas column numbers": pd.DataFrame(ROWS).to_csv(index=False),
    "pandas column numbers and index": pd.DataFrame(ROWS).to_csv(),
    "R write.csv": csv('"","user","item","prediction"', [(f'"{n}"', *r) for n, r in enumerate(ROWS, 1)]),
    "R write.table": csv('"user" "item" "pred"', [(f'"{n}"', *r) for n, r in enumerate(ROWS, 1)], " "),
    "R matrix": csv('"V1","V2","V3"', ROWS),
    "ids as floats": FRAME.astype(float).to_csv(index=False),
    "savetxt": written(lambda out: np.savetxt(out, ROWS)),
    "savetxt with a header": written(lambda out: np.savetxt(out, ROWS, delimiter=",", header=HEADER)),
    "savetxt, short exponents": written(lambda out: np.savetxt(out, ROWS, fmt="%.2e", delimiter=",")),
    "tabs": csv("user\titem\tprediction", ROWS, "\t"),
    "double colons": csv("", ROWS, "::"),
    "semicolons and decimal commas": csv("user;item;prediction", COMMAS, ";"),
    "three decimals after a comma": csv("", [(u, i, f"{p:.3f}".replace(".", ",")) for u, i, p in ROWS], "\t"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "a title and blank rows": "My best model\n\n" + CLEAN.replace("\n2,", "\n\n2,"),
    "JSON Lines": "".join(json.dumps(row) + "\n" for row in FRAME.to_dict("records")),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "zip": zipped({"run.csv": CLEAN}),
    "zip from macOS": zipped(
        {"run/": "", "run/a.csv": CLEAN, "__MACOSX/run/._a.csv": "\0\5", ".DS_Store": "\0"}
    ),
    "Parquet": written(pl.DataFrame(ROWS, schema=HEADER.split(","), orient="row").write_parquet),
    "Parquet of floats": written(pl.DataFrame(np.array(ROWS, "f4"), schema=HEADER.split(",")).write_parquet),
    "xlsx": workbook(),
    "Netflix blocks": "7:\n5\n12:\n4.5\n3.25\n30:\n2\n3.5\n45:\n1\n",
    "Netflix blocks in another order": "45:\n1\n30:\n2\n3.5\n12:\n4.5\n3.25\n7:\n5\n",
    "Netflix blocks with users": "7:\n3,5\n12:\n2,3.25\n1,4.5\n30:\n1,2\n14,3.5\n45:\n2,1\n",
}
ONE_COLUMN = {
    "bare": csv("", zip(VALUES)),
    "headed": csv("prediction", zip(VALUES)),
    "savetxt": written(lambda out: np.savetxt(out, VALUES)),
    "a pandas Series": pd.Series(VALUES).to_csv(),
    "a pandas Series with no index": pd.Series(VALUES).to_csv(index=False),
    "decimal commas": csv("prediction", [row[2:] for row in COMMAS]),
    "R vector": csv('"","x"', [(f'"{n}"', value) for n, value in enumerate(VALUES, 1)]),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return rating_folder(tmp_path_factory.mktemp("rating"))


@pytest.mark.parametrize("form", FORMS)
def test_a_form_is_scored_as_the_clean_file_is(folder, form):
    predictions = submit(folder, FORMS[form])
    assert folder.score(predictions, "quiz", ["RMSE", "mae"]) == pytest.approx(
        {"rmse": math.sqrt(1.5 / 3), "mae": 2 / 3}
    )
    assert folder.score(predictions, "test", ["mse"]) == pytest.approx({"mse": 5.0625 / 3})
    assert predictions.digest == submit(folder, CLEAN).digest


@pytest.mark.parametrize("form", ONE_COLUMN)
def test_one_column_is_taken_in_the_published_order_with_a_note(folder, form):
    predictions = submit(folder, ONE_COLUMN[form])
    assert predictions.scores.score.tolist() == VALUES
    assert any("in the order of qualifying.csv" in note for note in predictions.notes)


def test_one_bare_column_with_decimal_commas_is_not_read_as_two(folder):
    predictions = submit(folder, "3,5\n4,25\n3,0\n4,5\n3,75\n4,0\n")
    assert predictions.scores.score.tolist() == [3.5, 4.25, 3, 4.5, 3.75, 4]


def test_a_clean_file_has_no_notes(folder):
    assert submit(folder, CLEAN).notes == []


def test_the_digest_tells_the_last_digit_apart_but_not_the_sign_of_zero(folder):
    digests = [submit(folder, CLEAN.replace("4.5", value)).digest for value in ("0", "-0.0", "1e-300")]
    assert digests[0] == digests[1] != digests[2]


def test_predictions_outside_the_scale_are_scored_as_given_with_a_note(folder):
    predictions = submit(folder, CLEAN.replace("4.5", "45").replace("1.0", "-39"))
    assert folder.score(predictions, "quiz", ["mae"])["mae"] == pytest.approx((40 + 41 + 0.5) / 3)
    assert predictions.notes[0].startswith(
        "2 predictions outside the rating scale of 1 to 5 (first on line 2)"
    )


def test_a_split_can_clip_predictions_to_the_scale(tmp_path):
    folder = rating_folder(tmp_path, clip=True)
    predictions = submit(folder, CLEAN.replace("4.5", "45").replace("1.0", "-39"))
    assert folder.score(predictions, "quiz", ["mae"])["mae"] == pytest.approx((0 + 1 + 0.5) / 3)
    assert "clipped" in predictions.notes[0]


def renamed(users, items):
    return csv(HEADER, [(users.get(u, u), items.get(i, i), value) for u, i, value in SHUFFLED])


@pytest.mark.parametrize(
    ("users", "items"),
    [
        ({1: "007", 2: "7"}, {12: "B00A", 7: "NA"}),
        ({1: "12345678901234567890", 2: "12345678901234567891"}, {}),
        ({1: 2**40, 2: -5, 3: 0}, {12: 2**31}),
        ({1: "Zoë", 2: '"Smith, J"', 3: '"two\nlines"'}, {7: "1e3", 12: "1000", 30: "1000.0"}),
    ],
)
def test_kept_ids_are_text(tmp_path, users, items):
    folder = rating_folder(tmp_path, users=users, items=items)
    predictions = submit(folder, renamed(users, items))
    assert predictions.scores.score.tolist() == VALUES
    assert folder.score(predictions, "quiz", ["mae"])["mae"] == pytest.approx(2 / 3)
    assert predictions.notes == []


@pytest.mark.parametrize("form", ["clean", "ids as floats", "savetxt", "xlsx", "Netflix blocks"])
def test_lost_leading_zeros_are_put_back_where_one_id_fits(tmp_path, form):
    folder = rating_folder(tmp_path, items={7: "0000007", 12: "0000012", 30: "0000030"})
    predictions = submit(folder, FORMS[form])
    assert predictions.scores.score.tolist() == VALUES
    assert any("item ids had lost their leading zeros" in note for note in predictions.notes)


def test_lost_leading_zeros_are_refused_where_two_ids_fit(tmp_path):
    folder = rating_folder(tmp_path, users={1: "007", 2: "7"})
    message = refusal(folder, renamed({1: 7, 2: 7}, {}))
    assert "lost their leading zeros, so 007 and 7 cannot be told apart" in message


def test_ids_that_a_spreadsheet_has_rounded_are_refused_with_the_cause(tmp_path):
    folder = rating_folder(tmp_path, items={7: "9782921234567", 12: "9782920000000"})
    message = refusal(folder, renamed({}, {7: "9.78292E+12", 12: "9.78292E+12"}))
    assert message.startswith("line 2: user 3, item 9.78292E+12 is not in qualifying.csv (3 such rows")
    assert "has lost digits" in message


def test_sampled_scores_need_no_scale_and_count_only_by_their_order(tmp_path):
    folder = sampled_folder(tmp_path)
    rows = [(2, 45, 9e99), (1, 12, 1e9), (1, 30, -4), (1, 50, -5), (2, 12, 0), (2, 30, 0)]
    predictions = submit(folder, csv(HEADER, rows))
    assert folder.score(predictions, "quiz") == pytest.approx({"ndcg@10": 1 / math.log2(3)})
    assert folder.score(predictions, "test", ["hr@2"]) == {"hr@2": 0.5}
    assert predictions.notes == []


def test_sampled_candidates_may_be_ranked_instead_of_scored(tmp_path):
    folder = sampled_folder(tmp_path)
    predictions = submit(folder, csv("user,item,rank", [(1, 12, 2), (1, 45, 1), (1, 50, 3)]), "probe")
    assert folder.score(predictions, "probe", ["hr@1"]) == {"hr@1": 1}
