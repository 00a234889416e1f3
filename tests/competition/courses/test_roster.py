"""Who gets in by a roster or a domain, under which name, and in which team."""

import pytest
from allauth.account.models import EmailAddress, EmailConfirmationHMAC
from django.core.management import CommandError, call_command

from competition.models import RosterRow, User
from competition.services.entrants import grading, roster_claims, teams
from competition.services.guards.errors import Forbidden, Refusal, WrongState
from competition.services.setup import deletion, rules
from tests import cast, course
from tests.competition.web.organiser.paper import address, fields, words
from tests.competition.web.organiser.steps import file
from tests.mailing import inbox, link_in, with_mail  # noqa: F401

NEW_ACCOUNT = {"username": "annie", "password1": cast.PASSWORD, "password2": cast.PASSWORD}


def link(contest, name="ann"):
    return roster_claims.link_of(contest.roster.get(email=f"{name}@example.edu"), "")


def with_address(name, email, *, verified):
    user = cast.user(name, email=email)
    EmailAddress.objects.create(user=user, email=email, verified=verified)
    return user


def in_teams(**team_of):
    return "email,team\n" + "".join(f"{name}@example.edu,{team}\n" for name, team in team_of.items())


def members(contest):
    return {
        team.name: " ".join(sorted(member.user.username for member in team.memberships.all()))
        for team in contest.teams.filter(model="")
    }


def test_a_username_ties_at_the_import_and_an_address_only_once_it_is_proven(contest):
    named = cast.user("Bob")
    course.load_roster(contest, "email,username\nann@example.edu,ann\nbob@example.edu,bob\ncy@example.edu,\n")
    for outsider in (cast.user("ann"), with_address("claimer", "cy@example.edu", verified=False)):
        with pytest.raises(Forbidden, match="Entry is by roster"):
            cast.join(contest, outsider)
    cast.join(contest, named)
    cast.join(contest, with_address("cy", "cy@example.edu", verified=True))
    assert course.grades(contest, "email", "standing") == {
        "Bob": "bob@example.edu,no entry",
        "cy": "cy@example.edu,no entry",
        "": "ann@example.edu,absent",
    }


def test_confirming_an_address_ties_someone_who_joined_before_the_roster(contest):
    ann = cast.join(contest, with_address("ann", "ann@example.edu", verified=False))
    assert "no row is tied to them: ann" in course.load_roster(contest).effects[-1]
    cast.browser(ann).post(
        f"/accounts/confirm-email/{EmailConfirmationHMAC(ann.emailaddress_set.get()).key}/"
    )
    assert course.grades(contest, "student_id")["ann"] == "007"


def test_a_personal_link_makes_one_account_and_confirms_no_address(contest):
    course.load_roster(contest)
    assert "A link for Ann Åberg" in words(cast.browser().get(link(contest)))
    assert "You have joined" in words(cast.browser().post(link(contest), NEW_ACCOUNT, follow=True))
    assert (
        cast.browser()
        .post(link(contest), NEW_ACCOUNT | {"username": "thief"})
        .url.startswith("/accounts/login/")
    )
    assert cast.browser(cast.user("other")).post(link(contest)).status_code == 403
    assert list(contest.memberships.values_list("user__username", flat=True)) == ["annie"]
    assert not User.objects.filter(username="thief").exists() and not EmailAddress.objects.exists()


def test_a_link_is_not_used_up_by_an_organiser_or_by_another_student(contest):
    course.load_roster(contest)
    for person in (cast.user("root", is_superuser=True), course.enrol(contest, "bob")):
        assert cast.browser(person).post(link(contest)).status_code == 403
    assert contest.roster.get(student_id="007").user is None


@pytest.mark.parametrize("end", ["renewal", "deletion"])
def test_a_used_link_stays_dead_when_its_row_is_free_again(contest, end):
    course.load_roster(contest)
    old, ann = link(contest), course.enrol(contest, "ann")
    if end == "renewal":
        roster_claims.renew_link(contest.roster.get(user=ann), "olga")
    else:
        deletion.delete_account(ann)
    assert [cast.browser().get(each).status_code for each in (old, link(contest))] == [404, 200]


def test_the_name_and_id_on_the_sheet_are_the_rosters_whatever_the_account_says(contest):
    course.load_roster(contest)
    page = cast.browser(course.enrol(contest, "ann"))
    assert "you are Ann Åberg, 007" in words(
        page.post("/accounts/", {"full_name": "X", "student_id": "008"}, follow=True)
    )
    assert course.grades(contest, "name", "student_id")["ann"] == "Ann Åberg,007"


def test_importing_again_keeps_ties_and_links_and_says_what_changes(contest):
    course.load_roster(contest)
    ann, bobs, cys = course.enrol(contest, "ann"), link(contest, "bob"), link(contest, "cy")
    text = course.ROSTER.replace("ANN@", "a.aberg@").replace("cy@", "c@").replace("010;dee", "011;eve")
    before = list(RosterRow.objects.values())
    previewed = course.load_roster(contest, text, preview=True)
    assert list(RosterRow.objects.values()) == before
    assert course.load_roster(contest, text) == previewed
    assert str(previewed) == "4 on the roster: 1 added, 2 changed, 1 removed."
    assert contest.roster.get(email="a.aberg@example.edu").user == ann
    assert (link(contest, "bob") == bobs, link(contest, "c") == cys) == (True, False)
    assert "example.edu" not in repr(list(contest.events.values()))


def test_the_page_previews_refuses_a_stale_preview_and_changes_nothing_for_a_bad_file(contest):
    site, page = cast.browser(cast.user("root", is_superuser=True)), address("roster", contest)
    bad = site.post(page, {"file": file(course.ROSTER.replace("cy@", "cy"))})
    assert "Line 5: 'cyexample.edu' is not an e-mail address" in words(bad)
    form = fields(site.post(page, {"file": file(course.ROSTER)}), "students")
    assert (cast.fresh(contest).entry, RosterRow.objects.count()) == ("public", 0)
    course.load_roster(contest, "email\nzed@example.edu\n")
    again = site.post(address("apply_roster", contest), form)
    assert "Removed: 1 zed@example.edu" in words(again)
    site.post(address("apply_roster", contest), fields(again, "students"))
    course.enrol(contest, "ann")
    absent = words(site.get(page + "?absent"))
    assert ("Not joined: 3" in absent, "Cy Cole" in absent, "Ann Åberg" in absent) == (True, True, False)


@pytest.mark.usefixtures("with_mail")
def test_links_are_mailed_to_those_who_have_not_joined(contest):
    course.load_roster(contest)
    course.enrol(contest, "ann")
    assert roster_claims.mail_links(contest, "olga") == 3
    assert [link_in(message) for message in inbox("bob@example.edu")] == [link(contest, "bob")]
    assert inbox("ann@example.edu") == []


def test_a_column_sets_the_teams_and_students_cannot_change_them(contest):
    course.load_roster(contest, in_teams(ann="Red", bob="Red", cy=""))
    ann, _, cy = (course.enrol(contest, name) for name in ("ann", "bob", "cy"))
    assert members(contest) == {"Red": "ann bob", "cy": "cy"}
    for act in (lambda: teams.leave(contest, ann), lambda: teams.invite(contest, cy, "ann")):
        with pytest.raises(WrongState, match="The roster sets"):
            act()


def test_a_later_column_merges_whole_teams_with_their_entries_and_moves_others_alone(contest):
    course.load_roster(contest)
    ann, bob, cy, dee = (course.enrol(contest, name) for name in ("ann", "bob", "cy", "dee"))
    for person, error in ((ann, 0.1), (bob, 0.2), (dee, 0.4)):
        course.submit(contest, person, error, error)
    cast.merge(contest, bob, cy)
    course.load_roster(contest, in_teams(ann="Red", bob="Red", cy="Blue", dee="Blue"))
    assert members(contest) == {"Red": "ann bob", "Blue": "cy dee"}
    assert course.grades(contest, "submissions", "quiz_score") == {
        **dict.fromkeys(("ann", "bob"), "2,0.1000"),
        **dict.fromkeys(("cy", "dee"), "1,0.4000"),
    }


def test_a_team_over_the_limit_names_its_line(contest):
    with pytest.raises(Refusal, match="Line 6: the team A has more members than the limit of 4"):
        course.load_roster(contest, in_teams(**dict.fromkeys("abcde", "A")))


@pytest.mark.usefixtures("with_mail")
def test_entry_by_domain_needs_a_proven_address_in_it(contest):
    rules.change(contest, "olga", entry="domain", mail_domains="@Example.edu; other.org")
    admitted = []
    addresses = ("a@example.edu", "b@cs.example.edu", "c@notexample.edu", "d@example.edu.org", "e@other.org")
    for email in addresses:
        answer = cast.api(with_address(email[0], email, verified=email[0] != "e")).post(
            "/api/v1/competitions/course/join"
        )
        admitted.append(answer.status_code)
    assert admitted == [200, 200, 403, 403, 403]


def test_entry_by_domain_is_refused_where_no_address_can_be_proven(contest):
    with pytest.raises(Refusal, match="no mail and no single sign-on"):
        rules.change(contest, "olga", entry="domain", mail_domains="example.edu")


def test_required_details_are_asked_at_joining_and_stay_unique(contest):
    rules.change(contest, "olga", requires_details=True)
    ann, bob = (cast.browser(cast.user(name)) for name in ("ann", "bob"))
    assert "needs your full name" in words(ann.post("/c/course/join/"))
    assert "student_id" in fields(ann.get("/c/course/"), "full_name")
    ann.post("/c/course/join/", {"full_name": "Ann", "student_id": "s1"})
    assert "has that student id" in words(
        bob.post("/c/course/join/", {"full_name": "Bob", "student_id": "S1"})
    )
    bob.post("/c/course/join/", {"full_name": "Bob", "student_id": "s2"})
    for student_id, refusal in (("s1", "has that student id"), ("", "needs your full name")):
        assert refusal in words(bob.post("/accounts/", {"full_name": "Bob", "student_id": student_id}))
    assert course.grades(contest, "student_id") == {"ann": "s1", "bob": "s2"}


def test_the_stored_sheet_takes_a_corrected_roster_only_when_asked(contest):
    course.load_roster(contest)
    course.enrol(contest, "ann")
    cast.close_and_reveal(contest)
    course.load_roster(
        contest, course.ROSTER.replace("007", "070").replace("Cole", "Kohl") + "E;E;1;e@example.edu"
    )
    assert [row[2] for row in course.cells(grading.results_csv(cast.fresh(contest)))[1:]] == [
        "007",
        "008",
        "009",
        "010",
    ]
    grading.update_details(contest, "olga")
    rows = course.cells(grading.results_csv(cast.fresh(contest)))[1:]
    assert ([row[2] for row in rows], rows[2][1]) == (["070", "008", "009", "010", "1"], "Cy Kohl")


@pytest.mark.parametrize("rest", [{}, {"ann": ""}, {"ann": "Blue"}])
def test_a_team_stays_with_the_student_whose_row_is_unchanged(contest, rest):
    course.load_roster(contest, in_teams(ann="Red", bob="Red"))
    course.enrol(contest, "ann")
    course.submit(contest, course.enrol(contest, "bob"), 0.2, 0.2)
    course.load_roster(contest, in_teams(bob="Red", **rest))
    assert course.grades(contest, "team", "quiz_score")["bob"] == "Red,0.2000"


def test_a_student_who_was_dropped_by_mistake_has_one_row_again(contest):
    course.load_roster(contest)
    course.enrol(contest, "ann")
    course.load_roster(contest, "email\nbob@example.edu\n")
    course.load_roster(contest)
    assert [row[0] for row in course.cells(grading.results_csv(contest)) if row[2] == "007"] == ["ann"]


def test_a_new_link_takes_the_students_details_from_whoever_used_the_old_one(contest):
    course.load_roster(contest)
    cast.browser().post(link(contest), NEW_ACCOUNT)
    details = User.objects.values_list("full_name", "student_id", "email")
    assert details.get() == ("Ann Åberg", "007", "ann@example.edu")
    roster_claims.renew_link(contest.roster.get(student_id="007"), "olga")
    assert details.get() == ("", "", "")


def test_a_swap_leaves_each_teams_work_with_its_name_and_after_the_close_moves_nobody(contest):
    course.load_roster(contest, in_teams(ann="Red", bob="Red", cy="Blue", dee="Blue"))
    _, bob, cy, _ = (course.enrol(contest, name) for name in ("ann", "bob", "cy", "dee"))
    course.submit(contest, bob, 0.4, 0.4)
    course.submit(contest, cy, 0.5, 0.5)
    course.load_roster(contest, in_teams(ann="Red", bob="Blue", cy="Red", dee="Blue"))
    swapped = {"ann": "Red,0.4000", "bob": "Blue,0.5000", "cy": "Red,0.4000", "dee": "Blue,0.5000"}
    assert course.grades(contest, "team", "quiz_score") == swapped
    cast.close(contest)
    changes = course.load_roster(contest, in_teams(ann="Blue", bob="Blue", cy="Red", dee="Blue"))
    assert changes.effects == ["The competition has closed, so the teams stay as they are."]
    assert course.grades(contest, "team", "quiz_score") == swapped


def test_links_that_cannot_be_written_leave_the_roster_as_it_was(contest, tmp_path):
    (tmp_path / "roster.csv").write_text(course.ROSTER)
    with pytest.raises(CommandError, match="Cannot write"):
        call_command("import_roster", "course", tmp_path / "roster.csv", links=tmp_path / "no" / "links.csv")
    assert not contest.roster.exists()
