"""JSON arrays and JSON Lines."""

import json

import pytest

from scoring.data.errors import InputError
from tests.scoring.tables.samples import read


def test_a_field_that_only_late_records_have_is_named(tmp_path):
    text = '{"user": 1, "item": 2}\n' * 20_000 + '{"user": 1, "item": 3, "spam": true}\n'
    assert "'spam'" in read(tmp_path, text)[1].warnings[0]


@pytest.mark.parametrize(
    ("names", "encoding", "given"),
    [
        (["René", "Renè"], "latin-1", "latin-1"),
        (["René", "Renè"], "cp1252", None),
        (["Ян", "Юн"], "cp1251", "cp1251"),
    ],
)
def test_a_json_array_is_decoded_like_other_text(tmp_path, names, encoding, given):
    text = json.dumps([{"user": name, "item": 1} for name in names], ensure_ascii=False)
    assert [row[0] for row in read(tmp_path, text.encode(encoding), encoding=given)[0]] == names


@pytest.mark.parametrize(("above", "encoding"), [("// saved today\n", "utf-8"), ("", "utf-16")])
def test_a_json_array_that_cannot_be_read_is_refused_as_one(tmp_path, above, encoding):
    with pytest.raises(InputError, match="a JSON array must be"):
        read(tmp_path, f'{above}[{{"user": 1, "item": 2}}]'.encode(encoding))
