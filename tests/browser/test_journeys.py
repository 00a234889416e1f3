"""From an organiser's files to the reveal, through the pages, against real processes."""

import io
import re

import pandas as pd
import pytest
from playwright.sync_api import expect
from sklearn.metrics import root_mean_squared_error

from harness.ledger import frozen
from scoring.synthetic import write_ratings
from scoring.tasks import IMPORTED_TASKS
from tests import brought
from tests.browser.journey import QUICK_PASSWORDS, SMALL, Organiser, Participant
from tests.competition.cli.running import holdout
from tests.live import Server

pytestmark = [pytest.mark.browser, pytest.mark.live]


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    """A fresh server, whose administrator is made by the link that it prints."""
    with Server(tmp_path_factory.mktemp("site"), env=QUICK_PASSWORDS).start() as server:
        write_ratings(server.folder / "ratings.csv", users=300, items=400, rows=9000, seed=1)
        link = re.search(r"http://\S+/setup/\S+", server.greeting)[0]
        with browser.new_context() as context:
            first = Organiser(context.new_page())
            first.page.goto(link)
            first.choose_password("olga")
            first.sees("You are the administrator")
            assert context.request.get(link).status == 404
            server.cookies = context.storage_state()
        yield server
        print(server.log())


@pytest.fixture
def organiser_page(site, new_page):
    return new_page(site.url, storage_state=site.cookies, timezone_id="America/New_York", **SMALL)


def predict_ratings(download, sign):
    """Return each item's damped offset from the mean, added by one team and taken away by the other."""
    training, pairs = download("training.csv"), download("qualifying.csv")[["user", "item"]]
    mean = training.rating.mean()
    by_item = (training.rating - mean).groupby(training.item)
    offsets = by_item.sum() / (by_item.count() + 10)
    return pairs.assign(prediction=mean + sign * pairs.item.map(offsets).fillna(0))


def score_candidates(download, sign):
    counts, pairs = download("training.csv").item.value_counts(), download("qualifying.csv")
    return pairs.assign(prediction=sign * pairs.item.map(counts))


def recommend(download, sign):
    items = download("training.csv").item.value_counts().index[::sign][:40]
    best = pd.DataFrame({"item": items, "rank": range(1, 41)})
    return download("qualifying.csv").merge(best, how="cross")


def enter(site, person, predictions):
    """Send a bad file, which costs nothing, then a good one. Return the quiz score that the page shows."""
    lines, outcome = predictions.to_csv(index=False).splitlines(), person.page.locator("#outcome")
    person.submit("\n".join([*lines[:6], lines[6].rpartition(",")[0] + ",high", *lines[7:]]))
    expect(outcome).to_contain_text(re.compile("line 7.*high", re.IGNORECASE))
    with frozen(site, "scores"):
        person.submit("\n".join(lines))
        expect(outcome).to_contain_text("Waiting for a worker")
        person.page.evaluate("window.neverReloaded = true")
    expect(outcome).to_contain_text(re.compile(r"Quiz (RMSE|nDCG@10)"))
    assert person.page.evaluate("window.neverReloaded")
    person.sees("Receipt")
    return re.search(r"\d\.\d{4}", outcome.inner_text())[0]


def enter_by_api(site, slug, link, predict):
    """Enter bob's poor predictions. Return them, and their quiz score."""
    bob, api = site.client("bob"), f"/api/v1/competitions/{slug}"
    bob.post(f"{api}/join", params={"code": link.split("/")[-2]}).raise_for_status()
    predictions = predict(lambda name: pd.read_csv(io.BytesIO(bob.get(f"{api}/files/{name}").content)), -1)
    scored = site.scored(bob, site.submit(bob, slug, predictions.to_csv(index=False).encode()))
    return predictions, f"{scored['quiz_score']:.4f}"


def play(site, organiser, ann, slug, predict):
    """Open a split draft and run it to the end. Return each team's predictions, quiz score and test score."""
    link = organiser.open()
    # The weaker team enters first, so that neither board is in the order of arrival.
    bobs, bobs_quiz = enter_by_api(site, slug, link, predict)
    ann.join(link, f"ann-{slug}")
    anns = predict(ann.download, 1)
    anns_quiz = enter(site, ann, anns)
    assert ann.places("Quiz board", "bob") == [(1, anns_quiz), (2, bobs_quiz)]
    organiser.close_and_reveal()
    expect(organiser.page.locator("#dashboard")).to_contain_text(f"The winner is ann-{slug}")
    ranks, (anns_test, bobs_test) = zip(*ann.places("Final board", "bob"), strict=True)
    assert ranks == (1, 2)
    return [(anns, anns_quiz, anns_test), (bobs, bobs_quiz, bobs_test)]


def assert_scikit_learn_agrees(site, slug, results):
    """Check the scores that were shown, and return the number of rows held out."""
    site.manage("export_split", slug, "--out", slug)
    names = ("secret/quiz", "secret/test", "public/probe")
    quiz, test, probe = (pd.read_csv(site.folder / slug / f"{name}.csv") for name in names)
    for predictions, *shown in results:
        joined = [answers.merge(predictions, on=["user", "item"], how="left") for answers in (quiz, test)]
        assert shown == [f"{root_mean_squared_error(rows.rating, rows.prediction):.4f}" for rows in joined]
    return len(quiz) + len(test) + len(probe)


@pytest.mark.parametrize(
    ("preset", "predict"), [("classroom", predict_ratings), ("ncf", score_candidates), ("topn", recommend)]
)
def test_each_task_runs_from_upload_to_reveal(site, new_page, organiser_page, accessible, preset, predict):
    organiser = Organiser(organiser_page, accessible)
    organiser.upload(preset, site.folder / "ratings.csv")
    organiser.split(preset)
    results = play(site, organiser, Participant(new_page(site.url, **SMALL), accessible), preset, predict)
    # 23:59 in New York's summer, since the zone is the browser's.
    organiser.follow("Audit log")
    organiser.sees("deadline: 2099-07-01 23:59 America/New_York")
    if predict is predict_ratings:
        assert_scikit_learn_agrees(site, preset, results)


@pytest.mark.parametrize(
    ("slug", "file", "held_out"),
    [("lens", "ml-latest-small/ratings.csv", 5490), ("tweets", "movietweetings-100k/ratings.dat", 31_217)],
)
def test_real_ratings_run_from_upload_to_reveal(
    site, new_page, organiser_page, shared_data, slug, file, held_out
):
    organiser = Organiser(organiser_page)
    organiser.upload(slug, shared_data / file)
    assert organiser.split("classroom") == f"{held_out:,} ratings"
    results = play(site, organiser, Participant(new_page(site.url, **SMALL)), slug, predict_ratings)
    assert assert_scikit_learn_agrees(site, slug, results) == held_out


def test_an_organiser_mends_a_bad_file_and_changes_the_plan(site, organiser_page, accessible, tmp_path):
    _, *rows = (site.folder / "ratings.csv").read_text().splitlines()
    (tmp_path / "odd.csv").write_text("\n".join(["a,b,c,d", *rows[:40], "1,2,five,3", *rows[40:]]))
    (tmp_path / "titles.csv").write_text(f"item,title\n{rows[0].split(',')[1]},A film\n")
    organiser, page = Organiser(organiser_page, accessible), organiser_page
    organiser.upload("Odd", tmp_path / "odd.csv")
    organiser.sees("Cannot tell the user and the item")
    for column, role in zip("abcd", ("User", "Item", "Rating", "Time"), strict=True):
        page.get_by_label(column, exact=True).select_option(label=role)
    organiser.press("Read again")
    organiser.sees("Line 42")
    page.get_by_label("Skip bad rows").check()
    organiser.press("Read again")
    organiser.sees("Skipped 1 bad row")
    page.get_by_label("Item metadata").set_input_files(tmp_path / "titles.csv")
    organiser.sees("titles.csv was added")

    organiser.press("Continue")
    page.get_by_text("Advanced:").click()
    page.get_by_label("Protocol").select_option("random")
    page.get_by_label("Share held out").fill("0.5")
    organiser.sees("Take the share from each user")
    organiser.press("Split")
    expect(page.locator("#held-out")).to_have_text("4,500 ratings")
    organiser.follow("Split again")
    page.get_by_label("Task").select_option("sampled")
    organiser.sees("Sampled metrics can order models differently")


def file(name, text):
    return {"name": name, "mimeType": "", "buffer": text.encode()}


def play_to_a_verified_bundle(site, organiser, slug, predictions):
    """Open a draft from its report, have bob enter, and check the bundle that the pages give."""
    expect(organiser.page.locator("#step:not([hx-get])")).to_contain_text("Split report")
    organiser.sees("the one to beat")
    link, bob = organiser.open(), site.client("bob")
    bob.post(f"/api/v1/competitions/{slug}/join", params={"code": link.split("/")[-2]}).raise_for_status()
    assert site.scored(bob, site.submit(bob, slug, predictions.encode()))["status"] == "scored"
    organiser.close_and_reveal()
    organiser.page.once("dialog", lambda dialog: dialog.accept())
    organiser.press("Publish the bundle")
    with organiser.page.expect_download() as download:
        organiser.page.get_by_role("link", name="Download the bundle").click()
    commitment = bob.get(f"/api/v1/competitions/{slug}").json()["commitment"]
    verified = holdout("verify", download.value.path(), "--commitment", commitment, "--json").json
    assert [row["team"] for row in verified["board"] if row["rank"]] == ["bob"]
    organiser.follow("Data")
    organiser.sees("You send")
    return verified


@pytest.mark.parametrize("task", brought.TASKS)
def test_an_imported_contest_runs_from_its_files_to_a_verified_bundle(site, organiser_page, accessible, task):
    organiser, page = (
        Organiser(organiser_page, accessible if task == "topn" else lambda page: None),
        organiser_page,
    )
    organiser.upload(f"own {task}", file("solution.csv", brought.answers(task)), has_split=True)
    organiser.sees("Your answers")
    if task == "topn":
        for label, name, text in (
            ("Training", "train.csv", brought.TRAINING),
            ("A further", "tour.ipynb", "{}"),
        ):
            page.get_by_label(label).set_input_files(file(name, text))
            organiser.sees(f"{name} was added")
    organiser.follow("Continue")
    if task == "rerank":  # whose answers would also do as ratings
        page.get_by_label("Task").select_option(task)
    organiser.sees(IMPORTED_TASKS[task].summary)
    organiser.press("Import")
    verified = play_to_a_verified_bundle(site, organiser, f"own-{task}", brought.predictions(task, 0.3))
    assert (verified["task"], "public/tour.ipynb" in verified["files_checked"]) == (task, task == "topn")


def test_a_log_runs_from_its_file_to_a_verified_bundle(site, organiser_page):
    organiser, page = Organiser(organiser_page), organiser_page
    organiser.upload("log", file("events.csv", brought.log()))
    organiser.press("Continue")
    page.locator("#preset-topn").click()
    expect(page.locator("#preset-topn")).to_have_attribute("aria-current", "true")
    page.get_by_text("Advanced:").click()
    page.get_by_label("Keep repeats").check()
    page.get_by_label("Target events").fill("buy")
    page.get_by_label("Keep the original ids").check()
    organiser.press("Split")
    verified = play_to_a_verified_bundle(site, organiser, "log", brought.log_predictions(0))
    assert "public/probe_answers.csv" in verified["files_checked"]
