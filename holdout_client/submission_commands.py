"""The commands for a team's submissions: submit, submissions, receipts and select."""

from argparse import Namespace
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from holdout_client import credentials, evidence
from holdout_client.api_client import Client
from holdout_client.errors import ClientError
from holdout_client.output import local_time, print_csv, print_json, print_table, remark
from holdout_client.progress_bars import progress_bar
from holdout_client.public_files import MANIFEST, checksum, list_files, manifest_checksums
from holdout_client.receipts import PENDING, require_valid, score_lines, wait_for_score


class _ChangedFileError(Exception):
    """A public file is missing here or has been edited, so only the server can judge."""


def upload(client: Client, slug: str, path: Path, message: str, *, late: bool) -> dict[str, Any]:
    """Send a file, keep its receipt, and return the submission."""
    route, fields = ("competitions", slug, "submissions"), {"message": message, "late": str(late).lower()}
    with progress_bar() as progress:
        row = client.upload(route, path, fields, partial(progress, "Uploading"))
    evidence.keep([row])
    return row


def run_submit(client: Client, options: Namespace) -> None:
    path, route = options.file, ("competitions", options.slug)
    path.stat()  # raises for a mistyped name
    if not path.is_file():
        raise ClientError(f"{path} is not a regular file. Give -f the file that holds your predictions")
    notes = _check_locally(client, options)
    row = upload(client, options.slug, path, options.message, late=options.late)
    if not options.json:
        print(_receipt(row), flush=True)
    if options.wait:
        row = wait_for_score(client, row)
    remark("note", row["notes"] or notes)
    remark("hint", row.get("hints", ()))
    require_valid(row)
    if options.json:
        print_json(row | {"quota": client.ask("GET", *route, "team")["quota"]})
    elif row["status"] in PENDING:
        print(f"It is {row['status']}. See its score with: holdout submissions {options.slug}")
    else:
        print("\n".join(score_lines(row, client.ask("GET", *route)["metric"])))
        _print_quota(client.ask("GET", *route, "team")["quota"])


def _check_locally(client: Client, options: Namespace) -> list[str]:
    """Refuse a bad file before it is sent, if this very competition's public files are at hand. Return notes."""
    if options.no_check or not options.check:
        return []
    downloaded = credentials.Saved.load().downloads.get(options.slug, ".")
    places = [options.file.parent, Path(), Path(options.slug), Path(downloaded)]
    if options.path:
        places = [options.path]
    candidates = [folder.resolve() for place in places for folder in (place, place / "public")]
    folders = [folder for folder in dict.fromkeys(candidates) if (folder / MANIFEST).is_file()]
    for folder in folders:
        if checksum(folder / MANIFEST) == list_files(client, options.slug)[MANIFEST]["sha256"]:
            try:
                with suppress(_ChangedFileError):
                    return options.check(partial(_unchanged_file, folder), options.file)
            except ClientError as error:
                raise ClientError(f"{error}\nNothing was sent.") from error
    if options.path:
        remark("note", [f"{options.path} lacks {options.slug}'s public files, so only the server checks"])
    return []


def _unchanged_file(folder: Path, name: str) -> Path:
    if name != MANIFEST and checksum(folder / name) != manifest_checksums(folder).get(name):
        raise _ChangedFileError
    return folder / name


def _receipt(row: dict[str, Any]) -> str:
    if row["duplicate"]:
        return f"The server already has this file as submission {row['id']}, so it used no more quota."
    received = local_time(row["received_at"])
    return f"Submission {row['id']} was received at {received}. SHA-256: {row['sha256']}"


def _print_quota(quota: dict[str, Any]) -> None:
    parts = []
    if quota["left_today"] is not None:
        parts.append(f"{quota['left_today']} today (resets at {local_time(quota['resets_at'])})")
    if quota["left_in_total"] is not None:
        parts.append(f"{quota['left_in_total']} in total")
    print(f"Submissions left: {', '.join(parts) or 'no limit'}")


def own_submissions(client: Client, slug: str) -> list[dict[str, Any]]:
    """Return the team's submissions, and keep all that is signed."""
    evidence.keep(rows := client.ask("GET", "competitions", slug, "submissions"))
    evidence.keep_statements(client, slug)
    return rows


def run_submissions(client: Client, options: Namespace) -> None:
    rows = own_submissions(client, options.slug)
    if options.json:
        print_json({"submissions": rows})
    elif options.csv:
        names = ["id", "received_at", "status", "quiz_score", "test_score", "held_back", "final", "late"]
        print_csv(rows, [*names, "file_name", "sha256", "message", "error"])
    elif rows:
        print_table(map(_table_row, rows), ("id", "received", "status", "quiz", "test", "file", "message"))
    else:
        print(f"No submissions yet. Send one with: holdout submit {options.slug} -f FILE")


def _table_row(row: dict[str, Any]) -> tuple[object, ...]:
    status = "no significant improvement" if row["held_back"] else row["status"]
    status = ", ".join([status, *(mark for mark in ("final", "late") if row[mark])])
    message = " | ".join(filter(None, (row["message"], row["error"])))
    received = local_time(row["received_at"])
    return row["id"], received, status, row["quiz_score"], row["test_score"], row["file_name"], message


def run_receipts(client: Client, options: Namespace) -> None:
    route = ("competitions", options.slug)
    signed = client.ask("GET", *route, "statements")
    if not signed["terms"]:
        raise ClientError(
            f"{options.slug} signs no receipts: it has not opened, or opened before they were signed"
        )
    evidence.save(signed["statements"])  # first, since they are also for someone who has no team any more
    rows = [row for row in client.ask("GET", *route, "submissions") if not row["late"]]
    evidence.save(rows)
    present = {row["sha256"] for row in rows}
    lost = [each for each in evidence.lost_uploads(signed["commitment"]) if each["sha256"] not in present]
    remark(
        "warning", [f"a restore lost your upload of {local_time(each['at'])}. Send it again" for each in lost]
    )
    folder, kinds = (
        evidence.folder_for(signed["commitment"]),
        [each["statement"]["kind"] for each in signed["statements"]],
    )
    if options.json:
        print_json({"folder": str(folder), **signed, "submissions": rows})
        return
    print(f"Kept {len(rows):,} receipt(s) and {len(kinds):,} other signed statement(s) in {folder}")
    print("`holdout verify` finds them there. On another machine, give it that folder with --receipt.")
    if not {"close", "reveal"} & set(kinds):
        print("Run this again just after the close, whose statement vouches for every team's entries.")


def run_select(client: Client, options: Namespace) -> None:
    method = "DELETE" if options.drop else "PUT"
    row = client.ask(method, "submissions", options.id, "final")
    if options.json:
        print_json(row)
    else:
        state = "now" if row["final"] else "not"
        print(f"Submission {row['id']} is {state} one of your team's chosen finals.")
