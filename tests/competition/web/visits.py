"""What a visitor does on the pages about accounts."""

from django.urls import reverse

from tests import cast

NEW_PASSWORD = "another long password"
TWICE = {"password1": NEW_PASSWORD, "password2": NEW_PASSWORD}


def sign_up(name, page=None, *, client=None, **fields):
    client = client or cast.browser()
    return client.post(page or reverse("account_signup"), {"username": name, **TWICE, **fields})


def log_in(name, password=cast.PASSWORD, *, client=None):
    client = client or cast.browser()
    return client.post(reverse("account_login"), {"login": name, "password": password})


def gets_in(name, password=cast.PASSWORD):
    """Return the id of the account that the log-in opens, or None."""
    client = cast.browser()
    log_in(name, password, client=client)
    return int(client.session.get("_auth_user_id", 0)) or None


def ask_for_reset(address):
    return cast.browser().post(reverse("account_reset_password"), {"email": address}, follow=True)


def set_password_through(link):
    """Return the page that follows, or None if the link is dead."""
    client = cast.browser()
    page = client.get(link, follow=True)
    after = client.post(page.request["PATH_INFO"], TWICE, follow=True)
    return None if "expired" in page.text else after
