"""Rules of the design that import-linter cannot hold, checked on the source."""

import ast
import re

import pytest

from harness import ROOT
from scoring.tasks import TASKS

SOURCES = [
    path
    for package in ("scoring", "competition", "holdout_client")
    for path in (ROOT / package).rglob("*.py")
]


def texts(node):
    return [
        each.value
        for each in ast.walk(node)
        if isinstance(each, ast.Constant) and isinstance(each.value, str)
    ]


def compares_a_task(node):
    """Say whether code compares something with a task's name. "rating" also names a column."""
    if isinstance(node, ast.Match):
        compared = [node.subject, *(case.pattern for case in node.cases)]
    elif isinstance(node, ast.Compare):
        compared = [node]
    else:
        return False
    names = {text for each in compared for text in texts(each)} & set(TASKS)
    return bool(names - {"rating"} or (names and "task" in ast.unparse(compared[0]).lower()))


@pytest.mark.parametrize(
    ("code", "found"),
    [
        ("task == 'rating'", True),
        ("folder.task.name != 'rating'", True),
        ("kind in ('sampled', 'topn')", True),
        ("match task:\n case 'rating': pass", True),
        ("role == 'rating'", False),
    ],
)
def test_the_search_knows_a_test_of_a_tasks_name(code, found):
    assert any(map(compares_a_task, ast.walk(ast.parse(code)))) == found


def test_nothing_outside_the_tasks_tests_a_tasks_name():
    outside = [path for path in SOURCES if not path.is_relative_to(ROOT / "scoring/tasks")]
    found = [
        f"{path}:{node.lineno}"
        for path in outside
        for node in ast.walk(ast.parse(path.read_text()))
        if compares_a_task(node)
    ]
    templates = (ROOT / "competition/templates").rglob("*.html")
    found += [str(path) for path in templates if re.search(r"task(\.name)? (==|!=|in) ", path.read_text())]
    assert len(outside) > 200 and found == []


def test_the_library_names_no_flag_and_no_command():
    # scoring.synthetic is a program too, and declares flags of its own.
    library = [path for path in SOURCES if path.is_relative_to(ROOT / "scoring") and path.stem != "synthetic"]
    found = [
        (str(path), text)
        for path in library
        for text in texts(ast.parse(path.read_text()))
        if re.search(r"(?<![\w-])--[a-z]|`holdout ", text)
    ]
    assert len(library) > 100 and found == []
