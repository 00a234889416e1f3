"""The commands for finding and following a competition: list, join, download and leaderboard."""

from argparse import Namespace
from contextlib import suppress
from pathlib import Path
from typing import Any

from holdout_client import credentials, evidence, public_files
from holdout_client.api_client import Client
from holdout_client.output import cell, local_time, print_csv, print_json, print_table
from holdout_client.progress_bars import progress_bar

_ROWS_PER_PAGE = 5000


def run_list(client: Client, options: Namespace) -> None:
    competitions = client.ask("GET", "competitions")
    if options.json:
        print_json({"competitions": competitions})
    elif competitions:
        header = ("slug", "state", "task", "metric", "closes", "title")
        rows = [row | {"closes": local_time(row["closes_at"])} for row in competitions]
        print_table(([row[name] for name in header] for row in rows), header)
    else:
        print(f"{client.url} lists no competitions.")


def join(client: Client, slug: str, link: str) -> dict[str, Any]:
    """Enter a competition. `link` is an invitation or a personal link, its last part, or empty."""
    code = link.rstrip("/").rpartition("/")[2]
    return client.ask("POST", "competitions", slug, "join", query={"code": code})


def run_join(client: Client, options: Namespace) -> None:
    joined = join(client, options.slug, options.code)
    if options.json:
        print_json(joined)
    elif joined["team"] is None:
        print(f"You have asked to join {options.slug}. An organiser has to approve that first.")
    else:
        print(f"You have accepted the rules of {options.slug}, and are in team {cell(joined['team'])}.")
        print(f"Next: holdout download {options.slug}")


def run_download(client: Client, options: Namespace) -> None:
    stem = Path(options.slug).name
    folder = options.path or Path(stem)
    with progress_bar() as progress:
        if options.bundle:
            bundle = folder / f"{stem}-bundle.zip"
            public_files.download_bundle(client, options.slug, bundle, progress)
            fetched = {bundle.name: True}
        else:
            fetched = public_files.download_files(client, options.slug, folder, options.file, progress)
            if not options.file:
                fetched |= public_files.download_added_files(client, options.slug, folder, progress)
            saved = credentials.Saved.load()
            saved.downloads[options.slug] = str(folder.resolve())
            with suppress(OSError):  # a read-only home is no reason to fail
                saved.save()
    if options.json:
        print_json({"folder": str(folder), "files": list(fetched)})
    else:
        words = {True: "bytes, fetched", False: "bytes, up to date"}
        print_table((folder / name, (folder / name).stat().st_size, words[fetched[name]]) for name in fetched)


def run_leaderboard(client: Client, options: Namespace) -> None:
    board = whole_board(client, options.slug, options.board)
    extras = list(dict.fromkeys(name for row in board["rows"] for name in row["extras"]))
    if options.json:
        print_json(board)
    elif options.csv:
        print_csv((row["extras"] | row for row in board["rows"]), [*board_columns(board), *extras])
    elif board["rows"]:
        _print_board(board, extras)
    else:
        print("Nobody has a score yet.")


def board_columns(board: dict[str, Any]) -> list[str]:
    """Name the fields of a board's rows, as far as its server has them."""
    names = ["rank", "team", "score", "baseline", "improvement", "entries", "submitted_at"]
    if board["board"] == "test":
        names += ["quiz_rank", "low", "high", "first_share", "tied_with_winner"]
        names += [name for name in ("rank_low", "rank_high") if all(name in row for row in board["rows"])]
    return names


def whole_board(client: Client, slug: str, which: str | None) -> dict[str, Any]:
    """Return a board with all of its rows, however many pages they take."""
    route = ("competitions", slug, "leaderboard")
    query: dict[str, Any] = {"limit": _ROWS_PER_PAGE}
    if which:
        query["board"] = which
    board = page = client.ask("GET", *route, query=query)
    while page["rows"] and len(board["rows"]) < page["total"]:
        page = client.ask(
            "GET", *route, query=query | {"board": board["board"], "offset": len(board["rows"])}
        )
        board["rows"] += page["rows"]
    evidence.keep_statements(client, slug)
    return board


def _print_board(board: dict[str, Any], extras: list[str]) -> None:
    revealed = board["board"] == "test"
    lines = []
    for row in board["rows"]:
        team = f"{row['team']} (reference)" if row["baseline"] else row["team"]
        gain = "-" if row["improvement"] is None else f"{row['improvement']:+.2%}"
        last = f"{cell(row['low'])} to {cell(row['high'])}" if revealed else row["entries"]
        if row.get("rank_low"):
            ranks = " to ".join(map(str, dict.fromkeys((row["rank_low"], row["rank_high"]))))
            last += f", could rank {ranks}"
        elif revealed and row["tied_with_winner"] and row["rank"] != 1:
            last += ", tied with the winner"
        lines.append([row["rank"], team, row["score"], gain, *map(row["extras"].get, extras), last])
    last = "95% interval" if revealed else "entries"
    print_table(lines, ["rank", "team", f"{board['board']} {board['metric']}", "improvement", *extras, last])
