"""What the participant's pages do with scripts, against real processes over plain HTTP."""

import random

import pytest
from playwright.sync_api import expect

from harness.backing import free_port
from harness.ledger import frozen
from scoring.synthetic import write_ratings
from tests.browser.journey import QUICK_PASSWORDS, Person
from tests.live import Server

pytestmark = [pytest.mark.browser, pytest.mark.live]

_random = random.Random(1)
_DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    const drop = new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true});
    document.querySelector(".dropzone").dispatchEvent(drop);
}"""


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    write_ratings(folder / "ratings.csv", users=120, items=260, rows=3600, seed=1)
    port = free_port()
    with Server(
        folder, env=QUICK_PASSWORDS | {"HOLDOUT_PUBLIC_URL": f"http://classroom.test:{port}"}
    ) as server:
        rules = ("--daily-limit", 2, "--closes", "2099-07-01T12:00Z")
        server.manage_all(("create_competition", "cup", "ratings.csv", *rules), users=["rival"])
        server.port = port
        server.start()
        yield server


@pytest.fixture
def entrant(site, new_page):
    def sign_up_and_join(name, **options):
        page = new_page(site.env["HOLDOUT_PUBLIC_URL"], **options)
        page.goto("/c/cup/")
        page.get_by_role("link", name="Sign up to join").click()
        Person(page).choose_password(name)
        page.get_by_role("button", name="Accept the rules and join").click()
        page.wait_for_url("**/data/")
        return page

    return sign_up_and_join


def predictions(client):
    sample = client.get("/api/v1/competitions/cup/files/sample_submission.csv")
    header, *rows = sample.raise_for_status().text.splitlines()
    return "\n".join([header, *(f"{row.rpartition(',')[0]},{_random.uniform(3, 4):.3f}" for row in rows)])


@pytest.fixture(scope="module")
def rival(site):
    client = site.client("rival")
    client.post("/api/v1/competitions/cup/join").raise_for_status()
    return client


def drop_and_submit(page, text):
    page.goto("/c/cup/submit/")
    page.evaluate(_DROP, ["mine.csv", text])
    expect(page.locator(".dropzone")).to_contain_text("mine.csv")
    page.get_by_role("button", name="Submit", exact=True).click()


def test_a_dropped_file_is_scored_and_each_refusal_is_explained(site, rival, entrant, accessible):
    page = entrant("ann")
    drop_and_submit(page, predictions(rival) + "\n999999,999999,3")
    expect(page.locator("#outcome")).to_contain_text("It used no quota")
    expect(page.locator("#outcome")).to_contain_text("user 999999")
    accessible(page)

    good = predictions(rival)
    # With the worker paused, only the page's own polling can bring the score.
    with frozen(site, "scores"):
        drop_and_submit(page, good)
        expect(page.locator("#outcome")).to_contain_text("Waiting for a worker")
        page.evaluate("window.neverReloaded = true")
    expect(page.locator("#outcome")).to_contain_text("Quiz RMSE")
    expect(page.locator("#announcer")).to_contain_text("Quiz RMSE")
    assert page.evaluate("window.neverReloaded")
    expect(page.locator("#quota")).to_contain_text("1 of 2 left today")

    drop_and_submit(page, good)
    expect(page.get_by_text("this very file before")).to_be_visible()
    drop_and_submit(page, predictions(rival))
    expect(page.locator("#quota")).to_contain_text("0 of 2 left today")

    page.allowed_errors.append("status of 429")
    drop_and_submit(page, predictions(rival))
    expect(page.locator(".upload-error")).to_contain_text("daily limit of 2")
    expect(page.get_by_role("button", name="Submit", exact=True)).to_be_enabled()
    accessible(page)


def test_the_board_updates_itself_and_keeps_focus_and_scroll(site, rival, new_page, accessible):
    page = new_page(site.url, viewport={"width": 390, "height": 400}, color_scheme="dark")
    page.goto("/c/cup/leaderboard/")
    page.get_by_role("searchbox").fill("half typed")
    page.locator("#board-table").focus()
    page.evaluate("scrollTo(0, 200)")
    top = page.locator("#board").bounding_box()["y"]
    expect(page.locator("#board-table")).not_to_contain_text("rival")

    site.submit(rival, "cup", predictions(rival).encode())

    expect(page.locator("#board-table")).to_contain_text("rival")
    expect(page.locator("#board-table")).to_be_focused()
    expect(page.get_by_role("searchbox")).to_have_value("half typed")
    assert page.locator("#board").bounding_box()["y"] == top
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    accessible(page)


def test_two_people_form_a_team_and_part(entrant, accessible):
    host, guest = entrant("bea"), entrant("cai")
    host.get_by_role("link", name="Team", exact=True).click()
    host.get_by_label("Team name").fill("<b>Latent</b> & Co")
    host.get_by_role("button", name="Rename").click()
    expect(host.get_by_text("The team is renamed")).to_be_visible()
    host.get_by_label("Username").fill("cai")
    host.get_by_label("Username").press("Enter")
    expect(host.get_by_role("button", name="Withdraw")).to_be_visible()

    guest.reload()
    guest.get_by_role("link", name="Team invited").click()
    accessible(guest)
    guest.get_by_role("button", name="Accept").click()
    expect(guest.get_by_role("heading", name="<b>Latent</b> & Co", exact=True)).to_be_visible()

    guest.once("dialog", lambda dialog: dialog.dismiss())
    guest.get_by_role("button", name="Leave").click()
    expect(guest.get_by_text("2 of 4 places")).to_be_visible()
    guest.once("dialog", lambda dialog: dialog.accept())
    guest.get_by_role("button", name="Leave").click()
    expect(guest.get_by_text("1 of 4 places")).to_be_visible()


def test_a_page_says_when_it_cannot_update_itself_and_then_recovers(site, new_page):
    page = new_page(site.url)
    page.allowed_errors += ["ERR_INTERNET_DISCONNECTED", "htmx:sendError", "htmx:afterRequest"]
    page.clock.install()
    page.goto("/c/cup/leaderboard/")
    page.context.set_offline(True)
    page.clock.run_for(5000)
    expect(page.get_by_role("alert")).to_contain_text("may be out of date")
    page.context.set_offline(False)
    page.clock.run_for(5000)
    expect(page.get_by_role("alert")).to_be_hidden()


def test_times_are_in_the_viewers_zone_and_copying_needs_no_secure_context(site, new_page):
    page = new_page(site.env["HOLDOUT_PUBLIC_URL"], timezone_id="Asia/Tokyo")
    page.goto("/c/cup/")
    expect(page.get_by_role("complementary")).to_contain_text("1 Jul 2099, 21:00 GMT+9")
    page.get_by_role("link", name="How to check the result").click()
    page.wait_for_url("**/verify/")
    assert not page.evaluate("isSecureContext")
    commitment = page.locator(".copyable code").first.inner_text()
    page.get_by_role("button", name="Copy the commitment").click()
    page.goto("/c/cup/leaderboard/")
    page.get_by_role("searchbox").press("ControlOrMeta+v")
    expect(page.get_by_role("searchbox")).to_have_value(commitment)
