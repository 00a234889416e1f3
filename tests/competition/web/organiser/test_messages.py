"""The library's messages on a page: they name fields, and never a flag or a keyword."""

import re

import pytest
from django import forms

from competition.services.setup import lifecycle
from competition.web.responses.form_handling import errors_shown_on
from scoring.data.errors import InputError
from scoring.data.messages import Example, Setting
from tests import cast
from tests.competition.web.organiser.paper import address
from tests.competition.web.organiser.steps import bring, correct, split
from tests.competition.web.pages import upload, words


def prose(response):
    """Return a page's words, having checked that only its command lines are spelt as code is."""
    text = words(re.sub(r"<code.*?</code>", "", response.text, flags=re.DOTALL))
    assert re.findall(r"--[a-z][\w-]*|\w+=", text) == []
    return text


def error_at(response, name):
    at_field = re.search(rf'id="id_{name}_error".*?</div>', response.text, re.DOTALL)
    return words("<" + at_field[0]) if at_field else ""


class Choices(forms.Form):
    gain = forms.CharField(required=False, widget=forms.HiddenInput)
    share = forms.CharField(required=False)
    last = forms.CharField(required=False)


@pytest.mark.parametrize(
    ("names", "place", "message"),
    [
        (["last", "share"], "last", "Change “Latest entries of each user”“Share held out”."),
        (["gain", "cuts", "share"], "share", "Change “Gain in DCG”“Cuts”“Share held out”."),
        (["gain"], "__all__", "Change “Gain in DCG”."),
        ([], "__all__", "Change ."),
    ],
)
def test_an_error_goes_to_the_first_of_its_settings_that_the_form_shows(names, place, message):
    form = Choices({})
    with errors_shown_on(form):
        raise InputError("change ", *map(Setting, names), Example(", as in ", Setting("share", 0.1)))
    assert form.errors == {place: [message]}


def test_a_bad_setting_is_refused_at_its_field_which_is_unfolded(site):
    draft = bring(site)
    folded = '<details id="advanced" class="card">'
    assert folded in site.get(address("split", draft)).text
    for name, typed, label in (
        ("last", "0", "Latest entries of each user"),
        ("half_life", "-1", "Half-life"),
        ("scale", "5, 1", "Rating scale"),
    ):
        refused = split(site, draft, **{name: typed})
        assert f"“{label}”" in error_at(refused, name)
        assert f"“{label}”" in prose(refused)
        assert folded not in refused.text
        assert re.findall(r'name="(\w+)"[^>]* autofocus', refused.text) == [name]
    assert not draft.jobs.filter(kind="split").exists()


@pytest.mark.parametrize(
    ("content", "label"),
    [
        ("1,2,3\n1,3,4\n", "Columns"),
        ("a,b,c\nx,1,4\n", "Columns"),
        ("user,item,rating\n1,1,4\n1,2,good\n", "Skip bad rows"),
        ("user,item,rating,time\n1,1,4,01/02/2024\n1,2,3,03/04/2024\n", "Date order"),
    ],
)
def test_what_is_said_of_a_ratings_file_names_the_field_that_settles_it(site, content, label):
    assert f"“{label}”" in prose(site.get(address("ratings", bring(site, content))))


def test_a_correction_that_cannot_be_used_names_its_field(site):
    assert "“File or sheet” names a file" in prose(correct(site, bring(site, "1,2,3\n"), member="Sheet 2"))


def test_a_split_that_fails_names_the_fields_that_would_mend_it(site):
    split(site, draft := bring(site), diversity="genres")
    assert "“Item metadata”" in prose(site.get(address("report", draft)))
    again = site.get(address("split", draft))
    assert "“Item metadata”" in prose(again) and 'id="advanced" class="card" open' in again.text


def test_the_report_names_fields_before_and_after_opening_though_its_file_keeps_the_flags(site, organiser):
    # The second half of the ratings is all by new users.
    rows = (f"{n // 10},{n * 7 % 40},{n % 5 + 1},{10**9 + n * 86_400}\n" for n in range(600))
    draft = bring(site, "user,item,rating,time\n" + "".join(rows))
    split(site, draft, "?changed=protocol&protocol=temporal", cuts="0.5, 0.7")
    published = cast.fresh(draft).split.report["warnings"]
    assert "--warm" in " ".join(published)
    assert prose(site.get(address("report", draft))).count("“Warm rows only”") == 1
    lifecycle.open_competition(cast.fresh(draft), organiser)
    assert prose(site.get(address("report", draft))).count("“Warm rows only”") == 1


def test_an_entrant_is_offered_no_setting(contest):
    ann = cast.browser(cast.join(contest, "ann"))
    good = cast.predictions(contest)
    texts = ("a;b\n1;2\n", good.replace(",", ";").replace(".", ","), good + "1,2,many\n", "é".join(good))
    receipts = [upload(ann, text).url for text in texts]
    cast.work()
    for page in (*receipts, "/c/prize/submissions/", "/c/prize/data/", "/c/prize/submit/"):
        assert "“Decimal mark”" not in prose(ann.get(page))
