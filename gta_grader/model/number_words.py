"""The English words for numbers, which checks and the embedded judge both read."""

from collections.abc import Iterable

UNITS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_TEENS = ("ten", "eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen")
TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
COUNTS = {word: value for value, word in enumerate(("zero", *UNITS, *_TEENS))}
COUNTS |= {word: 10 * tens for tens, word in enumerate(TENS, start=2)}
SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}


def value_of(words: Iterable[str]) -> int:
    """Of the lower-case words of one number. Others, such as "a" and "and", add nothing."""
    total = group = 0
    for word in words:
        group = (group or 1) * SCALES[word] if word in SCALES else group + COUNTS.get(word, 0)
        if SCALES.get(word, 0) >= 1_000:
            total, group = total + group, 0
    return total + group
