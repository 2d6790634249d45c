"""How often numbers and Latin terms come through a translation.

Takes a file of pairs that the model has not trained on, and a model if not the bundled one. Only
the pairs whose reference keeps a number or term as it is are counted.
"""

import re
import sys

from language.corpus.readers import read_pairs
from transformer_keras import Translator

ITEM = re.compile(r"[A-Za-z0-9]+(?:[.:-][A-Za-z0-9]+)*")


def items(text: str) -> set[str]:
    """5,200 counts as 5200, 5th as 5, and 3-day as 3."""
    text = re.sub(r"(?<=\d),(?=\d{3})", "", text)
    return set(ITEM.findall(re.sub(r"(?<=\d)(?:(?:st|nd|rd|th)\b|-(?=[a-z]))", " ", text)))


def kept_share(translator: Translator, path: str) -> tuple[int, int]:
    cases = [(zh, wanted) for zh, en in read_pairs(path) if (wanted := items(zh) & items(en))]
    outputs = translator.translate([zh for zh, _ in cases])
    kept = [wanted <= items(output) for (_, wanted), output in zip(cases, outputs, strict=True)]
    return sum(kept), len(kept)


if __name__ == "__main__":
    kept, total = kept_share(Translator.load(*sys.argv[2:3]), sys.argv[1])
    print(f"{kept} of {total} sentences ({kept / total:.1%}) keep all their numbers and terms.")
