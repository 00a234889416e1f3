"""Keeping receipts and signed statements, where `holdout verify` finds them by a bundle's commitment."""

import hashlib
import json
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from holdout_client import credentials
from holdout_client.api_client import Client
from holdout_client.errors import ClientError
from holdout_client.output import remark


def folder_for(commitment: str) -> Path:
    if not re.fullmatch("[0-9a-f]{64}", commitment):
        raise FileNotFoundError("the server named no commitment")
    return credentials.saved_path().parent / "receipts" / commitment


def kept_for(commitment: str) -> Path | None:
    """Return the folder of what was kept under a commitment, if anything was."""
    with suppress(OSError):
        if any((folder := folder_for(commitment)).glob("*.json")):
            return folder
    return None


def keep(answers: Iterable[dict[str, Any]]) -> None:
    """Save what is signed among the server's answers, or warn that it could not be."""
    try:
        save(answers)
    except ClientError as error:
        remark("warning", [str(error)])


def save(answers: Iterable[dict[str, Any]]) -> None:
    """Save what is signed among the server's answers. Nothing is overwritten, since each may be a proof."""
    try:
        for answer in answers:
            if answer.get("signature") and not answer.get("late"):
                _save(answer["statement"], answer["signature"])
    except OSError as error:
        raise ClientError(f"a signed receipt could not be kept ({error}). Save it from the site") from None


def lost_uploads(commitment: str) -> list[dict[str, Any]]:
    """Return the kept receipts that a kept restore has undone."""
    kept = []
    for path in sorted(folder_for(commitment).glob("*.json")):
        with suppress(OSError, ValueError, LookupError, TypeError):  # `verify` names a damaged file
            kept.append(json.loads(path.read_bytes())["statement"])
    restores = [each for each in kept if each["kind"] == "restore"]
    return [
        each
        for each in kept
        if each["kind"] == "receipt"
        and any(undo["number"] <= each["number"] and undo["at"] >= each["at"] for undo in restores)
    ]


def _save(statement: dict[str, Any], signature: str) -> None:
    text = json.dumps({"statement": statement, "signature": signature}, indent=1, sort_keys=True) + "\n"
    name = f"{int(statement['number']):06}-{hashlib.sha256(text.encode()).hexdigest()[:12]}.json"
    if not (path := folder_for(statement["commitment"]) / name).exists():
        credentials.write_whole(path, text)


def keep_statements(client: Client, slug: str) -> None:
    """Save the statements that concern everyone, such as the close. An earlier server has none."""
    with suppress(ClientError):
        keep(client.ask("GET", "competitions", slug, "statements")["statements"])
