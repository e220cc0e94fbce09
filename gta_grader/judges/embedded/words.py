"""The words of a text, as far as they can be compared without a model."""

import re
import unicodedata

_WORD = re.compile(r"[^\W_]+")


def words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


_LETTERS = re.compile(r"[^\W\d_]+")
MONTHS = words("January February March April May June July August September October November December")
FUNCTION_WORDS = frozenset(
    words("""a an the and or but of to in on at by for from with as into than that this these those it its is are was
        were be been being has have had do does did will would can could should may might must there their they them
        he she his her him we our i you your who which what when while because so also not no s t""")
)
# The commonest words of the larger languages that share our alphabet, less those that are also English.
_FOREIGN_WORDS = frozenset(
    words("""der das und ist sind nicht ein eine einen von mit für auf im dem zu wurde wegen weil waren betrug um le
        les des du et est sont une dans pour que qui au aux sur ont été parce pas de la el los las del una por con
        para en se fue fueron porque y es il di che è della sono nel gli não uma os em foi da het een van zijn niet
        voor och att är på og av w z się nie na ve bir için yang dan và của""")
)
_TERM = re.compile(r"[a-z]+|\d+")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3})")
_ACCENT = re.compile("[\\u0300-\\u036f]")
_PREFIX = 5
_ENDING = re.compile(r"(?<=...)(?:ies|ied|ing|ed|es|[sey])$")
_NAME = re.compile(r"\b[A-Z][^\W\d_]+(?:[ -][A-Z][^\W\d_]+)*")
_PARTICLE = re.compile(r"(\b[A-Z]\w+) (?:d[aeiu]|del|der|van|von|l[ae]|et|y)(?: l[ae]| der)?(?= [A-Z]| al\b)")
_MARKUP = re.compile(
    r"^\s*(?:(?:#+|[-*+•▪●◦–]|>(?! ?\W?\d)|\d{1,2}[.)])\s+)+|\*+|`+|(?<!\w)_+|_+(?!\w)|(?<=\])\(http[^)]*\)"
)
_ISO_DATE = re.compile(r"\b(\d{4})-(0[1-9]|1[0-2])-([0-3]\d)(?!\d)")
_TYPOGRAPHY = str.maketrans("‘’“”‐‑−_", "''\"\"--- ", "\u00ad\u200b")


def tidy(text: str) -> str:
    """One line, without markup, spelled as the model reads best."""
    text = unicodedata.normalize("NFKC", _MARKUP.sub("", text).translate(_TYPOGRAPHY))
    text = _ISO_DATE.sub(lambda date: f"{int(date[3])} {MONTHS[int(date[2]) - 1].title()} {date[1]}", text)
    return " ".join(text.split())


def wording(text: str) -> str:
    """Equal for texts that differ only in case and punctuation. One is `in` another by whole words."""
    return f" {' '.join(words(text))} "


def terms(text: str) -> set[str]:
    """Rough stems of the words that carry meaning, and the runs of digits."""
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text)).lower()
    found = set(_TERM.findall(_THOUSANDS.sub("", bare))) - FUNCTION_WORDS
    return {word if word.isdigit() else _ENDING.sub("", word)[:_PREFIX] for word in found}


def names(fact: str) -> list[str]:
    """Runs of capitalised words. One that only opens the sentence is no name."""
    found = [name[0] for name in _NAME.finditer(fact) if name.start() or " " in name[0]]
    return [name.removeprefix("The ") for name in found if terms(name)]


def is_named(name: str, text: str) -> bool:
    """In whole, in part (Nair), shortened (Aug), or by initials either way round (US, United States)."""
    found = terms(text)
    if any(part in found or part[:3] in found or part[:4] in found for part in terms(name)):
        return True
    return name in map(_initials, _NAME.findall(text)) or (" " in name and _initials(name) in text.replace(".", ""))


def _initials(name: str) -> str:
    return "".join(word[0] for word in name.removeprefix("The ").split())


def is_foreign(text: str) -> bool:
    """Whether it is plainly not English. Names and figures alone are in no language."""
    found = _LETTERS.findall(_PARTICLE.sub(r"\1", text))
    letters = "".join(found)
    if sum(letter > "\u036f" and not "\u1e00" <= letter <= "\u1eff" for letter in letters) > len(letters) / 4:
        return True
    foreign = sum(word in _FOREIGN_WORDS for word in found)
    english = sum(len(word) > 1 and word.lower() in FUNCTION_WORDS - {"in", "an", "was", "so"} for word in found)
    return foreign > 2 * english and foreign >= len(found) / 10
