"""Text that must come through a translation unchanged: numbers, terms, addresses and symbols.

A small model cannot spell what it has never seen. So each such span is swapped for a placeholder
(共有244890人 becomes 共有①人), the model moves the placeholder, and the span is put back.
"""

import re
from collections.abc import Iterable, Iterator, Sequence, Set

from language.amounts import Span, find_amounts, find_dates
from language.pairs import Language
from language.scripts import ADDRESS, CHINESE_MARKS, HAN, LATIN
from language.unknown_names import find_unknown_names
from language.vocabulary import NUMBER_SLOTS, SLOTS, TERM_SLOTS

SLOT = re.compile(f"[{SLOTS}]")
SYMBOL = TERM_SLOTS[1]

_ALNUM = f"[{LATIN}0-9]"
_MINUS = rf"(?:(?<![{LATIN}0-9%\n-])-(?=[0-9]))?"
_FOREIGN = f"[^{HAN}{CHINESE_MARKS}.,:;?!' -]"
_COPIED = {
    # Whatever is not Chinese, with the marks and spaces inside it: iPhone 15, 10:30, C++.
    "zh": re.compile(rf"{_MINUS}\.?{_FOREIGN}(?:[.,:;?!' -]{{0,3}}{_FOREIGN})*"),
    "en": re.compile(
        rf"(?<!{_ALNUM})(?:"
        rf"{_MINUS}[0-9]+(?:[.,:/-][0-9]+)*(?:%|(?=(?:st|nd|rd|th|s|[ap]m)?(?!{_ALNUM})))"  # 3.5
        rf"|(?:[A-Z]+-)?(?=[{LATIN}]*[0-9]){_ALNUM}+(?:\.[0-9]{_ALNUM}*)*"  # MP3, COVID-19
        rf"|(?=[{LATIN}]*(?:[a-z][A-Z]|_{_ALNUM}))[{LATIN}0-9_]+(?:-[0-9]{_ALNUM}*)?"  # ChatGPT
        r"|[A-Z](?:\+\+|#))"
        rf"|(?:°[CF]\b|[^{LATIN}0-9 .,:;?!'\"()\u2013—-])+"  # symbols and other scripts
    ),
}
_NUMBER = re.compile(r"[-+~$€£¥￥]?[0-9][^A-Za-z]*(?:°[CF]|[a-z]{1,3})?")
_LONE_MINUS = re.compile(rf"(?<=[{HAN} ]-)(?<![万亿日号份月]-)")
_RANGE_MARKS = {"zh": dict.fromkeys("-~～—到至", " to "), "en": dict.fromkeys("-\u2013", "至")}


def find_spans(
    text: str,
    language: Language,
    alphabet: Set[str] | None = None,
    terms: Iterable[Span] = (),
    known_words: Set[str] = frozenset(),
) -> list[Span]:
    """Return what to copy from normalised `text`, in order.

    `terms` are a glossary's matches. Characters outside `alphabet` are copied as well, and so are
    English names outside `known_words`, if any are given.
    """
    spans: list[Span] = []
    rest = list(text)

    def claim(candidates: Iterable[Span]) -> str:
        for span in candidates:
            if "\n" not in rest[span.start : span.end]:
                spans.append(span)
                rest[span.start : span.end] = "\n" * (span.end - span.start)
        return "".join(rest)  # what is still free; normalised text has no line ends of its own

    claim(_as_they_are(ADDRESS.finditer(text)))
    free = claim(terms)
    if language == "en" or re.search("[0-9万亿]", free):
        free = claim(find_amounts(claim(find_dates(free, language)), language))
    gaps = [gap.span() for gap in re.finditer(".+", free)]
    free = claim(_as_they_are(m for gap in gaps for m in _COPIED[language].finditer(free, *gap)))
    if language == "en" and known_words:
        claim(find_unknown_names(free, known_words))
    if alphabet is not None and not alphabet >= set(text):
        claim(Span(i, i + 1, c, False) for i, c in enumerate(text) if c not in alphabet)
    return _merge(sorted(spans), text, language)


def mask(text: str, spans: Sequence[Span]) -> str:
    """Put ① for each number, ⓐ for each term and `SYMBOL` for the rest."""

    def slot(span: Span) -> str:
        is_term = any(map(str.isalpha, span.output))
        return NUMBER_SLOTS[0] if span.is_number else TERM_SLOTS[0] if is_term else SYMBOL

    return replace_ranges(text, [(span.start, span.end, slot(span)) for span in spans])


def replace_ranges(text: str, replacements: Iterable[tuple[int, int, str]]) -> str:
    parts, position = [], 0
    for start, end, replacement in sorted(replacements):
        parts += [text[position:start], replacement]
        position = end
    return "".join(parts) + text[position:]


def slots_suffice(masked: str) -> bool:
    return all(masked.count(slots[0]) <= len(slots) for slots in (NUMBER_SLOTS, TERM_SLOTS))


def number_slots(masked: str) -> str:
    """①加①等于① becomes ①加②等于③."""
    free = {slots[0]: iter(slots) for slots in (NUMBER_SLOTS, TERM_SLOTS)}
    return SLOT.sub(lambda slot: next(free[slot[0]]), masked)


def _as_they_are(matches: Iterable[re.Match[str]]) -> Iterator[Span]:
    for match in matches:
        yield Span(*match.span(), match[0], bool(_NUMBER.fullmatch(match[0])))


def _merge(spans: list[Span], text: str, language: Language) -> list[Span]:
    """Make one span of $350万, and of a range, whose ends a model might swap."""
    merged: list[Span] = []
    for span in spans:
        if span.is_number and _LONE_MINUS.match(text, span.start) and span.output[0].isdigit():
            span = Span(span.start - 1, span.end, f"-{span.output}", True)
        if merged and (joint := _joint(merged[-1], span, text, language)) is not None:
            last = merged.pop()
            output = last.output + joint + span.output
            span = Span(last.start, span.end, output, last.is_number or span.is_number)
        merged.append(span)
    return merged


def _joint(first: Span, second: Span, text: str, language: Language) -> str | None:
    """Return what joins two spans into one, or None if the model may move them apart."""
    between = text[first.end : second.start]
    if first.is_number and second.is_number and between in _RANGE_MARKS[language]:
        return _RANGE_MARKS[language][between]
    has_symbol = not all(any(map(str.isalnum, span.output)) for span in (first, second))
    is_unchanged = first.output + second.output == text[first.start : second.end]
    if between or not (has_symbol or is_unchanged):
        return None
    return ""
