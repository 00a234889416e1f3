"""Which server the commands talk to and with which token, and the command that saves both: login."""

import getpass
import json
import os
import sys
import tempfile
from argparse import Namespace
from contextlib import closing, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from holdout_client.api_client import Client
from holdout_client.errors import ClientError, TokenError
from holdout_client.output import cell, print_json, remark

_PROMPT = "Paste a token from {} (under API tokens): "


@dataclass
class Saved:
    """What `login` and `download` keep in credentials.json. The starter script reads `tokens` too."""

    url: str = ""
    tokens: dict[str, str] = field(default_factory=dict)  # by server, so that none is sent to another
    downloads: dict[str, str] = field(default_factory=dict)  # by competition, for `submit` to check against

    @classmethod
    def load(cls) -> "Saved":
        try:
            stored = json.loads(saved_path().read_bytes())
            return cls(str(stored["url"]), dict(stored["tokens"]), dict(stored.get("downloads", {})))
        except (OSError, ValueError, LookupError, TypeError):
            return cls()  # as good as absent: the next login replaces it

    def save(self) -> None:
        write_whole(saved_path(), json.dumps(asdict(self), indent=2))


def write_whole(path: Path, text: str) -> None:
    """Write a file that only its owner can read, whole or not at all."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False, encoding="utf-8") as file:
        file.write(text)
    Path(file.name).replace(path)


def saved_path() -> Path:
    try:
        folder = os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config"
    except RuntimeError:  # as for a container's user who has no account
        raise FileNotFoundError("there is no home folder to save the token in. Set XDG_CONFIG_HOME") from None
    return Path(folder, "holdout", "credentials.json")


def connect(url: str | None = None, token: str | None = None) -> closing[Client]:
    return closing(Client(*account(url, token)))


def account(url: str | None = None, token: str | None = None) -> tuple[str, str]:
    """Return a server and a token, which may be empty. What is not given comes from the environment, or a login."""
    saved = Saved.load()
    given = url or os.environ.get("HOLDOUT_URL") or saved.url
    if not given:
        raise ClientError("no server is set. Run `holdout login URL`, or set HOLDOUT_URL and HOLDOUT_TOKEN")
    url = _parse_url(given)
    if token is None:
        token = _token_in_environment(url) or saved.tokens.get(url, "")
    return url, _parse_token(token)


def _token_in_environment(url: str) -> str:
    """Return HOLDOUT_TOKEN, unless HOLDOUT_URL says that it is another server's."""
    is_for_it = _parse_url(os.environ.get("HOLDOUT_URL") or url) == url
    return os.environ.get("HOLDOUT_TOKEN", "") if is_for_it else ""


def login(url: str, *, again: bool = False) -> None:
    """Ask for a token and save it, unless one that works is set or saved. `again` asks all the same."""
    url = _parse_url(url)
    if _token_in_environment(url):  # which comes before a saved one
        print(f"Logged in as {_owner(url)}, by HOLDOUT_TOKEN.")
        return
    if not again:
        with suppress(TokenError):
            print(f"Logged in as {_owner(url)}. If that is not you, run login({url!r}, again=True).")
            return
    username = _check_and_save(url, getpass.getpass(_PROMPT.format(url)))
    print(f"Logged in as {cell(username)}. The token is saved in {saved_path()}.")


def _owner(url: str) -> str:
    with connect(url) as client:
        return cell(client.ask("GET", "me")["username"])


def run_login(options: Namespace) -> None:
    url = _parse_url(options.url)
    username = _check_and_save(url, options.token or os.environ.get("HOLDOUT_TOKEN") or _ask_for_token(url))
    if os.environ.get("HOLDOUT_URL", url).rstrip("/") not in (url, ""):
        remark("warning", ["HOLDOUT_URL names another server, and commands use that one while it is set"])
    if options.json:
        print_json({"url": url, "username": username})
    else:
        print(f"Logged in to {url} as {cell(username)}. The token is saved in {saved_path()}.")


def _check_and_save(url: str, token: str) -> str:
    """Save a token if the server knows it, and return its owner's username."""
    if not (token := _parse_token(token)):
        raise TokenError(f"no token was given. Make one at {url}, under API tokens")
    with closing(Client(url, token)) as client:
        username = client.ask("GET", "me")["username"]
    saved = Saved.load()
    saved.url, saved.tokens[url] = url, token
    saved.save()
    return username


def _ask_for_token(url: str) -> str:
    try:
        if not sys.stdin.isatty():
            return sys.stdin.readline().removeprefix("\ufeff")  # Windows editors begin a file with this
        return getpass.getpass(_PROMPT.format(url))
    except EOFError:
        return ""
    except UnicodeDecodeError:
        raise ClientError("the token is not plain text. Save it as UTF-8, or give it with --token") from None


def _parse_url(text: str) -> str:
    url = text.strip().rstrip("/").removesuffix("/api/v1")
    try:
        parts = urlsplit(url)
        host = (parts.hostname or "").encode("idna")  # as the socket will, which refuses a doubled dot
        usable = parts.scheme in ("http", "https") and host and parts.port != 0 and url.isprintable()
    except ValueError:
        usable = False
    if not usable:
        raise ClientError(f"{text!r} is not a server's address. Give one such as http://127.0.0.1:8000")
    return url


def _parse_token(text: str) -> str:
    token = str(text).strip()
    if not (token.isascii() and token.isprintable()):
        raise TokenError("the token holds characters that no token has. Copy it again from the site")
    return token
