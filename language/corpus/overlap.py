"""Hashes of a model's training sentences, to tell later whether a test set was among them."""

import hashlib
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from language.errors import InputError
from language.normalize import fold, letters_of
from language.pairs import Pair

SEEN = "seen.npy"


def seen_bytes(normalized: Iterable[Pair], earlier: np.ndarray | None = None) -> bytes:
    """Return the content of a `SEEN` file. `earlier` is that of a model that training continues."""
    hashes = _hashes(letters_of(text) for pair in normalized for text in pair)
    file = io.BytesIO()
    np.save(file, np.union1d(hashes, hashes if earlier is None else earlier))
    return file.getvalue()


def load_seen(folder: Path) -> np.ndarray | None:
    if not (path := folder / SEEN).is_file():
        return None
    try:
        return np.asarray(np.load(io.BytesIO(path.read_bytes()), allow_pickle=False))
    except (ValueError, EOFError):
        raise InputError(f"{path} is cut off or damaged. Copy it again.") from None


def count_seen(pairs: Sequence[Pair], seen: np.ndarray) -> int:
    """Count the pairs with either side in `seen`, whatever its script, case or punctuation."""
    hashes = _hashes(fold(text) for pair in pairs for text in pair)
    return int(np.isin(hashes, seen).reshape(-1, 2).any(axis=1).sum())


def _hashes(texts: Iterable[str]) -> np.ndarray:
    digests = (hashlib.blake2s(t.encode(errors="replace"), digest_size=8).digest() for t in texts)
    return np.frombuffer(b"".join(digests), "<u8")
