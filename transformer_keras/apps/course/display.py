"""Shows source code and tables in a notebook."""

import html
import inspect
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

from IPython.display import HTML, Markdown, display


def show_source(*things: Any) -> None:
    """Show the code that really runs. As Markdown, which GitHub colours too."""
    for thing in things:
        place = inspect.getmodule(thing).__name__.replace(".", "/")  # type: ignore[union-attr]
        code = textwrap.dedent(inspect.getsource(thing))
        display(Markdown(f"```python\n# {place}.py: {thing.__qualname__}\n{code}```"))


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    def line(tag: str, cells: Sequence[object]) -> str:
        texts = (html.escape(str(cell)).replace("$", "<span>$</span>") for cell in cells)  # no TeX
        return "".join(f'<{tag} style="text-align: left">{text}</{tag}>' for text in texts)

    lines = [line("th", header), *(line("td", row) for row in rows)]
    display(HTML(f"<table>{''.join(f'<tr>{cells}</tr>' for cells in lines)}</table>"))
