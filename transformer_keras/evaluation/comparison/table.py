"""A table as CSV or Markdown, in which text stays text."""

import csv
import io
import re
from dataclasses import dataclass, field

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")  # what a spreadsheet would compute
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$]")


@dataclass(frozen=True)
class Number:
    value: float | None
    digits: int = 0

    def __str__(self) -> str:
        return "" if self.value is None else f"{self.value:.{self.digits}f}"


Cell = str | Number


@dataclass
class Table:
    header: list[str]
    rows: list[list[Cell]] = field(default_factory=list)

    def csv(self) -> bytes:
        file = io.StringIO()
        csv.writer(file).writerows(map(_for_spreadsheet, row) for row in self._lines())
        return file.getvalue().encode("utf-8-sig", "replace")  # Excel needs the mark for Chinese

    def markdown(self) -> bytes:
        rule = ["---:" if isinstance(cell, Number) else "---" for cell in self.rows[0]]
        header, *rows = ([*map(_for_markdown, row)] for row in self._lines())
        lines = (f"| {' | '.join(row)} |\n" for row in [header, rule, *rows])
        return "".join(lines).encode(errors="replace")

    def _lines(self) -> list[list[Cell]]:
        return [list(self.header), *self.rows]


def _for_spreadsheet(cell: Cell) -> str:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else str(cell)


def _for_markdown(cell: Cell) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(str(cell).split()))
