"""Reads JSON, TMX and workbooks as rows of cells. JSON and TMX begin with a header."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest
from typing import Any
from xml.etree import ElementTree

from language.corpus.columns import SAMPLE_ROWS, Row
from language.decoding import Text
from language.errors import InputError
from language.scripts import language_of

_JSON_START = re.compile(r'\{\s*(?:"|$)|\[\s*(?:[\[{"\]]|$)')
_XML_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_TMX_FORMATTING = ("bpt", "ept", "ph", "it", "ut")


def workbook_sheets(data: bytes, name: str) -> Iterator[tuple[str, Iterator[Row]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    def spell(value: object) -> str:
        return str(int(value) if isinstance(value, float) and value.is_integer() else value)

    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for title in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(title, load_merged_cells=False)
            if sheet.height:
                yield title, ([spell(value) for value in row] for row in sheet.iter_rows())
    except CalamineError as error:
        raise InputError(f"{name} is not a readable workbook: {error}") from None


def is_json(text: Text) -> bool:
    return bool(_JSON_START.match(next(filter(None, _json_lines(text)), "")))


def json_rows(text: Text) -> Iterator[Row]:
    """Read one JSON document, or one on each line."""
    filled = list(islice(filter(None, _json_lines(text)), 2))
    try:
        json.loads(filled[0])
        one_per_line = len(filled) > 1
    except ValueError:
        one_per_line = False
    if one_per_line:
        lines = ((number, line) for number, line in enumerate(_json_lines(text)) if line)
        return _record_rows(_parse_json(line, text.name, number) for number, line in lines)
    return _record_rows(_records(_parse_json("\n".join(_json_lines(text)), text.name, 0)))


def tmx_rows(text: Text) -> Iterator[Row]:
    return _record_rows(_translation_units(text))


def _json_lines(text: Text) -> Iterator[str]:
    """Blank out comments, and the code fence round JSON that was pasted from a chat."""
    return ("" if line.startswith(("```", "//", "#")) else line for line in map(str.strip, text))


def _parse_json(document: str, name: str, lines_before: int) -> Any:
    try:
        return json.loads(document)
    except json.JSONDecodeError as error:
        line = lines_before + error.lineno
        raise InputError(f"{name}, line {line} is not valid JSON: {error.msg}.") from None


def _records(document: Any) -> Iterable[Any]:
    if isinstance(document, list):
        return document
    parts = {key: value for key, value in document.items() if isinstance(value, list | dict)}
    if not parts:
        is_one_record = {"zh", "en"} <= set(map(language_of, map(str, document.values())))
        return [document] if is_one_record else map(list, document.items())  # {"你好": "Hello"}
    lists = [part for part in parts.values() if isinstance(part, list)]
    if records := [item for part in lists for item in part if isinstance(item, list | dict)]:
        return records  # {"data": [...]}
    columns = [list(p.values()) if isinstance(p, dict) else p for p in parts.values()]
    if len(columns) > 1 and (lists or all(map(str.isdigit, next(iter(parts.values()))))):
        return (
            dict(zip(parts, row, strict=True)) for row in zip_longest(*columns)
        )  # {"zh": [...], ...}
    return parts.values()  # {"1": {"zh": ..., "en": ...}, ...}


def _record_rows(records: Iterable[Any]) -> Iterator[Row]:
    flat = (dict(_leaves(record)) for record in records)
    first = list(islice(flat, SAMPLE_ROWS))
    keys = list(dict.fromkeys(key for record in first for key in record))
    yield keys
    for record in chain(first, flat):
        yield [record.get(key, "") for key in keys]


def _leaves(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    """{"translation": {"en": "Hi"}} gives ("translation.en", "Hi")."""
    if isinstance(value, list | dict):
        for name, inner in value.items() if isinstance(value, dict) else enumerate(value, start=1):
            yield from _leaves(inner, f"{key}.{name}".lstrip(".").lower())
    else:
        yield key, "" if value is None else str(value)


def _translation_units(text: Text) -> Iterator[dict[str, str]]:
    # Fed with text, as the XML parser cannot decode GBK. It fetches no external entity.
    parser: Any = ElementTree.XMLPullParser()
    try:
        for line in text:
            parser.feed(f"{line}\n" if line.strip() else "")
            for _, element in parser.read_events():
                tag = element.tag.rpartition("}")[2]
                if tag in _TMX_FORMATTING:
                    element.text = ""
                elif tag == "tu":
                    yield {
                        variant.get(_XML_LANGUAGE) or variant.get("lang", ""): "".join(
                            part for seg in variant.findall("{*}seg") for part in seg.itertext()
                        )
                        for variant in element.findall("{*}tuv")
                    }
                    element.clear()
        parser.close()
    except ElementTree.ParseError as error:
        raise InputError(f"{text.name} is not valid TMX: {error}.") from None
