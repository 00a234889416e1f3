"""A message is made once, and spelt by whoever shows it."""

import copy
import inspect
import pickle
from dataclasses import fields

import pandas as pd
import pytest

import scoring
from scoring.data.errors import InputError
from scoring.data.messages import Example, Message, Place, Setting, joined, renamed, spell
from scoring.data.settings import MetricSettings, ReadSettings

ADVICE = Message("give ", Setting("columns"), Example(", such as ", Setting("columns", "a,b")))
ERROR = InputError(Place(7, file="r.csv"), ": no user, so ", ADVICE, " or ", Setting("warm", True))


def shouting(setting):
    return setting.name.upper()


def test_an_error_gives_its_place_and_its_settings():
    assert (ERROR.place, ERROR.settings) == (Place(7, "line", "r.csv"), ["columns", "warm"])
    assert (InputError("plain").place, InputError("plain").settings) == (None, [])


def test_as_text_it_is_spelt_for_python():
    assert str(ERROR) == "r.csv, line 7: no user, so give columns=, such as columns='a,b' or warm=True"
    assert Message(Setting("scale", (1.0, 5.5)), " ", Setting("share", 0.25)) == "scale=(1, 5.5) share=0.25"


def test_an_example_can_be_left_out():
    assert spell(ADVICE, shouting) == "give COLUMNS, such as COLUMNS"
    assert spell(ADVICE, shouting, examples=False) == "give COLUMNS"


def test_text_that_looks_like_a_setting_stays_text():
    message = Message("the cell 'columns= --columns {0}' needs ", Setting("columns"))
    assert (
        spell(renamed(message, "columns", "other"), shouting)
        == "the cell 'columns= --columns {0}' needs OTHER"
    )


def test_joined_and_renamed_messages_keep_their_settings():
    both = joined("; ", [renamed(ADVICE, "columns", "other"), Setting("clip")])
    assert spell(both, shouting) == "give OTHER, such as OTHER; CLIP"


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda error: pickle.loads(pickle.dumps(error))])
def test_an_error_can_cross_to_another_process(duplicate):
    with pytest.raises(InputError) as unavailable:
        scoring.evaluate(*[pd.DataFrame({"user": [1], "item": [1], "rating": [3]})] * 2, metrics="head_mae")
    for error in (ERROR, unavailable.value):
        twin = duplicate(error)
        assert (str(twin), twin.settings, twin.place) == (str(error), error.settings, error.place)


@pytest.mark.parametrize(
    ("function", "settings"),
    [
        (scoring.read_ratings, ReadSettings),
        (scoring.evaluate, MetricSettings),
        (scoring.curves, MetricSettings),
        (scoring.cross_validate, MetricSettings),
    ],
)
def test_each_setting_is_a_keyword_with_the_same_default(function, settings):
    keywords = inspect.signature(function).parameters
    assert [(each.name, keywords[each.name].default) for each in fields(settings)] == [
        (each.name, each.default) for each in fields(settings)
    ]
