"""The folder that `prepare` writes and `train` reads."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from language.codec import Codec, sample
from language.corpus.cleaning import REASONS, Cleaned, clean, normalize_pair
from language.corpus.readers import read_pairs
from language.corpus.splitting import Split, split
from language.decoding import Text
from language.errors import InputError
from language.folders import MANIFEST, json_bytes, manifest_bytes, read_manifest, write_files
from language.pairs import LANGUAGES, NAMES, Language, Pair
from language.settings import CorpusConfig, TextConfig

KIND = "prepared corpus"
Sources = Sequence[str | Path]


def prepare(
    sources: Sources,
    out: Path,
    corpus_config: CorpusConfig,
    text_config: TextConfig,
    *,
    dev: Sources = (),
    test: Sources = (),
    columns: str | None = None,
    overwrite: bool = False,
) -> dict[str, Any]:
    """Read, clean, split, learn the dictionaries and save. Return the report."""
    outputs = {(out / f"{name}.tsv").resolve() for name in Split._fields}
    for source in sources:
        if Path(source).resolve() in outputs:
            raise InputError(f"{source} would be replaced by the output. Choose another --out.")
    held_out = [read_pairs(*files, columns=columns) for files in (dev, test)]
    cleaned = clean(read_pairs(*sources, columns=columns), corpus_config)
    if not cleaned.pairs:
        raise InputError(f"Cleaning dropped every pair: {dict(cleaned.dropped)}.")
    parts = split(cleaned.pairs, corpus_config, *held_out)
    codec = Codec.learn(parts.train, text_config)
    report = make_report(cleaned, parts, codec, given=sum(map(len, held_out)))
    save_prepared(out, parts, codec, report, overwrite)
    return report


def save_prepared(
    folder: Path, parts: Split, codec: Codec, report: dict[str, Any], overwrite: bool = False
) -> None:
    if (folder / MANIFEST).exists():
        read_manifest(folder, KIND)  # overwriting is for a corpus, never for a model or a run
    files = {MANIFEST: manifest_bytes(KIND, **codec.manifest()), **codec.files()}
    files["report.json"] = json_bytes(report)
    for name in ("test", "dev", "train"):  # train last: with it, the folder is complete
        lines = (f"{zh}\t{en}\n".encode(errors="replace") for zh, en in getattr(parts, name))
        files[f"{name}.tsv"] = b"".join(lines)
    write_files(folder, files, overwrite)


def load_pairs(folder: Path, part: str) -> list[Pair]:
    path = folder / f"{part}.tsv"
    if not path.is_file():
        raise InputError(f"{path} is missing. Make the folder with `transformer-keras prepare`.")
    rows = [line.split("\t") for line in Text(path.read_bytes(), path) if line.strip()]
    if not rows or any(len(row) != 2 for row in rows):
        raise InputError(f"{path} is not Chinese, a tab and English on each line. Prepare again.")
    return [Pair(*row) for row in rows]


def load_codec(folder: Path) -> Codec | None:
    """Return the prepared dictionaries, or None for a folder of .tsv files alone."""
    return Codec.load(folder, read_manifest(folder, KIND)) if (folder / MANIFEST).exists() else None


def make_report(cleaned: Cleaned, parts: Split, codec: Codec, given: int = 0) -> dict[str, Any]:
    """`given` counts the dev and test pairs that did not come from `cleaned`."""
    dropped = {reason: cleaned.dropped[reason] for reason in REASONS}
    dropped["also in dev or test"] = len(cleaned.pairs) + given - sum(map(len, parts))
    train, dev = sample(parts.train), [normalize_pair(pair) for pair in parts.dev]
    return {
        "read": len(cleaned.pairs) + cleaned.dropped.total(),
        "dropped": dropped,
        "pairs": {name: len(part) for name, part in parts._asdict().items()},
        "vocabulary": {
            language: {
                "tokenizer": codec.config.side(language).kind,
                "size": len(codec.vocabularies[language]),
                "train": coverage(train, codec, language),
                "dev": coverage(dev, codec, language),
            }
            for language in LANGUAGES
        },
        "dropped_examples": dict(cleaned.examples),
    }


def coverage(pairs: Sequence[Pair], codec: Codec, language: Language) -> dict[str, float]:
    """Coverage is the known share of different tokens; the unknown rate counts every token."""
    counts = Counter(t for pair in pairs for t in codec.split(pair.side(language), language))
    unknown = [n for token, n in counts.items() if token not in codec.vocabularies[language].ids]
    return {
        "coverage": round(1 - len(unknown) / max(len(counts), 1), 5),
        "unknown_rate": round(sum(unknown) / max(counts.total(), 1), 5),
        "tokens_per_sentence": round(counts.total() / len(pairs), 2),
    }


def format_report(report: dict[str, Any]) -> str:
    lines = [f"Read {report['read']:,} pairs. Dropped:"]
    lines += [f"{count:>9,}  {reason}" for reason, count in report["dropped"].items()]
    lines.append("Kept: " + ", ".join(f"{n:,} {name}" for name, n in report["pairs"].items()))
    for language, entry in report["vocabulary"].items():
        lines.append(
            f"{NAMES[language]}: {entry['size']:,} tokens ({entry['tokenizer']}). On dev, "
            f"coverage {entry['dev']['coverage']:.1%}, "
            f"unknown rate {entry['dev']['unknown_rate']:.2%}."
        )
    return "\n".join(lines)
