"""The hash, published at the opening, that fixes a competition's files and judging rules."""

import hashlib
import json
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from scoring.results.ranking import DECIMALS, TIE_RULE

ANSWER_KEYS = ("secret/quiz.csv", "secret/test.csv")


@dataclass(frozen=True)
class Rules:
    """How a competition is judged. The metric's parameters are in the manifest, which is committed too."""

    metric: str
    finals: int
    leaderboard: str  # "plain" or "ladder"
    public_key: str = ""  # which signs the receipts. Version 1 has none

    @property
    def version(self) -> int:
        return 2 if self.public_key else 1

    def to_json(self) -> dict[str, str | int]:
        added: dict[str, str | int] = {"distinct_finals": True, "public_key": self.public_key}
        return (added if self.public_key else {}) | {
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


def committed_terms(salt: str, checksums: Mapping[str, str], rules: Rules) -> dict[str, Any]:
    """Return what is hashed. In version 2 it can be shown at the opening, as the secrets are hashed once more."""
    secret = {"files": committed_files(checksums), "salt": salt}
    terms = {"rules": rules.to_json(), "scheme": f"holdout-commitment-{rules.version}"}
    return terms | (secret if rules.version == 1 else {"sealed": hash_of(secret)})


def compute_commitment(salt: str, checksums: Mapping[str, str], rules: Rules) -> str:
    """Return the commitment as 64 hexadecimal digits. `checksums` is keyed like "public/training.csv"."""
    return hash_of(committed_terms(salt, checksums, rules))


def canonical(value: object) -> bytes:
    """Write JSON in the one form that is hashed and signed."""
    return json.dumps(value, sort_keys=True, separators=(",", ":")).encode()


def hash_of(value: object) -> str:
    return hashlib.sha256(canonical(value)).hexdigest()
