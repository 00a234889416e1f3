import pytest

from competition.models import Competition, Job
from competition.services.setup import drafts
from tests import cast
from tests.competition.web.organiser.paper import address, fields, words
from tests.competition.web.organiser.steps import bring, columns, correct, file, split


def test_the_defaults_lead_from_a_file_to_the_invitation_link(site):
    draft = bring(site, time_zone="Asia/Tokyo")
    assert "Rows3,600" in words(site.get(address("ratings", draft)))
    assert split(site, draft).url == address("report", draft)
    cast.work()
    report = words(site.get(address("report", draft)))
    for heading in ("The four sets", "Rating distribution", "The long tail", "Smallest difference"):
        assert heading in report
    assert f"{cast.fresh(draft).split.resolution:.4f} RMSE" in report
    page = address("settings", draft)
    last = site.post(page, fields(site.get(page), "title") | {"open": ""}, follow=True)
    opened = cast.fresh(draft)
    assert f"http://testserver/join/{opened.invite_code}/" in words(last)
    assert (opened.slug, opened.state, opened.time_zone) == ("film-night", "open", "Asia/Tokyo")


def test_a_second_competition_of_one_title_gets_its_own_address(site):
    assert [bring(site, "1,2,3\n").slug for _ in range(2)] == ["film-night", "film-night-2"]


def test_a_zone_that_the_server_does_not_know_is_ignored(site):
    assert bring(site, "1,2,3\n", time_zone="Etc/Unknown").time_zone == "UTC"


def test_a_taken_short_name_is_refused(site):
    bring(site, "1,2,3\n")
    answer = site.post("/new/", {"title": "Again", "slug": "film-night", "file": file("1,2,3\n")})
    assert "already a competition named film-night" in words(answer)


def test_only_those_named_may_upload(db):
    answer = cast.browser(cast.user("ann")).post("/new/", {"title": "Mine", "file": file("1,2,3\n")})
    assert (answer.status_code, Competition.objects.count()) == (403, 0)


def test_a_bad_row_is_named_by_its_line_and_can_be_skipped(site):
    draft = bring(site, "user,item,rating\n1,1,4\n1,2,<b>good\n2,1,3\n2,2,5\n")
    page = site.get(address("ratings", draft))
    assert "Line 3" in words(page)
    assert "<b>good" not in page.text
    assert "Skipped 1 bad row" in words(correct(site, draft, skip_bad_rows="on"))


def test_columns_that_cannot_be_guessed_can_be_named(site):
    draft = bring(site, "a,b,c\nx,1,4\nx,2,3\nx,3,3\ny,1,5\n")
    assert "“Columns”" in words(site.get(address("ratings", draft)))
    page = words(correct(site, draft, column_0="item", column_1="user", column_2="rating"))
    assert "Users3 Items2 Ratings3 to 5" in page


def test_a_very_wide_file_can_still_be_corrected(site):
    rest = ",".join(f"c{index}" for index in range(1100))
    draft = bring(site, f"a,b,{rest}\n1,2{',70' * 1100}\n1,3{',70' * 1100}\n")
    assert "Users1 Items2" in words(correct(site, draft, column_0="user", column_1="item"))


def test_the_prizes_block_format_can_be_corrected(site):
    draft = bring(site, "1:\n10,3,2005-09-06\n11,5,2005-05-13\n12,4,2005-10-19\n2:\n10,4,2005-12-26\n")
    assert "Rows4Without times Users3 Items2 Ratings3 to 5" in words(correct(site, draft, column_3="_"))


def test_two_columns_cannot_have_one_role(site):
    assert "Only one column can be the user" in words(correct(site, bring(site, "1,2,3\n"), column_1="user"))


def test_continuing_without_a_correction_keeps_the_split(site):
    draft = bring(site)
    split(site, draft)
    folder = cast.fresh(draft).split.folder
    correct(site, draft, onward="")
    assert cast.fresh(draft).split.folder == folder


@pytest.mark.parametrize(
    ("preset", "expected"),
    [
        ("classroom", {"task": "rating", "leaderboard": "ladder", "entry": "link", "daily_limit": 5}),
        (
            "netflix",
            {"daily_limit": 1, "target_improvement": 0.1, "last_call_days": 30, "winner_needs_target": True},
        ),
        ("ncf", {"task": "sampled", "metric": "ndcg@10", "extra_metrics": ["hr@10"]}),
        ("topn", {"task": "topn", "metric": "ndcg@10", "leaderboard": "plain"}),
    ],
)
def test_a_preset_sets_the_plan_and_the_rules(site, preset, expected):
    draft = bring(site)
    split(site, draft, f"?preset={preset}")
    draft = cast.fresh(draft)
    assert {name: getattr(draft, name) for name in expected} == expected
    assert ("time" in cast.rows(draft, "public/training.csv")[0]) == (preset != "classroom")
    assert "Split report" in words(site.get(address("report", draft)))


def test_the_caveats_are_told_before_the_split(site):
    page = address("split", bring(site))
    assert "not anonymisation" in words(site.get(page))
    assert "order models differently" not in words(site.get(page))
    assert "order models differently" in words(site.get(page + "?preset=ncf"))


def test_a_file_without_times_or_ratings_is_offered_what_it_can_make(site):
    draft = bring(site, columns(0, 1))
    assert "Needs a column of ratings" in words(site.get(address("split", draft)))
    split(site, draft)
    manifest = cast.fresh(draft).split.manifest
    assert (manifest["task"], manifest["protocol"]) == ("topn", "random")


def test_changing_the_task_keeps_what_still_fits(site):
    page = address("split", bring(site))
    typed = fields(site.get(page), "task") | {"task": "sampled", "keep_ids": "on", "changed": "task"}
    shown = fields(site.get(page, typed), "task")
    assert [shown[name] for name in ("protocol", "metric", "negatives", "keep_ids")] == [
        ["leave-one-out"],
        ["ndcg"],
        ["99"],
        ["on"],
    ]
    assert "last" not in shown


def test_splitting_again_starts_from_the_last_plan_and_keeps_the_rules(site):
    draft = bring(site)
    advanced = {"last": "4", "scale": "0, 5", "also": "parquet", "cutoff": "2", "extra_metrics": "ndcg"}
    split(site, draft, "?preset=netflix", **advanced)
    Competition.objects.update(daily_limit=7)
    first = cast.fresh(draft)
    plan, folder = drafts.plan_of(first), first.split.folder
    split(site, draft)
    second = cast.fresh(draft)
    assert second.split.folder != folder
    assert (second.daily_limit, second.extra_metrics, second.split.manifest["scale"]) == (
        7,
        ["ndcg@2"],
        [0, 5],
    )
    assert drafts.plan_of(second) == plan


def test_a_split_that_is_refused_says_why(site):
    draft = bring(site)
    split(site, draft, metric="hr", cutoff="10", leaderboard="plain")
    assert "No prediction could change hr@10" in words(site.get(address("report", draft)))


def test_a_running_split_shows_its_stage_and_share(site):
    draft = bring(site)
    page = address("split", draft)
    site.post(page, fields(site.get(page), "task"))
    Job.objects.filter(kind="split").update(status="running", stage="Drawing the hold-out", share=0.4)
    assert "Drawing the hold-out…40%" in words(site.get(address("report", draft)))


def test_item_metadata_is_published_until_it_is_removed(site):
    draft = bring(site)
    items = sorted(set(columns(1).split()[1:]))
    titles = "item,title\n" + "".join(f"{item},Film {item}\n" for item in items)
    site.post(address("replace_file", draft, "items"), {"file": file(titles)})
    split(site, draft)
    assert cast.rows(cast.fresh(draft), "public/items.csv")[0]["title"].startswith("Film ")
    site.post(address("remove_file", draft, "items"))
    split(site, draft)
    assert "public/items.csv" not in cast.fresh(draft).split.checksums


def test_a_draft_cannot_open_before_it_is_split(site):
    page = address("settings", draft := bring(site))
    assert "not been split yet" in words(site.post(page, fields(site.get(page), "title") | {"open": ""}))
    assert cast.fresh(draft).is_draft


def test_the_set_up_is_over_once_the_competition_opens(site, contest):
    for route in ("ratings", "split"):
        assert site.get(address(route, contest)).url == address("dashboard", contest)
        assert site.post(address(route, contest)).status_code == 409


def settings_of(site, draft, **changes):
    page = address("settings", draft)
    return site.post(page, fields(site.get(page), "title") | changes, follow=True)


def test_classroom_with_another_task_is_still_by_link_and_the_last_step_says_so(site):
    page = address("split", draft := bring(site))
    typed = fields(site.get(page + "?preset=classroom"), "task") | {"task": "sampled", "changed": "task"}
    site.post(page, fields(site.get(page, typed), "task"))
    cast.work()
    assert (cast.fresh(draft).task, cast.fresh(draft).entry) == ("sampled", "link")
    last_step = words(site.get(address("settings", draft))).partition("Ready to open?")[2]
    assert "Who can enter: Only people with the invitation link" in last_step


def choose_preset(site, draft, preset):
    """Send the form, and leave the split itself in the queue."""
    page = address("split", draft)
    return site.post(page, fields(site.get(f"{page}?preset={preset}"), "task"), follow=True)


@pytest.mark.parametrize("preset", ["classroom", "netflix", "topn"])
def test_a_preset_keeps_the_rules_that_were_typed(site, preset):
    draft = bring(site)
    settings_of(site, draft, entry="approval", daily_limit="3", target_improvement="4")
    assert "Your own settings are kept" in words(choose_preset(site, draft, preset))
    kept = cast.fresh(draft)
    assert (kept.entry, kept.daily_limit, kept.target_improvement, kept.last_call_days) == (
        "approval",
        3,
        0.04,
        30 if preset == "netflix" else None,
    )


def test_a_second_preset_replaces_the_firsts_rules_but_lets_no_stranger_in(site):
    draft = bring(site)
    for preset in ("classroom", "netflix", "topn"):
        choose_preset(site, draft, preset)
    last = cast.fresh(draft)
    assert (last.entry, last.daily_limit, last.target_improvement) == ("link", 5, None)


SMALL = "user,item,rating\nx,1,4\nx,2,3\nx,3,3\ny,1,5\n"


def add_items(site, draft, **corrections):
    typed = fields(site.get(address("ratings", draft)), "decimal") | corrections
    answer = site.post(address("replace_file", draft, "items"), typed | {"file": file("item,title\nx,X\n")})
    cast.work()
    return answer


def test_corrections_that_come_with_a_file_are_kept(site):
    draft = bring(site, SMALL)
    add_items(site, draft, column_0="item", column_1="user")
    assert "Users3 Items2" in words(site.get(address("ratings", draft)))


def test_a_file_that_comes_with_half_a_correction_is_refused(site):
    draft = bring(site, SMALL)
    assert "Only one column can be the item" in words(add_items(site, draft, column_0="item"))
    assert cast.fresh(draft).draft.items == ""


def test_an_older_page_that_was_not_touched_undoes_no_correction(site):
    draft = bring(site, SMALL)
    older = fields(site.get(address("ratings", draft)), "decimal")
    correct(site, draft, column_0="item", column_1="user")
    site.post(address("ratings", draft), older | {"onward": ""})
    assert drafts.plan_of(cast.fresh(draft)).read.columns == "item,user,rating"


def test_adding_a_file_says_before_and_after_that_the_split_goes(site):
    choose_preset(site, draft := bring(site), "classroom")
    assert "deletes the present split" in words(site.get(address("ratings", draft)))
    add_items(site, draft)
    assert "so it is deleted" in words(site.get(address("ratings", draft)))


def test_classroom_publishes_no_times_even_if_their_column_is_marked_later(site):
    draft = bring(site)
    correct(site, draft, column_3="_")
    choose_preset(site, draft, "classroom")
    correct(site, draft, column_3="time")
    split(site, draft)
    assert list(cast.rows(cast.fresh(draft), "public/training.csv")[0]) == ["user", "item", "rating"]


@pytest.mark.services
def test_a_file_with_a_nul_in_a_cell_is_previewed(site):
    rows = [f'{{"user": "a", "item": "{n}", "rating": 4, "note": "x\\u0000y"}}\n' for n in range(3)]
    draft = bring(site, "".join(rows))
    assert Job.objects.get().status == "done"
    assert "x\\0y" in words(site.get(address("ratings", draft)))


def test_a_presets_target_stays_for_a_last_call_that_was_typed(site):
    choose_preset(site, draft := bring(site), "netflix")
    settings_of(site, draft, last_call_days="10")
    choose_preset(site, draft, "classroom")
    assert (cast.fresh(draft).target_improvement, cast.fresh(draft).last_call_days) == (0.1, 10)


def test_a_page_that_showed_another_split_does_not_open(site):
    split(site, draft := bring(site), "?preset=netflix")
    page = address("settings", draft)
    stale = fields(site.get(page), "title") | {"rules": "Typed", "open": ""}
    split(site, draft, "?preset=classroom")
    refused = site.post(page, stale)
    assert cast.fresh(draft).is_draft
    assert "Who can enter: Only people with the invitation link" in words(refused)
    site.post(page, fields(refused, "title") | {"open": ""})
    opened = cast.fresh(draft)
    assert (opened.state, opened.rules, opened.entry, opened.daily_limit) == ("open", "Typed", "link", 5)
