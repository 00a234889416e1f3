"""Signing a competition's statements with Ed25519. Keys and signatures are written in hexadecimal."""

from collections.abc import Mapping
from typing import Any

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from scoring.results.commitment import canonical


def new_key() -> str:
    return Ed25519PrivateKey.generate().private_bytes_raw().hex()


def public_half(key: str) -> str:
    return Ed25519PrivateKey.from_private_bytes(bytes.fromhex(key)).public_key().public_bytes_raw().hex()


def sign(key: str, statement: Mapping[str, Any]) -> str:
    return Ed25519PrivateKey.from_private_bytes(bytes.fromhex(key)).sign(canonical(statement)).hex()


def is_signed(public_key: str, statement: Mapping[str, Any], signature: str) -> bool:
    try:
        key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(public_key))
        key.verify(bytes.fromhex(signature), canonical(statement))
    except (InvalidSignature, ValueError):
        return False
    return True
