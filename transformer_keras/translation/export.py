"""Converts a Keras model to CTranslate2, and checks that both are the same network."""

import json
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import TransformerSpec
from keras import ops

from language.corpus.download import locate
from language.corpus.readers import read_pairs
from language.errors import InputError
from language.folders import MANIFEST, checksum, read_manifest, write_files
from language.pairs import other
from language.vocabulary import END, START
from transformer_keras.config import SOURCE_LANGUAGES
from transformer_keras.models.layers import positional_encoding
from transformer_keras.translation.exported import ExportedSearch
from transformer_keras.translation.model_folder import (
    EXPORTED_MODEL,
    MAX_OUTPUT_TOKENS,
    description_files,
)
from transformer_keras.translation.padding import pad
from transformer_keras.translation.storage import SavedModel, load_model

SAMPLE_PAIRS = 32
# The mean difference allowed in a token's log-probability. float32 shows whether the networks
# are the same, and int8 whether this one bears rounding.
TOLERANCES = {"float32": 0.001, "int8": 0.25}


def export_model(model: str | Path | None, out: Path, overwrite: bool = False) -> None:
    if (out / MANIFEST).exists():
        read_manifest(out, EXPORTED_MODEL)  # never replace a Keras model, a run or a corpus
    saved = load_model(model)
    if saved.info.model.architecture != "transformer":
        raise InputError("Only a Transformer can be exported. Translate with the Keras model.")
    for precision, tolerance in TOLERANCES.items():
        try:
            files = convert(saved, precision)
            difference = disagreement(saved, ExportedSearch(files, saved.codec, saved.info))
        except (AttributeError, ValueError, RuntimeError) as error:
            raise InputError(
                f"This is not the standard Transformer, so it cannot be exported ({error}). "
                "Translate with the Keras model."
            ) from None
        if not difference <= tolerance:
            raise InputError(
                f"The export disagrees with Keras in {precision}: log-probabilities differ by "
                f"{difference:.3f}. Was a layer changed? Nothing was written; translate with "
                "the Keras model."
            )
    # One config.json serves us and CTranslate2, which passes over the keys that are ours.
    engine_settings = json.loads(files.pop(MANIFEST))
    checksums = {name: checksum(data) for name, data in files.items()}
    files |= description_files(
        EXPORTED_MODEL, saved.codec, saved.info, engine_checksums=checksums, **engine_settings
    )
    write_files(out, files, overwrite)


def convert(saved: SavedModel, precision: str) -> dict[str, bytes]:
    """Return the files of a CTranslate2 model with the same weights."""
    model, config = saved.model, saved.info.model
    spec = TransformerSpec.from_config(
        (config.encoder_layers, config.decoder_layers), config.heads, pre_norm=config.norm == "pre"
    )
    spec.config.add_source_eos = True
    spec.config.layer_norm_epsilon = model.encoder.blocks[0].self_residual.norm.epsilon
    source = SOURCE_LANGUAGES[saved.info.direction][0]
    spec.register_source_vocabulary(saved.codec.vocabularies[source].tokens)
    spec.register_target_vocabulary(saved.codec.vocabularies[other(source)].tokens)

    spec.encoder.embeddings[0].weight = _array(model.source_embedding.table)
    spec.decoder.embeddings.weight = _array(model.target_embedding.table)
    if config.tie_embeddings:
        spec.decoder.projection.weight = spec.decoder.embeddings.weight
    else:
        _copy_linear(spec.decoder.projection, model.to_logits)
    positions = _array(positional_encoding(ops.arange(MAX_OUTPUT_TOKENS + 1), config.width))
    positions = positions * config.positional_encoding
    for stack_spec, stack in [(spec.encoder, model.encoder), (spec.decoder, model.decoder)]:
        stack_spec.position_encodings.encodings = positions
        if config.norm == "pre":
            _copy_norm(stack_spec.layer_norm, stack.norm)
        for layer_spec, block in zip(stack_spec.layer, stack.blocks, strict=True):
            _copy_block(layer_spec, block)

    spec.validate()
    spec.optimize(quantization=precision)
    with tempfile.TemporaryDirectory() as folder:
        spec.save(folder)
        return {path.name: path.read_bytes() for path in sorted(Path(folder).iterdir())}


def disagreement(saved: SavedModel, exported: ExportedSearch) -> float:
    """Return the mean difference in log-probability over sample sentences' tokens."""
    language = SOURCE_LANGUAGES[saved.info.direction][0]
    pairs = read_pairs(min(locate("bundled").glob("*.tsv")))
    pairs = pairs[:: len(pairs) // SAMPLE_PAIRS]
    sources = [saved.codec.encode(pair.side(language), language) for pair in pairs]
    targets = [saved.codec.encode(pair.side(other(language)), other(language)) for pair in pairs]
    inputs = pad([[*ids, END] for ids in sources]), pad([[START, *ids] for ids in targets])
    expected = _array(ops.log_softmax(saved.model(inputs)))  # [B, T, V]
    results = exported.engine.score_batch(
        [[exported.source_tokens[token] for token in ids] for ids in sources],
        [[exported.target_vocabulary.tokens[token] for token in ids] for ids in targets],
    )
    differences = [
        expected[row, np.arange(len(ids) + 1), [*ids, END]] - result.log_probs
        for row, (ids, result) in enumerate(zip(targets, results, strict=True))
    ]
    return float(np.abs(np.concatenate(differences)).mean())


def _copy_block(spec: Any, block: Any) -> None:
    attention = block.self_attention
    query_key_value = attention.to_query, attention.to_key, attention.to_value
    _copy_linear(spec.self_attention.linear[0], *query_key_value)
    _copy_linear(spec.self_attention.linear[1], attention.to_output)
    _copy_norm(spec.self_attention.layer_norm, block.self_residual.norm)
    if attention := getattr(block, "cross_attention", None):
        _copy_linear(spec.attention.linear[0], attention.to_query)
        _copy_linear(spec.attention.linear[1], attention.to_key, attention.to_value)
        _copy_linear(spec.attention.linear[2], attention.to_output)
        _copy_norm(spec.attention.layer_norm, block.cross_residual.norm)
    _copy_linear(spec.ffn.linear_0, block.feed_forward.expand)
    _copy_linear(spec.ffn.linear_1, block.feed_forward.contract)
    _copy_norm(spec.ffn.layer_norm, block.feed_forward_residual.norm)


def _copy_linear(spec: Any, *layers: Any) -> None:
    """CTranslate2 stacks projections of the same input, each as [out, in]."""
    spec.weight = np.concatenate([_array(layer.kernel).T for layer in layers])


def _copy_norm(spec: Any, norm: Any) -> None:
    spec.gamma, spec.beta = _array(norm.gamma), _array(norm.beta)


def _array(tensor: Any) -> np.ndarray:
    return np.asarray(ops.convert_to_numpy(tensor))
