"""Which server the participant commands talk to, and with which token."""

import json
import os
import tempfile
from dataclasses import asdict, dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from holdout_client import ClientError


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
        path = saved_path()
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A temporary file is readable by its owner alone.
        with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False, encoding="utf-8") as file:
            json.dump(asdict(self), file, indent=2)
        Path(file.name).replace(path)


def saved_path() -> Path:
    try:
        folder = os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config"
    except RuntimeError:  # as for a container's user who has no account
        raise FileNotFoundError("there is no home folder to save the token in. Set XDG_CONFIG_HOME") from None
    return Path(folder, "holdout", "credentials.json")


def url_and_token() -> tuple[str, str]:
    """Return the server and the token, which is empty for a visitor. The environment comes before a login."""
    saved = Saved.load()
    given = os.environ.get("HOLDOUT_URL") or saved.url
    if not given:
        raise ClientError("no server is set. Run `holdout login URL`, or set HOLDOUT_URL and HOLDOUT_TOKEN")
    url = parse_url(given)
    return url, parse_token(os.environ.get("HOLDOUT_TOKEN") or saved.tokens.get(url, ""))


def parse_url(text: str) -> str:
    """Return the address of a site's front page, or refuse it."""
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


def parse_token(text: str) -> str:
    token = str(text).strip()
    if not (token.isascii() and token.isprintable()):
        raise ClientError("the token holds characters that no token has. Copy it again from the site")
    return token
