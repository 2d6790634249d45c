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
_OTHER_HEADING = re.compile(
    r"source|target|(?:reference )?translation|reference|src|tgt|trg|id"
    r"|原文|译文|源语言|目标语言|序号|编号"
)
_NOTES_HEADING = re.compile(
    "备注|说明|来源|出处|类别|分类|主题|notes?|comments?|author|category|topic"
)
_NUMBERING = re.compile(r"\d+[.、)）](?!\d) ?")
_NOT_A_SENTENCE = re.compile(r"\S*[\d_/@]\S*(?<![.?!])|.*[āǎēěīǐōǒūǔǖǘǚǜ].*")  # ids, links, pinyin


class NoColumnError(InputError):
    """The table lacks one of the languages."""


def is_bilingual(row: Row) -> bool:
    return {"zh", "en"} <= set(map(language_of, row))


def pairs_from_rows(
    rows: Iterable[Row], name: str, columns: str | None = None, has_header: bool = False
) -> Iterator[Pair]:
    filled = (row for row in rows if "".join(row).strip("-: \t"))  # nor Markdown's ruled line
    first_rows = list(islice(filled, SAMPLE_ROWS))
    if not first_rows:
        return
    start = 1 + _header_end(first_rows[1:]) if has_header else _header_end(first_rows)
    header, body = first_rows[start - 1] if start else [], first_rows[start:]
    if columns:
        chosen = _chosen_columns(columns, header, max(map(len, first_rows)), name)
    else:
        chosen = [_find_column(body, header, side, name) for side in LANGUAGES]
    # "1. 你好" beside "Hello" would teach a model to drop numbers.
    skips = [len(body) > 2 and all(_NUMBERING.match(_cell(row, c)) for row in body) for c in chosen]
    for row in chain(body, filled):
        cells = [_cell(row, column) for column in chosen]
        for side in (0, 1):
            if skips[side] and (number := _NUMBERING.match(cells[side])):
                cells[side] = cells[side][number.end() :]
        if any(cells) and row != header:  # files joined end to end repeat the header
            yield Pair(*cells)


def _cell(row: Row, column: int) -> str:
    return " ".join(row[column].split()) if column < len(row) else ""


def is_header(row: Row) -> bool:
    cells = [cell.strip().lower() for cell in row]
    named = {side for side in LANGUAGES for cell in cells if _HEADINGS[side].fullmatch(cell)}
    generic = [language_of(cell) for cell in cells if _OTHER_HEADING.fullmatch(cell)]
    # 原文 beside 译文 is a header, but 原文 beside "source" may be a glossary's entry.
    return len(named) + max(generic.count("zh"), generic.count("en")) >= 2


def _header_end(rows: Sequence[Row]) -> int:
    """Return how many rows at the top are titles or a header."""
    titles = 0
    for index, row in enumerate(rows[:10]):
        if is_header(row):
            return index + 1
        cells = [cell.strip() for cell in row if cell.strip()]
        are_labels = len(set(cells)) == len(cells) and not re.search("[.。?？!！]", "".join(cells))
        if is_bilingual(row):
            if index > titles or not are_labels:  # a title in both languages needs a header below
                break
        elif index == titles and (len(cells) == 1 or are_labels):
            titles += 1
    return titles if any(map(is_bilingual, rows[titles:])) else 0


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
    candidates = [c for c in found if not _is_bookkeeping(found[c], _cell(header, c))] or list(
        found
    )
    if language == "en":  # Latin letters may be French or pinyin, which only a heading can tell
        headed = [c for c in found if _HEADINGS["en"].fullmatch(_cell(header, c).lower())]
        candidates = headed or candidates
    if len(candidates) > 1:
        numbers = " and ".join(str(column + 1) for column in candidates)
        raise InputError(
            f"{name} has more than one {NAMES[language]} column: {numbers}. {HOW_TO_PICK}"
        )
    return candidates[0]


def _is_bookkeeping(cells: Sequence[str], heading: str) -> bool:
    """Is this a column of ids, labels or notes?"""
    wordings = {re.sub(r"\d+", "", cell) for cell in cells}
    return (
        bool(_NOTES_HEADING.fullmatch(heading.lower()))
        or sum(bool(_NOT_A_SENTENCE.fullmatch(cell)) for cell in cells) > len(cells) / 2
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
