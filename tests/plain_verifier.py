"""A verifier of version 2 bundles that follows docs/bundle.md, and uses nothing of Holdout's.

It scores plain `user,item,prediction` files by RMSE, and leaves milestones out. A fault is an AssertionError.
"""

import csv
import hashlib
import io
import json
import math
import zipfile
from datetime import datetime

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

moment = datetime.fromisoformat


def canonical(value):
    return json.dumps(value, sort_keys=True, separators=(",", ":")).encode()


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def verify(path, held):
    archive = zipfile.ZipFile(path)
    head, chain, receipts, teams, board = (
        json.loads(archive.read(f"{name}.json")) for name in ("bundle", "chain", "receipts", "teams", "board")
    )
    rules, standing = head["rules"], {team["id"]: team["standing"] for team in teams}
    sealed = sha256(canonical({"files": head["checksums"], "salt": head["salt"]}))
    commitment = sha256(canonical({"rules": rules, "scheme": "holdout-commitment-2", "sealed": sealed}))
    assert commitment == head["commitment"]
    for name in archive.namelist():
        assert name[:7] not in ("public/", "secret/") or sha256(archive.read(name)) == head["checksums"][name]
    signed = follow(chain, commitment, Ed25519PublicKey.from_public_bytes(bytes.fromhex(rules["public_key"])))
    end = next(each["statement"]["number"] for each in chain if each["statement"]["kind"] == "reveal")
    held = [one for one in held if one["statement"]["kind"] != "restore" or one["statement"]["number"] <= end]
    assert all({"statement": each["statement"], "signature": each["signature"]} in chain for each in held)
    assert [row["submission"] for row in receipts] == list(signed) == sorted(signed)
    for row in receipts:
        own = signed[row["submission"]]
        assert all(row[name] == own[name] for name in ("team", "sha256", "size"))
        assert moment(row["received_at"]) == moment(own["at"])
        assert (own["kind"] == "baseline") == (standing[row["team"]] == "reference")
    finals = [row for row in receipts if row["final"]]
    for row in finals:
        data = archive.read(f"finals/{row['submission']}.csv")
        assert sha256(data) == row["sha256"]
        for on in ("quiz", "test"):
            assert abs(rmse(data, archive.read(f"secret/{on}.csv")) - row[f"{on}_score"]) <= 5.0001e-5
    for team in standing:
        own = [row for row in receipts if row["team"] == team and row["status"] == "scored"]
        own *= standing[team] != "disqualified"
        due = [row for row in own if row["chosen"]][: rules["finals"]]
        for row in sorted(own, key=lambda row: (row["quiz_score"], row["submission"])):
            firsts = [each["same_as"] or each["submission"] for each in (row, *due)]
            due += [row] * (len(due) < rules["finals"] and firsts[0] not in firsts[1:])
        assert {row["submission"] for row in due} == {
            row["submission"] for row in finals if row["team"] == team
        }
    rows, ranks = {}, iter(range(1, len(teams) + 1))
    for row in sorted(finals, key=lambda row: (row["test_score"], row["submission"])):
        if row["team"] not in rows:
            rank = next(ranks) if standing[row["team"]] == "ranked" else None
            rows[row["team"]] = [rank, row["submission"], row["test_score"]]
    assert [(row["team"], [row["rank"], row["submission"], row["score"]]) for row in board] == [*rows.items()]


def follow(chain, commitment, key):
    previous, state, signed, until = commitment, "reopening", {}, {}
    for number, link in enumerate(chain, 1):
        said, kind = link["statement"], link["statement"]["kind"]
        key.verify(bytes.fromhex(link["signature"]), canonical(said))
        assert (said["commitment"], said["number"], said["previous"]) == (commitment, number, previous)
        previous = sha256(canonical(link))
        assert state != "reveal" or kind in ("late", "restore")
        if state == "close" and kind in ("receipt", "merge"):
            assert kind == "receipt" and said["team"] in until and moment(said["at"]) < until[said["team"]]
        if kind in ("receipt", "baseline"):
            assert signed.setdefault(said["submission"], said) is said
        for row in list(signed.values()):
            if kind == "merge" and row["team"] == said["team"]:
                signed[row["submission"]] = row | {"team": said["into"]}
            elif kind == "removal" and (row["kind"], row["team"]) == ("baseline", said["team"]):
                del signed[row["submission"]]
        if kind == "extension" and said["deadline"] == "close":
            until[said["team"]] = moment(said["until"])
        state = kind if kind in ("close", "reopening", "reveal") else state
    assert state == "reveal"
    return signed


def rmse(predictions, answers):
    sent, right = (list(csv.reader(io.StringIO(data.decode())))[1:] for data in (predictions, answers))
    guess = {(row[0], row[1]): float(row[2]) for row in sent}
    return math.sqrt(sum((guess[row[0], row[1]] - float(row[2])) ** 2 for row in right) / len(right))
