"""A lecturer and three students go through a course on the pages, against real processes."""

import re
import zipfile

import pytest
from playwright.sync_api import expect

from tests import course
from tests.browser.journey import QUICK_PASSWORDS, SMALL, Organiser, Participant
from tests.live import Server

pytestmark = [pytest.mark.browser, pytest.mark.live]
# The form takes whole minutes, so the milestone is brought forward in place of waiting for one.
ITS_TIME_COMES = """
from django.utils import timezone
from competition.models import Milestone
Milestone.objects.update(at=timezone.now())
"""


def choose(person, name, text):
    person.page.set_input_files("[name=file]", {"name": name, "mimeType": "", "buffer": text.encode()})


def saved(person, link):
    with person.page.expect_download() as download:
        person.follow(link)
    return download.value.path()


def set_up(lecturer):
    """Import the answers and the roster, add the baselines and a milestone, and open. Return the links."""
    page = lecturer.page
    lecturer.follow("Continue")
    page.get_by_label("Headline metric").select_option("mae")
    lecturer.press("Import")
    lecturer.sees("Split report")
    lecturer.follow("Roster")
    choose(lecturer, "roster.csv", course.ROSTER)
    lecturer.press("Preview")
    lecturer.sees("4 on the roster: 4 added")
    lecturer.press("Import")
    lecturer.sees("Not joined: 4")
    links = course.cells(saved(lecturer, "Download the links").read_text())[1:]
    lecturer.follow("Baselines")
    for name, errors in course.BASELINES.items():
        page.get_by_label("Name").fill(name)
        choose(lecturer, "baseline.csv", course.off_by(*errors))
        lecturer.press("Add")
        lecturer.sees(f"{name} {errors[0]:.4f}")
    lecturer.follow("Milestones")
    page.get_by_label("Name").fill("mid")
    page.get_by_label("Time").fill("2099-06-01T12:00")
    lecturer.press("Add")
    lecturer.sees("mid is added")
    lecturer.follow("Rules and opening")
    page.get_by_label("Size of hand-ins").fill("1")
    lecturer.press("Save and open")
    lecturer.sees("Entry is by roster")
    return {email.partition("@")[0]: link for email, _, _, link in links}


def send(student, quiz, test):
    student.submit(course.off_by(quiz, test))
    expect(student.page.locator("#outcome")).to_contain_text(f"{quiz:.4f}")


def test_a_course_ends_in_the_grade_sheet_of_the_hand_calculation(new_page, accessible, tmp_path):
    with Server(tmp_path / "site", env=QUICK_PASSWORDS).start() as site:
        lecturer = Organiser(new_page(site.url, **SMALL), accessible)
        lecturer.page.goto(re.search(r"http://\S+/setup/\S+", site.greeting)[0])
        lecturer.choose_password("olga")
        lecturer.sees("You are the administrator")
        (answers := tmp_path / "answers.csv").write_text(course.ANSWERS)
        lecturer.upload("Course", answers, has_split=True)
        links, students = set_up(lecturer), {}
        for name in ("ann", "bob", "cy"):
            students[name] = student = Participant(new_page(site.url, **SMALL), accessible)
            student.page.goto(links[name])
            student.sees("A link for")
            student.choose_password(name)
            student.sees("You have joined")
        ann, bob, _ = students.values()
        for name, errors in course.BEFORE_THE_MILESTONE.items():
            send(students[name], *errors)
        bob.follow("Leaderboard")
        bob.sees("easy: beaten hard: not beaten")
        site.shell(ITS_TIME_COMES)

        ann.follow("Team")
        ann.page.get_by_label("Username").fill("bob")
        ann.press("Invite")
        ann.sees("bob is invited")
        bob.page.goto("/c/course/team/")
        bob.page.locator("button[value=accept]").click()
        bob.sees("You are now part of ann")
        for name, *errors in course.AFTER_THE_MERGE:
            send(students[name], *errors)
        bob.follow("Leaderboard")
        bob.follow("mid")
        bob.sees("You were in bob (bob)")
        bob.follow("Hand-ins")
        choose(bob, "report.pdf", "Our report")
        bob.press("Hand in")
        bob.sees("report.pdf is handed in")

        lecturer.close_and_reveal()
        lecturer.follow("Hand-ins")
        lecturer.sees("Teams with none: 1")
        with zipfile.ZipFile(saved(lecturer, "Download all, with the finals")) as archive:
            assert [archive.read(name) for name in archive.namelist() if "report" in name] == [b"Our report"]
        lecturer.follow("Grades")
        lecturer.sees("It was fixed at the reveal")
        shown = [row.locator("th, td").all_inner_texts() for row in lecturer.page.locator("#grades tr").all()]
        assert (
            shown == course.cells(saved(lecturer, "Download CSV").read_text()) == course.cells(course.SHEET)
        )
