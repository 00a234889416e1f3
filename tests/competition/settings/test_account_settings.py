import runpy

import pytest

from competition.settings import accounts, deployment
from scoring.data.errors import InputError

VARIABLES = ("HOLDOUT_TRUSTED_PROXIES", "HOLDOUT_VERIFY_EMAIL", "HOLDOUT_EMAIL_URL", "HOLDOUT_EMAIL_FROM")
MAIL = {"HOLDOUT_EMAIL_URL": "smtp+tls://ann:s%40cret@mail.example.org:587"}


@pytest.fixture
def load(monkeypatch):
    monkeypatch.setattr(deployment, "PUBLIC_URL", "https://cup.example.org")

    def settings_with(variables):
        for name in VARIABLES:
            monkeypatch.delenv(name, raising=False)
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        found = runpy.run_path(accounts.__file__)
        return {name: value for name, value in found.items() if name.isupper()}

    return settings_with


@pytest.mark.parametrize("blank", ["", " "])
def test_an_empty_variable_means_the_default(load, blank):
    empty = dict.fromkeys(VARIABLES, blank)
    assert load(empty) == load({})
    assert load(empty | MAIL) == load(MAIL)


def test_good_values_are_read(load):
    sender = "The Cup <cup@example.org>"
    found = load(
        MAIL | {"HOLDOUT_TRUSTED_PROXIES": "2", "HOLDOUT_VERIFY_EMAIL": "True", "HOLDOUT_EMAIL_FROM": sender}
    )
    expected = {
        "ALLAUTH_TRUSTED_PROXY_COUNT": 2,
        "ACCOUNT_EMAIL_VERIFICATION": "mandatory",
        "DEFAULT_FROM_EMAIL": sender,
        "EMAIL_HOST_PASSWORD": "s@cret",
        "EMAIL_USE_TLS": True,
    }
    assert {name: found[name] for name in expected} == expected


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("HOLDOUT_TRUSTED_PROXIES", "192.0.2.1"),
        ("HOLDOUT_TRUSTED_PROXIES", "-1"),
        ("HOLDOUT_VERIFY_EMAIL", "mandatory"),
        ("HOLDOUT_EMAIL_FROM", "The Cup"),
        ("HOLDOUT_EMAIL_URL", "mail.example.org"),
        ("HOLDOUT_EMAIL_URL", "smtp://"),
        ("HOLDOUT_EMAIL_URL", "smtp://ann:secret/word@mail.example.org"),
    ],
)
def test_a_bad_value_is_refused_by_name_and_no_password_is_quoted(load, name, value):
    with pytest.raises(InputError, match=f"{name} must") as refusal:
        load(MAIL | {name: value})
    assert "secret" not in str(refusal.value)
