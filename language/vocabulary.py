"""Tokens to ids and back, and the `.pkl` dictionaries that hold them."""

import io
import pickle
from collections.abc import Iterable, Sequence
from typing import NoReturn, Self

from language.errors import InputError

PAD, UNKNOWN, START, END = range(4)
SPECIAL_TOKENS = ("<pad>", "<unk>", "<s>", "</s>")

# Placeholders, which stand for text that is copied and not translated: see verbatim.py.
NUMBER_SLOTS = "①②③④"
TERM_SLOTS = "ⓐⓑⓒⓓ"
SLOTS = NUMBER_SLOTS + TERM_SLOTS

RESERVED_TOKENS = (*SPECIAL_TOKENS, *SLOTS)


class _PlainUnpickler(pickle.Unpickler):
    """A pickle runs code by naming a function or class. This one may name none."""

    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"it asks for {module}.{name}")


class Vocabulary:
    def __init__(self, tokens: Iterable[str]) -> None:
        self.tokens = list(dict.fromkeys([*RESERVED_TOKENS, *tokens]))
        self.ids = {token: index for index, token in enumerate(self.tokens)}

    def __len__(self) -> int:
        return len(self.tokens)

    def encode(self, tokens: Iterable[str]) -> list[int]:
        return [self.ids.get(token, UNKNOWN) for token in tokens]

    def decode(self, ids: Sequence[int]) -> list[str]:
        return [self.tokens[index] for index in ids if index >= len(SPECIAL_TOKENS)]

    def to_pickle(self) -> bytes:
        """Return a pickled plain `dict[str, int]`."""
        file = io.BytesIO()
        pickler = pickle.Pickler(file, protocol=4)
        pickler.fast = True  # no memo of shared objects: equal dictionaries give equal bytes
        pickler.dump(self.ids)
        return file.getvalue()

    @classmethod
    def from_pickle(cls, data: bytes, name: object) -> Self:
        try:
            ids = _PlainUnpickler(io.BytesIO(data)).load()
            vocabulary = cls(sorted(ids, key=ids.get))
        except Exception as error:  # pickle's manual: damaged data may raise nearly anything
            raise InputError(f"{name} is not a plain dictionary of tokens: {error}") from None
        if vocabulary.ids != ids or not all(isinstance(token, str) for token in ids):
            raise InputError(f"{name} does not number its tokens as transformer-keras does.")
        return vocabulary
