"""The hash, published at the opening, that fixes a competition's files and judging rules."""

import hashlib
import json
import secrets
from collections.abc import Mapping
from dataclasses import dataclass

from scoring.results.ranking import DECIMALS, TIE_RULE

ANSWER_KEYS = ("secret/quiz.csv", "secret/test.csv")


@dataclass(frozen=True)
class Rules:
    """How a competition is judged. The metric's parameters are in the manifest, which is committed too."""

    metric: str
    finals: int
    leaderboard: str  # "plain" or "ladder"

    def to_json(self) -> dict[str, str | int]:
        return {
            "decimals": DECIMALS,
            "finals": self.finals,
            "leaderboard": self.leaderboard,
            "metric": self.metric,
            "tie_rule": TIE_RULE,
        }


def new_salt() -> str:
    """Return 256 random bits, without which a guess at the answers could be tried against the commitment."""
    return secrets.token_hex(32)


def committed_files(checksums: Mapping[str, str]) -> dict[str, str]:
    """Keep the public files and the two answer keys. Other secrets, such as id mappings, are never revealed."""
    for name in ANSWER_KEYS:
        if name not in checksums:
            raise ValueError(f"a commitment needs the checksum of {name}")
    names = [name for name in sorted(checksums) if name.startswith("public/") or name in ANSWER_KEYS]
    return {name: checksums[name] for name in names}


def compute_commitment(salt: str, checksums: Mapping[str, str], rules: Rules) -> str:
    """Return the commitment as 64 hexadecimal digits. `checksums` is keyed like "public/training.csv"."""
    files = committed_files(checksums)
    statement = {"files": files, "rules": rules.to_json(), "salt": salt, "scheme": "holdout-commitment-1"}
    return hashlib.sha256(json.dumps(statement, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
