"""Translates with bare CTranslate2 at its default settings, text to text, at beam 4.

Reads a job as JSON, and prints its result as JSON.
"""

import json
import sys
import time
from pathlib import Path

import ctranslate2
import sentencepiece

if __name__ == "__main__":
    job = json.loads(Path(sys.argv[1]).read_bytes())
    engine = ctranslate2.Translator(job["model"], **job["options"])
    zh = sentencepiece.SentencePieceProcessor(model_proto=Path(job["spm"]).read_bytes())
    engine.translate_batch([zh.encode_as_pieces(job["sources"][0])])
    started = time.perf_counter()
    tokens = [zh.encode_as_pieces(text) for text in job["sources"]]
    # By default all is one batch, which is slower. Given a size, it sorts by length itself.
    results = engine.translate_batch(tokens, beam_size=4, max_batch_size=32)
    outputs = ["".join(result.hypotheses[0]).replace("▁", " ").strip() for result in results]
    print(json.dumps({"seconds": time.perf_counter() - started, "outputs": outputs}))
