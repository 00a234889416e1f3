"""The commands for a team's submissions: submit, submissions and select."""

import hashlib
import time
from argparse import Namespace
from contextlib import suppress
from pathlib import Path
from typing import Any

from holdout_client import credentials
from holdout_client.api import Client, UnreachableError, connected
from holdout_client.downloading import MANIFEST, checksum
from holdout_client.output import cell, local_time, print_csv, print_json, print_table, remark
from holdout_client.progress_bars import progress_bar
from scoring.data.errors import InputError
from scoring.folder.manifest import Manifest

_PENDING = ("queued", "scoring")
_LONGEST_OUTAGE_SECONDS = 120


class _NotAtHandError(Exception):
    """A public file is missing here or has been edited, so only the server can judge."""


def submit(options: Namespace) -> None:
    path, route = options.file, ("competitions", options.slug)
    size = path.stat().st_size
    if not path.is_file():
        raise InputError(f"{path} is not a regular file. Give -f the file that holds your predictions")
    fields = {"message": options.message.encode(errors="replace").decode(), "late": str(options.late).lower()}
    with connected() as client:
        notes = [] if options.no_check else _check_here(client, options)
        with progress_bar() as progress:
            sent = client.upload(
                path,
                *route,
                "submissions",
                fields=fields,
                sent=lambda done: progress("Uploading", done / max(size, 1)),
            )
        if not options.json:
            print(_receipt(sent), flush=True)
        row = _wait(client, sent) | {"duplicate": sent["duplicate"]} if options.wait else sent
        remark("note", row["notes"] or notes)
        if row["status"] in ("invalid", "failed"):
            raise InputError(
                f"submission {row['id']} is {row['status']}, and used no quota: {cell(row['error'])}"
            )
        if options.json:
            print_json(row | {"quota": client.ask("GET", *route, "team")["quota"]})
        elif row["status"] in _PENDING:
            print(f"It is {row['status']}. See its score with: holdout submissions {options.slug}")
        else:
            print(_outcome(row, client.ask("GET", *route)["metric"]))
            print(_quota_left(client.ask("GET", *route, "team")["quota"]))


def _check_here(client: Client, options: Namespace) -> list[str]:
    """Refuse a bad file before it is sent, if this very competition's public files are at hand."""
    remembered = credentials.Saved.load().downloads.get(options.slug, ".")
    places = (
        [options.path]
        if options.path
        else [options.file.parent, Path(), Path(options.slug), Path(remembered)]
    )
    found = [
        folder for place in places for folder in (place, place / "public") if (folder / MANIFEST).is_file()
    ]
    if found:
        theirs = hashlib.sha256(client.read("competitions", options.slug, "files", MANIFEST)).hexdigest()
        for folder in dict.fromkeys(folder.resolve() for folder in found):
            with suppress(_NotAtHandError):
                if checksum(folder / MANIFEST) == theirs:
                    return _check_against(folder, options.file)
    if options.path:
        remark(
            "note", [f"{options.path} lacks the public files of {options.slug}, so only the server checks"]
        )
    return []


def _check_against(folder: Path, submission: Path) -> list[str]:
    from scoring.folder.split_folder import SplitFolder

    checksums = Manifest.load(folder / MANIFEST).checksums

    def locate(name: str) -> Path:
        path = folder / name.removeprefix("public/")
        if path.name != MANIFEST and checksum(path) != checksums.get(path.name):
            raise _NotAtHandError
        return path

    try:
        return SplitFolder(locate).read_submission(submission).notes
    except InputError as error:
        raise InputError(f"{error}\nNothing was sent.") from error


def _wait(client: Client, row: dict[str, Any]) -> dict[str, Any]:
    pause, heard = 0.05, time.monotonic()
    while row["status"] in _PENDING:
        time.sleep(pause)
        pause = min(pause * 1.5, 2)
        try:
            row, heard = client.ask("GET", "submissions", row["id"]), time.monotonic()
        except UnreachableError as error:
            if time.monotonic() - heard > _LONGEST_OUTAGE_SECONDS:
                raise InputError(
                    f"{error}. Submission {row['id']} was accepted, and will be scored"
                ) from error
    return row


def _receipt(row: dict[str, Any]) -> str:
    if row["duplicate"]:
        return f"The server already has this file as submission {row['id']}, so it used no more quota."
    return (
        f"Submission {row['id']} was received at {local_time(row['received_at'])}. SHA-256: {row['sha256']}"
    )


def _outcome(row: dict[str, Any], metric: str) -> str:
    scores = {f"Quiz {metric}": row["quiz_score"]} | {f"Quiz {k}": v for k, v in row["quiz_extras"].items()}
    lines = (
        ["Quiz: no significant improvement"]
        if row["held_back"]
        else [f"{k}: {cell(v)}" for k, v in scores.items()]
    )
    if row["test_score"] is not None:
        lines.append(f"Test {metric}: {cell(row['test_score'])}")
    return "\n".join(lines)


def _quota_left(quota: dict[str, Any]) -> str:
    parts = []
    if quota["left_today"] is not None:
        parts.append(f"{quota['left_today']} today (resets at {local_time(quota['resets_at'])})")
    if quota["left_in_total"] is not None:
        parts.append(f"{quota['left_in_total']} in total")
    return f"Submissions left: {', '.join(parts) or 'no limit'}"


def submissions(options: Namespace) -> None:
    with connected() as client:
        rows = client.ask("GET", "competitions", options.slug, "submissions")
    if options.json:
        print_json({"submissions": rows})
    elif options.csv:
        names = ["id", "received_at", "status", "quiz_score", "test_score", "held_back", "final", "late"]
        names += ["file_name", "sha256", "message", "error"]
        print_csv(([row[name] for name in names] for row in rows), header=names)
    elif not rows:
        print(f"No submissions yet. Send one with: holdout submit {options.slug} -f FILE")
    else:
        print_table(map(_line, rows), header=("id", "received", "status", "quiz", "test", "file", "message"))


def _line(row: dict[str, Any]) -> tuple[object, ...]:
    status = "no significant improvement" if row["held_back"] else row["status"]
    status = ", ".join([status, *(mark for mark in ("final", "late") if row[mark])])
    message = " | ".join(filter(None, (row["message"], row["error"])))
    received = local_time(row["received_at"])
    return row["id"], received, status, row["quiz_score"], row["test_score"], row["file_name"], message


def select(options: Namespace) -> None:
    with connected() as client:
        row = client.ask("DELETE" if options.drop else "PUT", "submissions", options.id, "final")
    if options.json:
        print_json(row)
    else:
        print(
            f"Submission {row['id']} is {'now' if row['final'] else 'not'} one of your team's chosen finals."
        )
