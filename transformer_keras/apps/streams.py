"""Standard input and output, for terminals and pipes in any locale."""

import codecs
import io
import sys
from collections.abc import Iterator

from language.decoding import Text
from language.errors import InputError

CHUNK_BYTES = 2**17
MAX_LINE_BYTES = 2**20


def make_output_lossless() -> None:
    """Write GB18030, which is GBK plus everything else, in a GBK locale; otherwise UTF-8."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            is_gbk = codecs.lookup(stream.encoding).name.startswith("gb")
            encoding = "gb18030" if is_gbk else "utf-8"
            stream.reconfigure(encoding=encoding, errors="replace", line_buffering=True)


def incoming_lines() -> Iterator[list[str]]:
    """Yield standard input's lines as soon as they arrive, as many at a time as are waiting."""
    if sys.stdin.isatty():
        yield from _typed_lines()
        return
    rest = b""
    while chunk := sys.stdin.buffer.read1(CHUNK_BYTES):  # type: ignore[union-attr]
        if not rest and chunk.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            rest = chunk + sys.stdin.buffer.read()  # UTF-16 cannot be cut at the byte \n
            break
        lines, newline, rest = (rest + chunk).rpartition(b"\n")
        if newline:
            yield list(Text(lines + newline, "Standard input"))
        if len(rest) > MAX_LINE_BYTES:
            raise InputError("Standard input has a line of over 1 MB. Break it up.")
    if rest:
        yield list(Text(rest, "Standard input"))


def _typed_lines() -> Iterator[list[str]]:
    print("Type a sentence and press Enter. Ctrl-C quits.", file=sys.stderr)
    while True:
        print("> ", end="", file=sys.stderr, flush=True)
        if not (line := sys.stdin.readline()):
            return
        yield [line.removesuffix("\n")]
