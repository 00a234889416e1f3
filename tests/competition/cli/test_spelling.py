"""A message names a flag in the terminal, and a keyword in Python."""

import ast
import re

import pytest

import scoring
from competition.cli import build_parser
from competition.cli.spelling import as_flag, for_terminal
from scoring.data.messages import Message, Setting
from tests.competition.cli.running import ROOT, holdout


def settings_named_in(path):
    for node in ast.walk(ast.parse(path.read_text())):
        match node:
            case ast.Call(func=ast.Name("Setting"), args=[ast.Constant(name), *_]):
                yield name


def test_every_setting_that_the_library_names_is_a_flag():
    (commands,) = build_parser()._subparsers._group_actions
    flags = {flag for parser in commands.choices.values() for flag in parser._option_string_actions}
    # No command goes through the Python API, whose keywords need not all be flags.
    paths = set((ROOT / "scoring").rglob("*.py")) - set((ROOT / "scoring/api").glob("*.py"))
    named = {name for path in paths for name in settings_named_in(path)}
    assert "columns" in named
    assert {as_flag(Setting(name)) for name in named} - flags == set()


def test_settings_are_spelt_as_flags_wherever_they_lie():
    note = Message(Setting("date_order"), ", ", Setting("clip", True), " or ", Setting("scale", (1.0, 5.0)))
    assert for_terminal({"notes": (note, "clip=True"), "rows": 3}) == {
        "notes": ["--date-order, --clip or --scale 1,5", "clip=True"],
        "rows": 3,
    }


@pytest.mark.parametrize(
    ("text", "flag", "keyword"),
    [
        ("a,b,c\nx,y,z\nu,v,w\n", "--columns", "columns="),
        ("user,item,rating\n1,1,4\n1,2,good\n", "--skip-bad-rows", "skip_bad_rows="),
        ("user,item,rating,time\n1,1,4,01/02/2024\n1,2,3,03/04/2024\n", "--date-order", "date_order="),
    ],
)
def test_one_fault_is_spelt_for_the_terminal_and_for_python(tmp_path, text, flag, keyword):
    (tmp_path / "r.csv").write_text(text)
    in_terminal = holdout("inspect", tmp_path / "r.csv", status=1).err
    with pytest.raises(scoring.InputError) as in_python:
        scoring.read_ratings(tmp_path / "r.csv")
    assert flag in in_terminal and keyword not in in_terminal
    assert keyword in str(in_python.value) and not re.search(r"--\w", str(in_python.value))


@pytest.mark.parametrize("as_json", [[], ["--json"]])
def test_notes_and_warnings_name_flags_too(tmp_path, as_json):
    (tmp_path / "r.csv").write_text("1,1,4\n1,2,3\n2,1,5\n")
    ran = holdout("inspect", tmp_path / "r.csv", *as_json)
    assert "--columns" in ran.out and "columns=" not in ran.out + ran.err
