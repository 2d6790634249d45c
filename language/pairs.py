"""The two languages, and a sentence in both."""

from typing import Literal, NamedTuple

Language = Literal["zh", "en"]
LANGUAGES: tuple[Language, Language] = ("zh", "en")
NAMES: dict[Language, str] = {"zh": "Chinese", "en": "English"}


class Pair(NamedTuple):
    zh: str
    en: str

    def side(self, language: Language) -> str:
        return self.zh if language == "zh" else self.en


def other(language: Language) -> Language:
    return "en" if language == "zh" else "zh"
