"""The commands for getting into a competition and watching it: login, list, join, download, leaderboard."""

import getpass
import os
import sys
from argparse import Namespace
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from holdout_client import credentials, downloading
from holdout_client.api import Client, connected
from holdout_client.output import cell, local_time, print_csv, print_json, print_table, remark
from holdout_client.progress_bars import progress_bar
from scoring.data.errors import InputError

_PAGE = 5000


def login(options: Namespace) -> None:
    url = credentials.server_url(options.url)
    token = credentials.checked_token(options.token or os.environ.get("HOLDOUT_TOKEN") or _ask_for_token(url))
    if not token:
        raise InputError(f"no token was given. Make one at {url}, under API tokens")
    with closing(Client(url, token)) as client:
        username = client.ask("GET", "me")["username"]
    saved = credentials.Saved.load()
    saved.url, saved.tokens[url] = url, token
    saved.save()
    if os.environ.get("HOLDOUT_URL", url).rstrip("/") not in (url, ""):
        remark(
            "warning", ["HOLDOUT_URL names another server, and commands will use that one while it is set"]
        )
    if options.json:
        print_json({"url": url, "username": username})
    else:
        print(f"Logged in to {url} as {cell(username)}. The token is saved in {credentials.saved_path()}.")


def _ask_for_token(url: str) -> str:
    try:
        if not sys.stdin.isatty():
            return sys.stdin.readline().removeprefix("\ufeff")  # Windows editors begin a file with this
        return getpass.getpass(f"Paste a token from {url} (under API tokens): ")
    except EOFError:
        return ""
    except UnicodeDecodeError:
        raise InputError("the token is not plain text. Save it as UTF-8, or give it with --token") from None


def list_competitions(options: Namespace) -> None:
    with connected() as client:
        found = client.ask("GET", "competitions")
    if options.json:
        print_json({"competitions": found})
    elif not found:
        print(f"{client.url} lists no competitions.")
    else:
        print_table(
            [
                (c["slug"], c["state"], c["task"], c["metric"], local_time(c["closes_at"]), c["title"])
                for c in found
            ],
            header=("slug", "state", "task", "metric", "closes", "title"),
        )


def join(options: Namespace) -> None:
    code = options.code.rstrip("/").rpartition("/")[2]
    with connected() as client:
        joined = client.ask(
            "POST", "competitions", options.slug, "join", params={"code": code} if code else {}
        )
    if options.json:
        print_json(joined)
    elif joined["team"] is None:
        print(f"You have asked to join {options.slug}. An organiser has to approve that first.")
    else:
        print(f"You have accepted the rules of {options.slug}, and are in team {cell(joined['team'])}.")
        print(f"Next: holdout download {options.slug}")


def download(options: Namespace) -> None:
    folder = options.path or Path(Path(options.slug).name)
    with connected() as client, progress_bar() as progress:
        if options.bundle:
            name = f"{Path(options.slug).name}-bundle.zip"
            downloading.download_bundle(client, options.slug, folder / name, progress)
            fetched = {name: True}
        else:
            fetched = downloading.download_files(client, options.slug, folder, options.file, progress)
            _remember(options.slug, folder)
    if options.json:
        print_json({"folder": str(folder), "files": list(fetched)})
        return
    print_table(
        (
            str(folder / name),
            (folder / name).stat().st_size,
            "bytes, " + ("fetched" if fresh else "up to date"),
        )
        for name, fresh in fetched.items()
    )


def _remember(slug: str, folder: Path) -> None:
    """So that `submit` can check against these files from anywhere. A read-only home is no reason to fail."""
    saved = credentials.Saved.load()
    saved.downloads[slug] = str(folder.resolve())
    with suppress(OSError):
        saved.save()


def leaderboard(options: Namespace) -> None:
    with connected() as client:
        board = _whole_board(client, options.slug, options.board)
    rows = board["rows"]
    if options.json:
        print_json(board)
    elif options.csv:
        extras = _extra_metrics(rows)
        names = ["rank", "team", "score", "baseline", "improvement", "entries", "submitted_at"]
        names += (
            ["quiz_rank", "low", "high", "first_share", "tied_with_winner"]
            if board["board"] == "test"
            else []
        )
        print_csv(
            ([*(row[name] for name in names), *(row["extras"].get(name) for name in extras)] for row in rows),
            header=names + extras,
        )
    else:
        _print_board(board)


def _whole_board(client: Client, slug: str, which: str | None) -> dict[str, Any]:
    route = ("competitions", slug, "leaderboard")
    board = page = client.ask("GET", *route, params={"limit": _PAGE} | ({"board": which} if which else {}))
    while page["rows"] and len(board["rows"]) < page["total"]:
        page = client.ask(
            "GET", *route, params={"limit": _PAGE, "board": board["board"], "offset": len(board["rows"])}
        )
        board["rows"] += page["rows"]
    return board


def _extra_metrics(rows: list[dict[str, Any]]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row["extras"]))


def _print_board(board: dict[str, Any]) -> None:
    extras, revealed = _extra_metrics(board["rows"]), board["board"] == "test"
    header = ["rank", "team", f"{board['board']} {board['metric']}", "improvement", *extras]
    lines = []
    for row in board["rows"]:
        team = f"{row['team']} (reference)" if row["baseline"] else row["team"]
        gain = "-" if row["improvement"] is None else f"{row['improvement']:+.2%}"
        line = [row["rank"], team, row["score"], gain, *(row["extras"].get(name) for name in extras)]
        tied = ", tied with the winner" if row["tied_with_winner"] and row["rank"] != 1 else ""
        lines.append(
            [*line, f"{cell(row['low'])} to {cell(row['high'])}{tied}" if revealed else row["entries"]]
        )
    print_table(lines, header=[*header, "95% interval" if revealed else "entries"])
    if not lines:
        print("Nobody has a score yet.")
