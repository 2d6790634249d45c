"""Bytes to text, in the encodings that Chinese and English files are saved in."""

import io
from collections.abc import Iterator

import charset_normalizer

from language.errors import InputError

ENCODINGS = ["utf_8", "utf_16", "gb18030"]  # GB18030 contains GBK


class Text:
    """A text file's content. Each loop over it decodes line by line, to spare memory."""

    def __init__(self, data: bytes, name: object) -> None:
        # threshold=1: garbled lines are for the cleaning to count, not a reason to refuse a file.
        found = charset_normalizer.from_bytes(data, cp_isolation=ENCODINGS, threshold=1).best()
        if found is None:
            raise InputError(f"{name} is not text in UTF-8, UTF-16 or GBK. Save it as UTF-8.")
        self.name = str(name)
        self._data = data
        self._encoding = found.encoding

    def __iter__(self) -> Iterator[str]:
        """Yield the lines, without their line ends and byte order marks."""
        for line in io.TextIOWrapper(io.BytesIO(self._data), self._encoding):
            yield line.removesuffix("\n").removeprefix("\ufeff")
