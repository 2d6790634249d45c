"""Finds the Chinese and the English column of a table, and passes over titles and headers."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from language.errors import InputError
from language.pairs import LANGUAGES, NAMES, Language, Pair, other
from language.scripts import language_of

Row = list[str]
SAMPLE_ROWS = 500
HOW_TO_PICK = "Pick the columns by number or name: --columns CHINESE,ENGLISH."

_SUFFIX = (
    r"(?:[-_ (（]*(?:cn|hans|hant|tw|us|gb|text|sentences?|translation|句子|原文|译文|翻译|术语))*"
)
_HEADINGS = {
    "zh": re.compile(
        rf"(?:.*\.)?(?:zho?|cn|chn?|chs|cmn|chinese|(?:简体)?中文|汉语){_SUFFIX}[)）]?"
    ),
    "en": re.compile(rf"(?:.*\.)?(?:eng?|english|英文|英语){_SUFFIX}[)）]?"),
}
_OTHER_HEADING = re.compile(r"source|target|src|tgt|trg|id|原文|译文|源语言|目标语言|序号|编号")
_NOT_A_SENTENCE = re.compile(r"\S*[\d_/@]\S*(?<![.?!])|.*[āǎēěīǐōǒūǔǖǘǚǜ].*")  # ids, links, pinyin


class NoColumnError(InputError):
    """The table lacks one of the languages."""


def is_bilingual(row: Row) -> bool:
    return {"zh", "en"} <= set(map(language_of, row))


def pairs_from_rows(rows: Iterable[Row], name: str, columns: str | None = None) -> Iterator[Pair]:
    filled = (row for row in rows if "".join(row).strip())
    first_rows = list(islice(filled, SAMPLE_ROWS))
    if not first_rows:
        return
    start = _header_end(first_rows)
    header = first_rows[start - 1] if start else []
    if columns:
        zh, en = _chosen_columns(columns, header, max(map(len, first_rows)), name)
    else:
        zh, en = (_find_column(first_rows[start:], header, side, name) for side in LANGUAGES)
    for row in chain(first_rows[start:], filled):
        pair = Pair(_cell(row, zh), _cell(row, en))
        if any(pair) and row != header:  # files joined end to end repeat the header
            yield pair


def _cell(row: Row, column: int) -> str:
    return " ".join(row[column].split()) if column < len(row) else ""


def _header_end(rows: Sequence[Row]) -> int:
    """Return how many rows at the top are titles or a header."""
    titles = 0
    for index, row in enumerate(rows[:10]):
        cells = [cell.strip().lower() for cell in row if cell.strip()]
        named = {side for side in LANGUAGES for cell in cells if _HEADINGS[side].fullmatch(cell)}
        generic = sum(bool(_OTHER_HEADING.fullmatch(cell)) for cell in cells)
        if len(named) + generic >= 2:
            return index + 1
        if is_bilingual(row) and len(cells) >= len([c for c in rows[-1] if c.strip()]):
            break
        labels = len(set(cells)) == len(cells) and not re.search("[.。?？!！]", "".join(cells))
        if index == titles and not is_bilingual(row) and (len(cells) == 1 or labels):
            titles += 1
    return titles if any(map(is_bilingual, rows[titles:])) and titles < 10 else 0


def _find_column(rows: Sequence[Row], header: Row, language: Language, name: str) -> int:
    found = {}
    for column in range(max(map(len, rows), default=0)):
        cells = [_cell(row, column) for row in rows]
        languages = list(map(language_of, cells))
        share = languages.count(language)
        is_credit = any(cell.startswith("CC-BY") for cell in cells[:3])  # as Tatoeba's files have
        if share >= max(0.3 * len(cells), languages.count(other(language)) + 1) and not is_credit:
            found[column] = [cell for cell in cells if cell]
    if not found:
        raise NoColumnError(f"{name} has no {NAMES[language]} column. {HOW_TO_PICK}")
    candidates = [c for c in found if not _is_bookkeeping(found[c])] or list(found)
    if language == "en":  # Latin letters may be French or pinyin, which only a heading can tell
        headed = [c for c in found if _HEADINGS["en"].fullmatch(_cell(header, c).lower())]
        candidates = headed or candidates
    if len(candidates) > 1:
        numbers = " and ".join(str(column + 1) for column in candidates)
        raise InputError(
            f"{name} has more than one {NAMES[language]} column: {numbers}. {HOW_TO_PICK}"
        )
    return candidates[0]


def _is_bookkeeping(cells: Sequence[str]) -> bool:
    """Is this a column of ids, labels or source notes?"""
    wordings = {re.sub(r"\d+", "", cell) for cell in cells}
    return (
        sum(bool(_NOT_A_SENTENCE.fullmatch(cell)) for cell in cells) > len(cells) / 2
        or len(wordings) <= len(cells) / 3
        or (len(cells) > 1 and len({cell[:8] for cell in cells}) == 1)
    )


def _chosen_columns(columns: str, header: Row, width: int, name: str) -> list[int]:
    known = {str(index + 1): index for index in range(width)}
    known |= {cell.strip().lower(): index for index, cell in enumerate(header)}
    chosen = [part.strip().lower() for part in re.split("[,，]", columns)]
    if len(chosen) != 2 or not all(part in known for part in chosen):
        raise InputError(
            f"--columns {columns} does not name two columns of {name}, which has: "
            f"{', '.join(known)}."
        )
    return [known[part] for part in chosen]
