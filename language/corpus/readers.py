"""Sentence pairs from whatever files people have. The content decides, not the file's name."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from language.corpus import cedict, delimited, formats
from language.corpus.archives import unpack
from language.corpus.columns import (
    HOW_TO_PICK,
    SAMPLE_ROWS,
    NoColumnError,
    is_header,
    pairs_from_rows,
)
from language.corpus.download import locate
from language.decoding import Text
from language.errors import InputError
from language.pairs import NAMES, Language, Pair, other
from language.scripts import language_of

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx and .xls


class _OneLanguage(NamedTuple):
    text: Text
    language: Language


def read_pairs(*sources: str | Path, columns: str | None = None) -> list[Pair]:
    """Read and merge `sources`. A Chinese-only and an English-only file in a row are aligned."""
    pairs: list[Pair] = []
    waiting = None
    for source in sources:
        before = len(pairs)
        for name, data in unpack(locate(source)):
            content = _read_file(name, data, columns)
            if not isinstance(content, _OneLanguage):
                _refuse_lone_file(waiting)
                pairs.extend(content)
            elif waiting and waiting.language != content.language:
                pairs.extend(_align(waiting, content))
                waiting = None
            else:
                _refuse_lone_file(waiting)
                waiting = content
        if len(pairs) == before and not waiting:
            raise InputError(f"{source} holds no sentence pairs.")
    _refuse_lone_file(waiting)
    return pairs


def _read_file(name: str, data: bytes, columns: str | None) -> Iterable[Pair] | _OneLanguage:
    if data.startswith(_WORKBOOK_SIGNATURES):
        return _read_workbook(name, data, columns)
    text = Text(data, name)
    lines = list(islice((line.strip() for line in text if line.strip()), SAMPLE_ROWS))
    if not lines:
        return []
    if cedict.is_cedict(text):
        return cedict.dictionary_pairs(text)
    if formats.is_json(text):
        return pairs_from_rows(formats.json_rows(text), name, columns, has_header=True)
    if lines[0].startswith(("<?xml", "<tmx", "<!DOCTYPE tmx")):
        return pairs_from_rows(formats.tmx_rows(text), name, columns, has_header=True)
    if separator := delimited.find_separator(text):
        return pairs_from_rows(delimited.read_rows(text, separator), name, columns)
    languages = Counter(map(language_of, lines))
    if min(languages["zh"], languages["en"]) > 0.4 * len(lines) or not set(languages) - {None}:
        raise InputError(f"{name} does not hold Chinese and English side by side, a pair a line.")
    return _OneLanguage(text, "zh" if languages["zh"] >= languages["en"] else "en")


def _read_workbook(name: str, data: bytes, columns: str | None) -> list[Pair]:
    pairs: list[Pair] = []
    lacking = []
    for title, rows in formats.workbook_sheets(data, name):
        try:
            pairs.extend(pairs_from_rows(rows, f"{name} (sheet {title})", columns))
        except NoColumnError as error:  # a sheet of notes is fine, if another has the corpus
            lacking.append(error)
    if lacking and not pairs:
        raise lacking[0]
    return pairs


def _align(first: _OneLanguage, second: _OneLanguage) -> Iterator[Pair]:
    zh, en = (first.text, second.text) if first.language == "zh" else (second.text, first.text)
    zh_lines, en_lines = ([" ".join(line.split()) for line in text] for text in (zh, en))
    for lines in (zh_lines, en_lines):
        while not lines[-1]:
            lines.pop()
    counts = len(zh_lines), len(en_lines)
    if counts[0] != counts[1]:  # then empty lines are spacing, and not missing translations
        zh_lines, en_lines = list(filter(None, zh_lines)), list(filter(None, en_lines))
    if len(zh_lines) != len(en_lines):
        raise InputError(
            f"{zh.name} has {counts[0]} lines but {en.name} has {counts[1]}. "
            "Aligned files need the same number."
        )
    start = is_header([zh_lines[0], en_lines[0]])
    return filter(any, map(Pair, zh_lines[start:], en_lines[start:]))


def _refuse_lone_file(file: _OneLanguage | None) -> None:
    if file:
        missing = NAMES[other(file.language)]
        raise InputError(
            f"{file.text.name} has no {missing} column. If it is one of two aligned files, name "
            f"the {missing} file right after it. If it is a table, separate its columns with "
            f"tabs or commas. {HOW_TO_PICK}"
        )
