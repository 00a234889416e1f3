"""Setting up an organiser's own split on the pages, and further public files."""

import pytest

from competition import storage
from competition.models import Competition, Draft, Job
from competition.services.setup import lifecycle
from tests import brought, cast
from tests.competition.web.organiser.paper import address, confirm, fields, words
from tests.competition.web.organiser.steps import bring, correct, file, split

LEAKY = "user,rating\n" + "".join(f"{user},{user % 5 + 1}\n" for user in range(40))


def bring_answers(site, text):
    site.post("/new/import/", {"title": "Own", "file": file(text, "solution.csv")})
    cast.work()
    return Competition.objects.get()


def choose(site, draft, query="", **changes):
    page = address("columns", draft)
    answer = site.post(page, fields(site.get(page + query), "task") | changes)
    cast.work()
    return answer if answer.status_code == 200 else site.get(answer.url)


def add(site, contest, name, text="Notes"):
    return site.post(address("further_files", contest), {"file": file(text, name)}, follow=True)


@pytest.mark.parametrize(
    ("text", "guess"),
    [
        (brought.answers("rating"), {"task": "rating", "query": "user", "value": "rating", "usage": "Usage"}),
        (brought.answers("probability"), {"task": "probability", "value": "clicked", "metric": "logloss"}),
        (
            brought.answers("rerank").replace("user", "search"),
            {"task": "rerank", "item": "item", "value": "grade"},
        ),
        (brought.answers("topn"), {"task": "topn", "query": "user", "item": "items"}),
        ("session_id,item_id\n1,7\n2,9\n", {"task": "topn", "item": "item_id", "usage": ""}),
        ("id,click,buy\n1,0,1\n2,1,0\n", {"task": "probability", "query": "id", "value": "click,buy"}),
        ("session,type,labels\n1,cart,7 8\n2,cart,9\n", {"task": "topn", "item": "labels"}),
    ],
)
def test_the_task_and_the_columns_are_offered_ready_to_confirm(site, text, guess):
    draft = bring_answers(site, text)
    shown = fields(site.get(address("columns", draft)), "task")
    assert {name: ",".join(shown[name]) for name in guess} == guess
    assert "The leak audit found nothing" in words(choose(site, draft))


def test_a_bad_file_shows_its_line_and_keeps_what_was_typed(site):
    draft = bring_answers(site, "id,rating,Usage\n1,4,Public\n2,3,Hidden\n")
    assert "Line 3: the Usage 'Hidden' is unknown" in words(choose(site, draft, metric="mae"))
    assert fields(site.get(address("columns", draft)), "task")["metric"] == ["mae"]
    assert "Split report" in words(choose(site, draft, usage=""))


def test_a_file_without_a_header_says_so_at_once_and_can_be_replaced(site):
    draft = bring_answers(site, "1,4\n2,3\n")
    assert "Add a header" in words(site.get(address("columns", draft), follow=True))
    site.post(address("replace_file", draft, "source"), {"file": file(LEAKY)})
    cast.work()
    assert "Split report" in words(choose(site, draft))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"metric": "written"}, "Write the metric here"),
        ({"formula": "map@3"}, "choose “The one written below”"),
        ({"metric": "written", "formula": "s = 2*mapp@3"}, "Did you mean map@K"),
        ({"metric": "hr", "cutoff": ""}, "HR needs a K"),
        ({"extra_metrics": "recall@3\r\nrmse"}, "mse does not fit the topn task"),
        ({"quiz_share": "2"}, "“Share of quiz” must be a number between 0 and 1"),
    ],
)
def test_a_metric_or_a_setting_that_cannot_work_is_refused_on_the_form(site, changes, message):
    draft = bring_answers(site, brought.answers("topn"))
    assert message in words(choose(site, draft, **changes))
    assert not draft.jobs.filter(kind=Job.Kind.SPLIT).exists()


def test_the_audit_is_shown_to_organisers_until_the_opening_and_then_to_nobody(site, organiser):
    draft = bring_answers(site, LEAKY)
    add(site, draft, "extra.csv", LEAKY)
    finding = "extra.csv holds 40 of the 40 hidden answers"
    assert finding in words(choose(site, draft))
    assert "The audit found 2 possible leaks" in words(site.get(address("settings", draft)))
    contest = lifecycle.open_competition(draft, organiser)
    assert finding not in words(site.get(address("report", contest)))
    assert finding in cast.split_file(contest, "secret/audit.json").read_text()
    assert (Draft.objects.exists(), site.get("/c/own/data/audit.json").status_code) == (False, 404)


def test_a_drafts_file_goes_under_the_commitment_and_a_change_drops_the_split(site, organiser):
    draft = bring_answers(site, LEAKY)
    choose(site, draft)
    assert "so it is deleted" in words(add(site, draft, "tour.ipynb", "first"))
    assert not hasattr(cast.fresh(draft), "split")
    add(site, draft, "tour.ipynb", "second")
    choose(site, draft)
    contest = lifecycle.open_competition(draft, organiser)
    assert cast.split_file(contest, "public/tour.ipynb").read_text() == "second"
    assert "public/tour.ipynb" in contest.split.checksums
    assert not contest.further_files.exists()


@pytest.mark.django_db(transaction=True)
def test_a_file_added_after_the_opening_is_logged_marked_and_served_apart(site, contest):
    player = cast.join(contest, "player")
    api, route = cast.api(player), "/api/v1/competitions/prize"
    before = api.get(f"{route}/files").json(), contest.commitment
    add(site, contest, "hints.html", "<script>1</script>")
    assert (api.get(f"{route}/files").json(), cast.fresh(contest).commitment) == before
    assert api.get(f"{route}/files/hints.html").status_code == 404
    (listed,) = api.get(f"{route}/added-files").json()
    assert listed["sha256"] in api.get(f"{route}/events").json()[0]["detail"]
    answer = api.get(f"{route}/added-files/hints.html")
    assert (answer.getvalue(), answer["Content-Disposition"][:10]) == (b"<script>1</script>", "attachment")
    assert "outside the commitment" in words(cast.browser(player).get("/c/prize/data/"))
    row = contest.further_files.get()
    site.post(address("remove_further_file", contest, row.pk))
    assert (api.get(f"{route}/added-files").json(), api.get(f"{route}/events").json()[0]["action"]) == (
        [],
        "removed a file",
    )
    assert row.file not in storage.sizes(contest.folder)


@pytest.mark.parametrize("name", ["training.csv", "probe.csv.gz", "my notes.txt"])
def test_a_name_that_cannot_be_served_is_refused(site, contest, name):
    assert repr(name) in words(add(site, contest, name))
    assert not contest.further_files.exists()


def test_a_log_is_split_on_the_pages_with_a_catalogue(site):
    draft = bring(site, brought.log())
    correct(site, draft, column_2="event")
    site.post(address("replace_file", draft, "catalogue"), {"file": file("item\n1\n2\n3\n99\n")})
    assert "The file has 'buy', 'view'" in words(site.get(address("split", draft) + "?preset=topn"))
    split(
        site, draft, "?preset=topn", keep_repeats="on", target="buy", empty="zero", keep_ids="on", cutoff="2"
    )
    contest = cast.fresh(draft)
    assert [row["item"] for row in cast.rows(contest, "public/items.csv")] == ["1", "2", "3", "99"]
    assert "Only those with the event buy" in words(site.get(f"/c/{contest.slug}/data/"))


def test_lists_are_read_on_the_pages(site):
    draft = bring(site, "".join(f"{user} {' '.join(map(str, range(user + 3)))}\n" for user in range(9)))
    assert "“Layout: lists”" in words(site.get(address("ratings", draft)))
    assert "63In the order of time" in words(correct(site, draft, layout="lists", time_from_order="on"))


def test_another_task_of_lists_keeps_the_metrics_and_the_report_names_the_unused_grade(site):
    draft = bring_answers(site, brought.answers("rerank"))
    typed = "?task=topn&metric=map&cutoff=3&extra_metrics=mrr@5&leaderboard=plain&shown_task="
    for earlier, kept in (("rating", ["ndcg"]), ("rerank", ["map"])):
        assert fields(site.get(address("columns", draft) + typed + earlier), "task")["metric"] == kept
    assert "'grade' are not used" in words(choose(site, draft, typed + "rerank"))
    assert Competition.objects.values_list("metric", "extra_metrics").get() == ("map@3", ["mrr@5"])


def test_a_file_that_was_brought_as_ratings_can_be_read_as_answers_and_back(site):
    site.post("/new/", {"title": "Own", "file": file(LEAKY)})
    draft = Competition.objects.get()
    site.post(address("switch_kind", draft), {"kind": "import"})
    cast.work()
    assert "Split report" in words(choose(site, draft))
    question = site.post(address("switch_kind", draft), {"kind": "split"})
    assert "The split is deleted" in words(question)
    confirm(site, question)
    assert (Draft.objects.get().is_import, cast.fresh(draft).schema, draft.teams.count()) == (False, None, 0)
