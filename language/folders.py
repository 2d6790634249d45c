"""Stored folders: written whole or not at all, and checked when they are read."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from language.errors import InputError

FORMAT_VERSION = 1
MANIFEST = "config.json"


def checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def write_files(folder: Path, files: Mapping[str, bytes], overwrite: bool = False) -> None:
    """Write `files` so that a crash or a full disk leaves no half-written one.

    Writing the same content again is harmless; other content needs `overwrite`.
    """
    changed = [
        name
        for name, data in files.items()
        if not (folder / name).exists() or (folder / name).read_bytes() != data
    ]
    taken = [name for name in changed if (folder / name).exists()]
    if taken and not overwrite:
        raise InputError(
            f"{folder} already holds a different {taken[-1]}. Choose another folder, "
            "or replace it with --overwrite (in Python, overwrite=True)."
        )
    for parent in {folder, *((folder / name).parent for name in changed)}:
        parent.mkdir(parents=True, exist_ok=True)
    drafts = {folder / name: folder / f"{name}.partial" for name in changed}
    try:
        for name in changed:
            with drafts[folder / name].open("wb") as file:
                file.write(files[name])
                file.flush()
                os.fsync(file.fileno())
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def json_bytes(value: object) -> bytes:
    # backslashreplace: a file name in the wrong encoding must not stop a report.
    text = json.dumps(value, indent=2, ensure_ascii=False) + "\n"
    return text.encode("utf-8", "backslashreplace")


def manifest_bytes(kind: str, **content: object) -> bytes:
    return json_bytes({"kind": kind, "format_version": FORMAT_VERSION, **content})


def read_file(path: Path, expected_checksum: str | None = None) -> bytes:
    if not path.is_file():
        raise InputError(f"{path} is missing. Check the name, or copy the whole folder again.")
    data = path.read_bytes()
    if expected_checksum is not None and checksum(data) != expected_checksum:
        raise InputError(
            f"{path} is cut off, or belongs to another folder. Copy the whole folder again."
        )
    return data


def parse_manifest(data: bytes, path: Path, *kinds: str) -> dict[str, Any]:
    """Return a manifest's content, if it is of one of `kinds` and this release can read it."""
    try:
        manifest = dict(json.loads(data))
        kind, version = manifest["kind"], int(manifest["format_version"])
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is damaged, or was not written by transformer-keras.") from None
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version}, and this release reads up to "
            f"{FORMAT_VERSION}. Update transformer-keras."
        )
    if kind not in kinds:
        raise InputError(f"{path} describes a {kind}, but a {' or '.join(kinds)} is needed here.")
    return manifest


def read_manifest(folder: Path, *kinds: str) -> dict[str, Any]:
    return parse_manifest(read_file(folder / MANIFEST), folder / MANIFEST, *kinds)
