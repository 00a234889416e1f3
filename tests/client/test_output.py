"""How the client prints, and the few things that it knows for itself because it cannot import `scoring`."""

import json

import pytest

from holdout_client import output, public_files
from scoring.data.spreadsheet import text_cell
from scoring.folder import manifest
from scoring.results import ranking


def test_the_client_agrees_with_the_library_on_decimals_and_manifests():
    assert output.DECIMALS == ranking.DECIMALS
    assert public_files.NEWEST_MANIFEST_VERSION == manifest.NEWEST_VERSION


@pytest.mark.parametrize(
    ("text", "guarded"),
    [
        *((text, True) for text in ("=1", "+1", "-1", "@a", "  =1", "\xa0=1", "\ta", "\ra", "\na")),
        ("a=1", False),
        (" a", False),
    ],
)
def test_the_client_and_the_server_guard_the_same_cells(capsys, text, guarded):
    output.print_csv([{"team": text}], ["team"])
    assert capsys.readouterr().out.startswith("team\n'") == text_cell(text).startswith("'") == guarded


def test_numbers_stand_to_the_right_and_text_to_the_left(capsys):
    output.print_table([(1, "ann", 0.5), (None, "b", 10.25)], ("rank", "team", "score"))
    output.print_table([], ("rank",))
    assert capsys.readouterr().out.splitlines() == [
        "rank  team    score",
        "   1  ann    0.5000",
        "   -  b     10.2500",
    ]


def test_json_keeps_every_digit_and_has_null_for_what_is_not_finite(capsys):
    output.print_json({"values": (0.1 + 0.2, float("nan"), float("-inf"), "NaN")})
    assert json.loads(capsys.readouterr().out) == {"values": [0.30000000000000004, None, None, "NaN"]}
