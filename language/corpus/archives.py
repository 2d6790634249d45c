"""Opens files, folders, .gz and .zip in memory. Nothing is ever unpacked to disk."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from language.errors import InputError

MAX_BYTES = 500 * 2**20  # about 1.8 million long news pairs, or 7 million everyday ones
DAMAGE = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError)

# What publishers and operating systems put beside a corpus.
_NOT_CORPUS = re.compile(
    r"(^|/)(__MACOSX/|[._]|~\$|readme|licen[cs]e|citation|说明)|\.(md|xml|ids|scores|pdf|docx?)$",
    re.IGNORECASE,
)


def unpack(path: Path) -> Iterator[tuple[str, bytes]]:
    """Yield the name and content of each corpus file in `path`."""
    if path.is_dir():
        for child in sorted(path.iterdir()):
            if child.is_file() and not _NOT_CORPUS.search(child.name):
                yield from unpack(child)
        return
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    _check_size(path.stat().st_size, path)
    try:
        yield from _unpack_bytes(str(path), path.read_bytes())
    except (*DAMAGE, RuntimeError) as error:  # RuntimeError: a password, or an unknown method
        raise InputError(f"{path} cannot be unpacked ({error}). Is it complete?") from None


def _unpack_bytes(name: str, data: bytes, nested: bool = False) -> Iterator[tuple[str, bytes]]:
    is_gzip, is_zip = data.startswith(b"\x1f\x8b"), data.startswith(b"PK\x03\x04")
    if is_zip:
        archive = zipfile.ZipFile(io.BytesIO(data))
        _check_size(sum(member.file_size for member in archive.infolist()), name)
        is_zip = "xl/workbook.xml" not in archive.namelist()  # a workbook is a zip file too
    if data[257:262] == b"ustar" or data.startswith((b"Rar!", b"7z\xbc\xaf")):
        raise InputError(f"{name} is a tar, rar or 7z archive. Unpack it, and name its files.")
    if not (is_gzip or is_zip):
        yield name, data
    elif nested:
        raise InputError(f"{name} is an archive inside an archive. Unpack the outer one first.")
    elif is_gzip:
        with gzip.open(io.BytesIO(data)) as file:
            _check_size(file.seek(MAX_BYTES + 1), name)  # seeking measures without keeping
        yield from _unpack_bytes(name, gzip.decompress(data), nested=True)
    else:
        for member in sorted(archive.namelist()):
            inner = PurePosixPath(member.replace("\\", "/").replace("../", ""))
            if not member.endswith("/") and not _NOT_CORPUS.search(str(inner)):
                yield from _unpack_bytes(f"{name}:{member}", archive.read(member), nested=True)


def _check_size(size: int, name: object) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"{name} holds more than {MAX_BYTES // 2**20} MB, the limit for one source. "
            "Use a part of it."
        )
