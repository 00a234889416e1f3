from dataclasses import fields

import pytest

from competition.services.setup.setting_labels import LABELS, findings_for_page, for_page
from scoring.data.messages import Example, Message, Place, Setting
from scoring.data.settings import MetricSettings, ReadSettings, SplitSettings
from scoring.tasks import TASKS


@pytest.mark.parametrize(
    ("message", "sentence"),
    [
        (Message(Place(3), ": no rating. Give ", Setting("columns")), "Line 3: no rating. Give “Columns”."),
        (
            Message("give ", Setting("columns"), Example(", such as ", Setting("columns", "a"))),
            "Give “Columns”.",
        ),
        (Message(Setting("warm", True), " drops them"), "“Warm rows only” drops them."),
        (Message("use ", Setting("scale", (1.0, 5.0))), "Use “Rating scale: 1,5”."),
        (Message("use ", Setting("task", "topn")), f"Use “Task: {TASKS['topn'].title}”."),
        (Message("lower ", Setting("folds")), "Lower “Folds”."),
        ("is the id --columns meant?", "Is the id --columns meant?"),
        ("", ""),
    ],
)
def test_a_message_becomes_a_sentence_that_names_fields(message, sentence):
    assert for_page(message) == sentence
    assert for_page(sentence) == sentence


def test_every_setting_that_a_competition_can_have_is_labelled():
    names = {field.name for kind in (ReadSettings, SplitSettings, MetricSettings) for field in fields(kind)}
    assert names - set(LABELS) == {"folds", "validation"}


def test_findings_are_spelt_and_the_rows_of_the_file_are_not():
    note = Message("give ", Setting("encoding"))
    found = {"rows": [["a", "b"]], "assumptions": [note], "warnings": [note], "problem": note}
    assert findings_for_page(found) == {
        "rows": [["a", "b"]],
        "assumptions": ["Give “Encoding”."],
        "warnings": ["Give “Encoding”."],
        "problem": "Give “Encoding”.",
    }
    assert findings_for_page({"problem": None}) == {"problem": None}
