"""An organiser and a participant who do everything through the pages."""

import pandas as pd
from playwright.sync_api import expect

from tests.cast import PASSWORD

QUICK_PASSWORDS = {"DJANGO_SETTINGS_MODULE": "tests.browser.settings"}
# Painting is done in software, and takes much of the time.
SMALL = {"viewport": {"width": 700, "height": 500}, "reduced_motion": "reduce"}


class Person:
    """Someone at a browser. `check` is called on each page that they see."""

    def __init__(self, page, check=lambda page: None):
        self.page, self._check = page, check

    def follow(self, link):
        self.page.get_by_role("link", name=link, exact=True).first.click()

    def press(self, button):
        self.page.get_by_role("button", name=button, exact=True).click()

    def sees(self, text):
        expect(self.page.locator("main")).to_contain_text(text)
        self._check(self.page)

    def choose_password(self, username):
        self.page.locator("[name=password2]").wait_for()
        for name, text in (("username", username), ("password1", PASSWORD), ("password2", PASSWORD)):
            self.page.fill(f"[name={name}]", text)
        self.page.press("[name=password2]", "Enter")


class Organiser(Person):
    def upload(self, title, ratings, *, has_split=False):
        self.page.goto("/")
        self.follow("New competition")
        self.sees("Split my data")
        if has_split:
            self.page.get_by_role("link", name="I have a split").click()
            self.sees("The hidden answers")
        self.page.set_input_files("[name=file]", ratings)
        self.page.get_by_label("Title").fill(title)
        self.press("Upload and continue")

    def split(self, preset):
        self.sees("This is what was read")
        self.press("Continue")
        self.page.locator(f"#preset-{preset}").click()
        expect(self.page.locator(f"#preset-{preset}")).to_have_attribute("aria-current", "true")
        self.sees("it is not anonymisation")
        self.press("Split")
        expect(self.page.locator("#step:not([hx-get])")).to_contain_text("Split report")
        self.sees("Smallest difference that the test set can tell apart")
        return self.page.locator("#held-out").inner_text()

    def open(self):
        """Open the competition, and return its invitation link."""
        self.follow("Continue")
        self.page.get_by_label("Rules", exact=True).fill("Use **no** outside data.")
        self.press("Preview rules")
        expect(self.page.locator(".preview strong")).to_have_text("no")
        self.page.get_by_label("Deadline", exact=True).fill("2099-07-01T23:59")
        self.sees("Ready to open?")
        self.press("Save and open")
        self.sees("The competition is open")
        return self.page.locator("#invitation code").inner_text()

    def close_and_reveal(self):
        self.follow("Go to the dashboard")
        self.sees("Open for submissions")
        self.page.once("dialog", lambda dialog: dialog.accept())
        self.press("Close now")
        self.follow("Reveal…")
        self.sees("This cannot be undone")
        self.press("Reveal for good")
        self.sees("The results are published")


class Participant(Person):
    def join(self, link, name):
        self.page.goto(link)
        self.sees("Use no outside data")
        self.follow("Sign up to join")
        self.choose_password(name)
        self.press("Accept the rules and join")
        self.sees("Qualifying")

    def download(self, name):
        with self.page.expect_download() as download:
            self.follow(name)
        return pd.read_csv(download.value.path())

    def submit(self, text):
        self.follow("Submit")
        self.sees("Predictions file")
        self.page.set_input_files(
            "[name=file]", {"name": "mine.csv", "mimeType": "", "buffer": text.encode()}
        )
        self.press("Submit")

    def places(self, board, rival):
        """Return the rank and score of the own team and of another, as the leaderboard shows them."""
        self.follow("Leaderboard")
        self.sees(board)
        rows = self.page.locator("tr.mine"), self.page.locator("tbody tr", has_text=rival)
        return [
            (int(row.locator(".rank").inner_text().split()[0]), row.locator("td strong").inner_text())
            for row in rows
        ]
