"""Public corpora by name, downloaded once into a cache."""

import gzip
import os
import zipfile
from pathlib import Path

from language.corpus.archives import DAMAGE
from language.errors import InputError

TIMEOUT_SECONDS = 20
ADDRESSES = {
    "tatoeba": "https://object.pouta.csc.fi/OPUS-Tatoeba/v2023-04-12/moses/cmn-en.txt.zip",
    "manythings": "https://www.manythings.org/anki/cmn-eng.zip",
    "news-commentary": (
        "https://data.statmt.org/news-commentary/v18/training/news-commentary-v18.en-zh.tsv.gz"
    ),
}
# manythings.org is reported to refuse some clients' default headers.
_HEADERS = {"User-Agent": "Mozilla/5.0 (compatible; transformer-keras)", "Accept": "*/*"}


class DownloadError(InputError):
    """The corpus is not in the cache and could not be fetched."""


def locate(source: str | Path) -> Path:
    """Return the path of a source: a file, a folder, "bundled", or a name in `ADDRESSES`."""
    if isinstance(source, Path) or Path(source).is_file():
        return Path(source)
    if source == "bundled":
        installed = Path(__file__).parent / "bundled"
        return installed if installed.is_dir() else Path(__file__).parents[2] / "data" / "corpus"
    if source in ADDRESSES:
        return download(source)
    if not Path(source).exists():
        names = ", ".join(["bundled", *ADDRESSES])
        raise InputError(f"{source} is neither a file nor a known corpus ({names}).")
    return Path(source)


def download(name: str) -> Path:
    import pooch  # here, as it is slow to import and most commands download nothing
    import requests

    address = ADDRESSES[name]
    cache = Path(os.environ.get("TRANSFORMER_KERAS_CACHE") or pooch.os_cache("transformer-keras"))
    path = cache / address.rpartition("/")[2]
    if _is_whole(path):
        return path
    if mirror := os.environ.get("TRANSFORMER_KERAS_MIRROR"):
        address = f"{mirror.rstrip('/')}/{path.name}"
    cache.mkdir(parents=True, exist_ok=True)
    draft = path.with_stem(f"partial-{path.stem}")
    fetch = pooch.HTTPDownloader(True, 2**16, timeout=TIMEOUT_SECONDS, headers=_HEADERS)
    try:
        fetch(address, str(draft), None)
        if _is_whole(draft):
            return draft.replace(path)
        reason = "what came is not a whole archive"
    except requests.HTTPError as error:
        reason = f"the server answered {error.response.status_code}"
    except requests.RequestException:
        reason = "the connection failed or timed out"
    finally:
        draft.unlink(missing_ok=True)
    raise DownloadError(
        f"Could not download {name}: {reason}. Fetch {address} by hand and save it as {path}, "
        'or use the corpus "bundled", which needs no network.'
    )


def _is_whole(path: Path) -> bool:
    """The publishers give no hashes, but both archive formats carry a checksum."""
    try:
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                return archive.testzip() is None
        with gzip.open(path) as file:
            return file.seek(0, os.SEEK_END) > 0
    except (*DAMAGE, FileNotFoundError):
        return False
