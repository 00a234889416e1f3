"""Set-up, a merge and the reveal, by people who click twice, go back and reload."""

import re

import pytest
from playwright.sync_api import expect

from scoring.synthetic import write_ratings
from tests.browser.journey import PASSWORD, QUICK_PASSWORDS, SMALL, Organiser, Participant
from tests.live import Server

pytestmark = [pytest.mark.browser, pytest.mark.live]


def twice(person, button):
    person.page.get_by_role("button", name=button, exact=True).dblclick()


def set_up(olga, folder):
    page = olga.page
    write_ratings(folder / "ratings.csv", users=100, items=150, rows=3000, seed=1)
    _, *rows = (folder / "ratings.csv").read_text().splitlines()
    (folder / "swapped.csv").write_text("\n".join(["item,user,rating,time", *rows]))
    (folder / "titles.csv").write_text(f"item,title\n{rows[0].split(',')[1]},A film\n")
    olga.upload("Course", folder / "swapped.csv")
    olga.sees("This is what was read")
    page.get_by_label("item", exact=True).select_option(label="User")
    page.get_by_label("user", exact=True).select_option(label="Item")
    page.get_by_label("Item metadata").set_input_files(folder / "titles.csv")
    olga.sees("titles.csv was added")
    expect(page.locator(".stats")).to_contain_text("Users100")
    twice(olga, "Continue")
    page.get_by_label("Task").select_option("topn")
    expect(page.get_by_label("Headline metric")).to_have_value("ndcg")
    page.reload()
    expect(page.get_by_label("Task")).to_have_value("topn")
    twice(olga, "Split")
    expect(page.locator("#step:not([hx-get])")).to_contain_text("Split report")
    olga.follow("Continue")
    olga.sees("Who can enter: Only people with the invitation link")
    page.get_by_label("Rules", exact=True).fill("Use no outside data.")
    with page.expect_event("dialog") as leaving:
        page.once("dialog", lambda dialog: dialog.dismiss())
        page.get_by_role("link", name="Report", exact=True).click(no_wait_after=True)
    assert leaving.value.type == "beforeunload"
    page.get_by_label("Anyone can join").check()
    olga.sees("Who can enter: Anyone can join")
    page.get_by_label("Submissions a day").fill("2")
    twice(olga, "Save and open")
    olga.sees("The competition is open")
    return page.locator("#invitation code").inner_text()


def merge(ann, bob):
    for person, change in ((ann, 0), (bob, 1)):
        sample = person.download("sample_submission.csv")
        person.submit(sample.iloc[change:].to_csv(index=False))
        expect(person.page.locator("#outcome")).to_contain_text("Quiz nDCG@10")
    ann.follow("Team")
    ann.page.get_by_label("Username").fill("bob")
    twice(ann, "Invite")
    ann.sees("bob is invited")
    bob.page.goto("/c/course/team/")
    bob.sees("0 of 2 left today")
    stale = bob.page.context.new_page()
    stale.goto("/c/course/team/")
    twice(bob, "Accept")
    bob.sees("You are now part of ann")
    stale.get_by_role("button", name="Accept").click()
    expect(stale.locator("main")).to_contain_text("That invitation is no longer open")
    bob.page.allowed_errors.append("status of 429")
    bob.submit("one too many")
    expect(bob.page.locator(".upload-error")).to_contain_text(re.compile(r"resets at .* 09:00 (GMT\+9|JST)"))


def make_a_token(person):
    person.page.goto("/accounts/tokens/")
    twice(person, "Make a token")
    person.sees("Your new token")
    person.page.reload()
    person.sees("nothing was done a second time")
    expect(person.page.locator("tbody tr")).to_have_count(1)


def reveal(olga):
    page = olga.page
    olga.follow("People")
    page.get_by_label("Username").fill("bob")
    twice(olga, "Add")
    olga.sees("the team ann (ann, bob) loses its rank")
    olga.follow("Cancel")
    olga.follow("Announcements")
    page.get_by_label("Announcement", exact=True).fill("One week left")
    page.context.clear_cookies(name="sessionid")
    olga.press("Announce")
    olga.sees("nothing was changed")
    page.fill("[name=login]", "olga")
    page.fill("[name=password]", PASSWORD)
    page.press("[name=password]", "Enter")
    expect(page.get_by_label("Announcement", exact=True)).to_have_value("One week left")
    twice(olga, "Announce")
    olga.sees("The announcement is on the overview")
    expect(page.locator("article")).to_have_count(1)
    olga.follow("Dashboard")
    close = page.get_by_role("button", name="Close now")
    close.focus()
    page.evaluate("document.getElementById('dashboard').dataset.old = 'yes'")
    expect(page.locator("#dashboard[data-old]")).to_have_count(0)
    expect(close).to_be_focused()
    page.once("dialog", lambda dialog: dialog.accept())
    close.press("Enter")
    olga.follow("Reveal…")
    twice(olga, "Reveal for good")
    olga.sees("The winner is ann")
    expect(page.locator("#state")).to_contain_text("Revealed")
    page.go_back()
    page.reload()
    olga.sees("The winner is ann")


def test_double_clicks_back_and_reloads_do_no_harm(new_page, accessible, tmp_path):
    with Server(tmp_path, env=QUICK_PASSWORDS).start() as server:
        olga = Organiser(new_page(server.url, timezone_id="UTC", **SMALL))
        olga.page.goto(re.search(r"http://\S+/setup/\S+", server.greeting)[0])
        olga.choose_password("olga")
        olga.sees("You are the administrator")
        link = set_up(olga, tmp_path)
        ann = Participant(new_page(server.url, **SMALL))
        bob = Participant(new_page(server.url, timezone_id="Asia/Tokyo", **SMALL))
        ann.join(link, "ann")
        bob.join(link, "bob")
        merge(ann, bob)
        accessible(bob.page)
        make_a_token(ann)
        reveal(olga)
