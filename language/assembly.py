"""Puts the translations of a line's pieces together, mending what small models get wrong."""

import re
from collections.abc import Sequence

from language.codec import Codec
from language.normalize import normalize
from language.pairs import Language
from language.pieces import Piece
from language.scripts import HAN, language_of
from language.verbatim import SLOT
from language.vocabulary import NUMBER_SLOTS, SLOTS

# The same words three times or more in a row, or the same few letters four times.
_LOOPS = {
    "en": re.compile(r"\b([^\W\d].{0,60}?)(?:[ ,.?!-]+\1\b){2,}|([a-z]{1,6}?)\2{3,}", re.I),
    "zh": re.compile(rf"([{HAN}{SLOTS}].{{0,20}}?)(?:[，、]?\1){{2,}}"),
}
_ENDING = re.compile(r"[.?!。？！\"”]*$")
_GLUED_SLOT = re.compile(
    rf"(?<=[A-Za-z{SLOTS}])(?=[{SLOTS}])|(?<=[{SLOTS}])(?!(?:s|st|nd|rd|th)\b)(?=[A-Za-z])"
)
# Digits that the model adds to a number would change its value: ①00, ①:00.
_ADDED_DIGITS = re.compile(
    rf"(?<=[{NUMBER_SLOTS}])(?:[.,:]?[0-9])+|(?<![0-9])(?:[0-9][.,:]?)+(?=[{NUMBER_SLOTS}])"
)
_CLAUSE_MARKS = {"zh": str.maketrans(",;:", "，；："), "en": str.maketrans("，；：、", ",;:,")}


def count_faults(output: str, piece: Piece, language: Language) -> int:
    """Count lost and invented placeholders, loops and emptiness in the model's `output`."""
    slots = SLOT.findall(output)
    lost = len(piece.copies.keys() - slots)
    invented = len(slots) - (len(piece.copies) - lost)
    return lost + invented + _is_empty(output, piece) + bool(_LOOPS[language].search(output))


def mend(output: str, piece: Piece, language: Language) -> str:
    """Return `output` with each of the piece's copies in it exactly once, and without loops."""
    output = _LOOPS[language].sub(lambda loop: loop[1] or loop[2], output)
    if _is_empty(output, piece):
        output = piece.text  # untranslated is better than gone
    unused = dict.fromkeys(piece.copies)

    def keep_once(slot: re.Match[str]) -> str:
        return slot[0] if unused.pop(slot[0], "invented") is None else ""

    if piece.copies or SLOT.search(output):
        output = _ADDED_DIGITS.sub("", SLOT.sub(keep_once, output))
        lost = "".join(f" {slot}" for slot in unused)
        output = _ENDING.sub(lambda ending: lost + ending[0], output, count=1)
    output = normalize(output, language)
    if piece.is_clause:
        output = re.sub("[.,。，]$", "", output)
        if not output.endswith(("?", "!", "？", "！")):
            output += piece.clause_mark.translate(_CLAUSE_MARKS[language])
    if piece.copies:
        output = SLOT.sub(lambda slot: piece.copies[slot[0]], _GLUED_SLOT.sub(" ", output))
    return output


def put_together(
    pieces: Sequence[Piece], outputs: Sequence[str], language: Language, codec: Codec
) -> str:
    parts: list[str] = []
    inside_sentence = False
    for piece, output in zip(pieces, outputs, strict=True):
        if not output:
            continue
        if language == "en" and inside_sentence and not parts[-1].endswith(("?", "!")):
            output = _lower_first_word(output, piece, codec)
        if parts and (language == "en" or (parts[-1][-1] + output[0]).isascii()):
            parts.append(" ")
        parts.append(output)
        inside_sentence = piece.is_clause
    return "".join(parts)


def _is_empty(output: str, piece: Piece) -> bool:
    return not language_of(output) and piece.copies.keys().isdisjoint(output)


def _lower_first_word(output: str, piece: Piece, codec: Codec) -> str:
    """Each clause was translated as a sentence. Take its capital away, unless it opens a name."""
    word = re.match(r"A\b|[A-Z][a-z]+\b", output)
    if not word or output.startswith(tuple(piece.copies.values())):
        return output
    is_common_word = len(codec.split(word[0].lower(), "en")) <= len(codec.split(word[0], "en"))
    return output[0].lower() + output[1:] if is_common_word else output
