"""Splits the lines of a TSV or CSV file into cells, whatever separates them."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from language.corpus.columns import SAMPLE_ROWS, Row, is_bilingual
from language.decoding import Text
from language.errors import InputError
from language.scripts import HAN, language_of

SEPARATORS = ["\t", "|||", ",", ";", "|", "=", "，", "："]
_HAN = re.compile(f"[{HAN}]")
_LETTER = re.compile("[A-Za-z]")
_EXCEL_HINT = re.compile(r'"?sep=(.)"?')


def find_separator(text: Text) -> str | None:
    """Return the separator that parts Chinese from English on most lines, if one does."""
    lines = list(islice((line for line in text if line.strip()), SAMPLE_ROWS))
    if lines and (hint := _EXCEL_HINT.fullmatch(lines[0])):
        return hint[1]
    stray_letters = {}
    for separator in SEPARATORS:
        rows = [line.split(separator) for line in lines]
        if sum(map(is_bilingual, rows)) >= (0.3 if separator == "\t" else 0.5) * len(rows) > 0:
            chinese = (cell for row in rows for cell in row if _HAN.search(cell))
            stray_letters[separator] = sum(len(_LETTER.findall(cell)) for cell in chinese)
    # Sentences hold commas too, but cutting at those leaves English in the Chinese cells.
    best = min(stray_letters, key=stray_letters.__getitem__, default=None)
    return "\t" if "\t" in stray_letters else best


def read_rows(text: Text, separator: str) -> Iterator[Row]:
    if len(separator) == 1 and _is_quoted(text, separator):
        rows = _quoted_rows(text, separator)
    else:
        rows = (line.split(separator) for line in text if not line.startswith("```"))
    return rows if separator == "\t" else _rejoin_sentences(rows, separator, text.name)


def _is_quoted(text: Text, separator: str) -> bool:
    """Are quotation marks a spreadsheet's packaging, or part of the sentences?"""
    mark = re.escape(separator)
    cell = re.compile(rf'(?:^|{mark}) ?(?:"((?:[^"]|"")*+)"(?= *(?:{mark}|$))|([^{mark}]*))')
    packaging = speech = 0
    for line in (line for line in text if '"' in line):
        cells = cell.findall(line)
        if line.count('"') % 2:
            continue  # half of a cell that spans lines, or half of a quotation
        if any('"' in bare for _, bare in cells):
            speech += 1
        elif any(re.search(f'[",{mark}]|^ | $', inside) for inside, _ in cells):
            packaging += 1  # a spreadsheet had to quote this
        elif separator != "\t" or not any(language_of(bare) == "zh" for _, bare in cells):
            packaging += 1  # some programs quote every cell
        else:
            speech += 1
    return packaging > speech or (not speech and separator != "\t")


def _quoted_rows(text: Text, separator: str) -> Iterator[Row]:
    lines = (f"{line.rstrip(' ')}\n" for line in text)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line_number = 0
    try:
        for row in reader:
            line_number = reader.line_num
            yield row
    except csv.Error as error:
        raise InputError(
            f"{text.name}, line {line_number + 1}: a quotation mark is out of place, "
            f"or the cell is far too long ({error})."
        ) from None


def _rejoin_sentences(rows: Iterable[Row], separator: str, name: str) -> Iterator[Row]:
    """Typed by hand, 你好,Hello, Tom has a cell too many. Put such sentences together again."""
    rows = iter(rows)
    first_rows = list(islice(rows, SAMPLE_ROWS))
    width = min((len(row) for row in first_rows if is_bilingual(row)), default=0)
    for number, row in enumerate((row for part in (first_rows, rows) for row in part), start=1):
        while len(row) > width > 0 and not row[-1].strip():
            row = row[:-1]
        while len(row) > width > 0 and is_bilingual(row):
            languages = [language_of(cell) for cell in row]
            joints = [
                index
                for index in range(1, len(row))
                if (languages[index - 1] == languages[index] and (width == 2 or languages[index]))
                or (row[index - 1][-1:].isdigit() and re.match(r"\d{3}\b", row[index]))
                or (width == 2 and not languages[index] and index == len(row) - 1)
            ]
            if not joints or (width > 2 and len(joints) != len(row) - width):
                raise InputError(
                    f"{name}, row {number} has {len(row)} cells where others have {width}. "
                    f"Put quotation marks round sentences that hold {separator!r}."
                )
            at = joints[0]
            row = [*row[: at - 1], row[at - 1] + separator + row[at], *row[at + 1 :]]
        yield row
