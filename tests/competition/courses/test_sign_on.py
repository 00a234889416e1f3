"""Single sign-on, between a real server and an OpenID provider that both run on this machine."""

import html
import re
import subprocess
import sys
from contextlib import suppress

import httpx
import pytest

from harness.backing import free_port
from harness.processes import wait_for
from tests import course
from tests.live import Server

pytestmark = pytest.mark.live
BEGIN = "/accounts/oidc/sso/login/"


@pytest.fixture(scope="module")
def provider():
    port = free_port()
    command = [sys.executable, "-m", "oidc_provider_mock", "--port", str(port)]
    with (
        subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as client,
    ):

        def answers():
            with suppress(httpx.TransportError):
                return client.get("/.well-known/openid-configuration")

        try:
            wait_for(answers, "the provider", timeout=60)
            client.process = process
            yield client
        finally:
            process.kill()


@pytest.fixture(scope="module")
def site(provider, tmp_path_factory):
    variables = {
        "HOLDOUT_OIDC_ISSUER": str(provider.base_url),
        "HOLDOUT_OIDC_CLIENT_ID": "holdout",
        "HOLDOUT_OIDC_CLIENT_SECRET": "a test secret",
        "HOLDOUT_OIDC_NAME": "Example ID",
        "HOLDOUT_PASSWORD_SIGN_UP": "off",
        "NO_PROXY": "127.0.0.1",
    }
    with Server(tmp_path_factory.mktemp("site"), env=variables) as server:
        (roster := server.folder / "roster.csv").write_text(course.ROSTER)
        commands = (
            ["create_competition", "course", course.split_folder()],
            ["import_roster", "course", roster, "--links", server.folder / "links.csv"],
        )
        server.manage_all(*commands, users=["taken"])
        yield server.start()
        print(server.log())


def sign_on(site, provider, subject, *, answer=None, then="/accounts/", **claims):
    """Log in with a new browser. Return it, and the page at which it arrives."""
    provider.put(f"/users/{subject}", json=claims).raise_for_status()
    browser = site.client(follow_redirects=True)
    question = browser.get(BEGIN, params={"next": then})
    assert (question.url.port, question.url.params["code_challenge_method"]) == (
        provider.base_url.port,
        "S256",
    )
    return browser, html.unescape(browser.post(question.url, data=answer or {"sub": subject}).text)


def username(page):
    return next(iter(re.findall(r"<summary>(.*)</summary>", page)), None)


def press(browser, page, address):
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', browser.get(page).text)[1]
    return browser.post(address, data={"csrfmiddlewaretoken": token})


def test_a_verified_address_gets_its_row_and_always_the_same_account(site, provider):
    claims = {"email": "Ann@example.edu", "email_verified": True, "preferred_username": "TAKEN"}
    browser, page = sign_on(site, provider, "s1", **claims)
    assert username(page) == "TAKEN2"
    assert "You have joined" in press(browser, "/c/course/", "/c/course/join/").text
    assert "Ann Åberg" in browser.get("/accounts/").text
    assert (
        username(sign_on(site, provider, "s1", email="new@example.edu", email_verified=True)[1]) == "TAKEN2"
    )
    assert username(sign_on(site, provider, "s1-again", **claims)[1]) == "TAKEN2"


@pytest.mark.parametrize("verified", [{"email_verified": False}, {}])
def test_an_unverified_address_claims_neither_an_account_nor_a_row(site, provider, verified):
    owner = username(sign_on(site, provider, "s2", email="bob@example.edu", email_verified=True)[1])
    for name in ("bob", "cy"):
        browser, page = sign_on(
            site, provider, f"{name}{len(verified)}", email=f"{name}@example.edu", **verified
        )
        assert username(page) not in (None, owner) and "was not verified by Example ID" in page
        assert press(browser, "/c/course/", "/c/course/join/").status_code == 403


def test_a_refused_login_and_a_forged_answer_log_nobody_in(site, provider):
    browser, page = sign_on(site, provider, "s3", answer={"action": "deny"})
    assert ("It was refused or cancelled" in page, username(page)) == (True, None)
    state = browser.get(BEGIN).url.params["state"]
    for guess in ("other", state):
        page = browser.get(BEGIN + "callback/", params={"code": "made up", "state": guess}).text
        assert ("You were not logged in" in page, username(page)) == (True, None)


def test_without_password_sign_up_a_personal_link_goes_by_the_provider(site, provider):
    link = course.cells((site.folder / "links.csv").read_text())[-1][-1]
    for page in (site.client().get(address).text for address in ("/accounts/signup/", link)):
        assert ("Log in with Example ID" in page, "password1" in page) == (True, False)
    browser, page = sign_on(site, provider, "s4", then=link)
    assert "A link for <bdi>Dee Dunn" in page
    assert "You have joined" in press(browser, link, link).text


def test_last_a_provider_that_is_down_is_named(site, provider):
    provider.process.kill()
    provider.process.wait()
    answer = site.client().get(BEGIN)
    assert (answer.status_code, "cannot reach Example ID" in answer.text) == (503, True)
