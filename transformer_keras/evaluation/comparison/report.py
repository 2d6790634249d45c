"""Compares models on a test set, and writes the page, the tables and the figures."""

import base64
import io
import logging
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import jinja2
from fontTools import subset, ttLib
from noto_cjk_sans_otc import FONT_PATH

from language.errors import InputError
from language.folders import MANIFEST, checksum, manifest_bytes, read_manifest, write_files
from language.pairs import Language, Pair
from transformer_keras.evaluation.comparison.analysis import Comparison
from transformer_keras.evaluation.comparison.figures import make_figures
from transformer_keras.evaluation.comparison.labels import labels_in
from transformer_keras.evaluation.comparison.systems import measure
from transformer_keras.evaluation.comparison.table import Number, Table
from transformer_keras.evaluation.comparison.tables import make_tables
from transformer_keras.evaluation.plots import FONT_FAMILY, as_image_tag
from transformer_keras.evaluation.scores import scorable
from transformer_keras.translation.model_folder import (
    MODEL_KINDS,
    find_model,
    read_description,
    short_names,
)

logger = logging.getLogger(__name__)

KIND = "report"
MAX_SYSTEMS = 50
MAX_SENTENCES = 50_000
TRANSLATIONS_SHOWN = 15
SECTIONS = (
    "scores seeds costs settings curves lengths search contrasts translations attention rating"
)


def compare(
    models: Sequence[str | Path],
    pairs: Sequence[Pair],
    out: Path,
    to: Language | None = None,
    language: Language = "zh",
    overwrite: bool = False,
) -> Table:
    """Write a report labelled in `language` into `out`, and return its table of scores."""
    if len(models) > MAX_SYSTEMS or len(pairs) > MAX_SENTENCES:
        raise InputError(f"compare takes up to {MAX_SYSTEMS} models and {MAX_SENTENCES:,} pairs.")
    earlier = _earlier_files(out, overwrite)
    to = _shared_target(models, to)
    pairs = scorable(pairs, to)
    systems = []
    for name, model in zip(short_names(models), models, strict=True):
        print(f"Translating {len(pairs):,} sentences with {name}.", flush=True)
        systems.append(measure(name, model, pairs, to))
    comparison, labels = Comparison(systems, pairs, to), labels_in(language)
    for warning in _warnings(comparison, labels_in("en")):
        logger.warning(warning)

    tables, pictures = make_tables(comparison, labels), {}
    files: dict[str, bytes] = {}
    for name, table in tables.items():
        files |= {f"tables/{name}.csv": table.csv(), f"tables/{name}.md": table.markdown()}
    for name, figure in make_figures(comparison, labels):
        for kind in ("png", "svg", "pdf"):
            figure.savefig(file := io.BytesIO(), format=kind, dpi=300)
            files[f"figures/{name}.{kind}"] = file.getvalue()
        pictures[name] = as_image_tag(figure, name)
    files["report.html"] = _page(comparison, tables, pictures, language).encode(errors="replace")
    manifest = manifest_bytes(
        KIND, checksums={name: checksum(data) for name, data in files.items()}
    )
    write_files(out, files | {MANIFEST: manifest}, overwrite=True)
    for path in earlier - {out / name for name in files}:  # or a thesis might quote a stale figure
        path.unlink()
    return tables["scores"]


def _earlier_files(out: Path, overwrite: bool) -> set[Path]:
    """Return what an earlier report wrote. Refuse now, and not after translating."""
    if not (out / MANIFEST).exists():
        if out.is_file() or any((out / n).exists() for n in ("report.html", "tables", "figures")):
            raise InputError(f"{out} holds other files. Give the report a folder of its own.")
        return set()
    checksums = read_manifest(out, KIND).get("checksums", {})
    if not overwrite:
        raise InputError(
            f"{out} holds an earlier report. Choose another folder, or replace it with --overwrite."
        )
    written = {p: checksums.get(p.relative_to(out).as_posix()) for p in out.glob("*/*.*")}
    for path, expected in written.items():
        if expected and checksum(path.read_bytes()) != expected:  # a rater's marks, say
            raise InputError(f"{path} has been edited, and would be lost. Rename {out} first.")
    return {path for path, expected in written.items() if expected}


def _shared_target(models: Sequence[str | Path], to: Language | None) -> Language:
    targets = [read_description(find_model(model), *MODEL_KINDS)[2].targets for model in models]
    for target in [to] if to else targets[0]:
        if all(target in each for each in targets):
            return target
    found = (f"{m} into {' and '.join(each)}" for m, each in zip(models, targets, strict=True))
    raise InputError(f"Not all translate into {to or 'one language'}: {', '.join(found)}.")


def _warnings(comparison: Comparison, labels: Mapping[str, str]) -> Iterator[str]:
    for system in comparison.systems:
        if system.seen != 0:
            text = labels["unknown" if system.seen is None else "seen"]
            yield text.format(name=system.name, count=system.seen)


def _page(
    comparison: Comparison,
    tables: Mapping[str, Table],
    pictures: Mapping[str, str],
    language: Language,
) -> str:
    shown = {name: table for name, table in tables.items() if name not in ("curves", "search")}
    header, rows = shown["translations"].header, shown["translations"].rows
    shown["translations"] = Table(header, rows[:: -(-len(rows) // TRANSLATIONS_SHOWN)])
    labels = labels_in(language)
    environment = jinja2.Environment(autoescape=True, trim_blocks=True)
    environment.tests["numeric"] = lambda cell: isinstance(cell, Number)
    template = environment.from_string((Path(__file__).parent / "report.html").read_text("utf-8"))
    content = {
        "language": language,
        "labels": labels,
        "comparison": comparison,
        "warnings": list(_warnings(comparison, labels)),
        "sections": [
            (name, shown.get(name), [v for k, v in pictures.items() if k.startswith(name)])
            for name in SECTIONS.split()
        ],
    }
    return template.render(content, font=_font_for(template.render(content)))


def _font_for(text: str) -> str:
    """Return the glyphs of `text` as a web font, for machines that have no Chinese font."""
    fonts = ttLib.TTCollection(FONT_PATH, lazy=True).fonts
    font = next(font for font in fonts if font["name"].getDebugName(1) == FONT_FAMILY)
    subsetter = subset.Subsetter(subset.Options(layout_features=[], hinting=False))
    subsetter.populate(text="".join(set(text)))
    subsetter.subset(font)
    font.flavor = "woff"
    font.save(file := io.BytesIO())
    return base64.b64encode(file.getvalue()).decode()
