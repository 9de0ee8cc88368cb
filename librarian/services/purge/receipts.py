"""A purge's receipt: a statement about the audit log's head, signed with Ed25519."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from librarian.domain.errors import BadInput
from librarian.formats.charset import decode
from librarian.formats.folders import why_unreadable
from librarian.store.home.key_files import FOLDER, ensure_secret
from librarian.store.home.private import write_whole

RECEIPTS = "receipts"
PUBLIC_KEY = "receipts.pub"
_SIGNING_KEY = "receipts.key"
_KIND = "dreaming-librarian purge receipt 1"
_MAX_BYTES = 16 * 1024**2  # a million ids


@dataclass(frozen=True, kw_only=True)
class ReceiptCheck:
    passed: bool
    problems: tuple[str, ...]
    statement: dict[str, Any]
    public_key: str  # in hex
    key_is_known: bool  # it is the one given, or this home's; otherwise the receipt only vouches for itself
    in_log: bool | None = None  # whether this home's audit log has the signed head, if it is this home's key


def _signed_bytes(statement: Any) -> bytes:
    return json.dumps(statement, sort_keys=True, separators=(",", ":")).encode()


def write_receipt(home: Path, facts: dict[str, Any]) -> Path:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    key = Ed25519PrivateKey.from_private_bytes(ensure_secret(home, _SIGNING_KEY))
    statement, public = {"kind": _KIND, **facts}, key.public_key().public_bytes_raw().hex()
    signature = key.sign(_signed_bytes(statement)).hex()
    receipt = {"statement": statement, "public_key": public, "signature": signature}
    path = home / RECEIPTS / f"{facts['change']}-{facts['log_head'][:8]}.json"
    write_whole(home / FOLDER / PUBLIC_KEY, public + "\n")
    write_whole(path, json.dumps(receipt, indent=2) + "\n")
    return path


def check_receipt(path: Path, key: str | None) -> ReceiptCheck:
    """Needs no store. `key` is the signer's public key: in hex, or the path of a file that holds it."""
    from cryptography.exceptions import InvalidSignature
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

    try:
        receipt = json.loads(_read(path))
        statement, named = receipt["statement"], str(receipt["public_key"]).lower()
        if statement["kind"] != _KIND or not isinstance(statement["log_head"], str):
            raise ValueError
        signature = bytes.fromhex(receipt["signature"])
        public = Ed25519PublicKey.from_public_bytes(bytes.fromhex(named))
    except (ValueError, KeyError, TypeError, RecursionError):
        raise BadInput(f"{path} is not a purge receipt, or has been damaged") from None
    problems = []
    try:
        public.verify(signature, _signed_bytes(statement))
    except InvalidSignature:
        problems.append("the signature does not match the statement: the receipt was altered")
    if receipt.keys() != {"statement", "public_key", "signature"}:
        problems.append("it has fields that nobody signed")
    if key is not None and _public_key(key) != named:
        problems.append("it was signed with another key")
    known = key is not None and not problems
    return ReceiptCheck(
        passed=not problems,
        problems=tuple(problems),
        statement=statement,
        public_key=named,
        key_is_known=known,
    )


def _public_key(key: str) -> str:
    text = key if len(key) == 64 and not Path(key).exists() else _read(Path(key))
    with suppress(ValueError):
        if len(raw := bytes.fromhex(text.strip())) == 32:
            return raw.hex()
    raise BadInput(f"{key} is not a public key, which is 64 hex digits")


def _read(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            return "".join(decode([stream.read(_MAX_BYTES)]))
    except OSError as error:
        raise BadInput(f"{path}: {why_unreadable(error)}") from None
