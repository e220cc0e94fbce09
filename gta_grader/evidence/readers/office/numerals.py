"""The number of a list item, as written."""

_ROMAN = {1000: "m", 900: "cm", 500: "d", 400: "cd", 100: "c", 90: "xc", 50: "l", 40: "xl"}
_ROMAN |= {10: "x", 9: "ix", 5: "v", 4: "iv", 1: "i"}
_CHINESE = "〇一二三四五六七八九"


def numeral(number: int, style: str) -> str:
    """`style` is Word's name for it, such as lowerRoman. One that is not known gives digits."""
    if not 0 < number < 4_000:
        return str(number)
    if style.endswith("Roman"):
        text = ""
        for value, letters in _ROMAN.items():
            times, number = divmod(number, value)
            text += letters * times
    elif style.endswith("Letter"):
        text = chr(ord("a") + (number - 1) % 26) * ((number - 1) // 26 + 1)
    elif style.startswith(("chineseCounting", "japaneseCounting")) and number < 100:
        tens, units = divmod(number, 10)
        text = _CHINESE[tens] * (tens > 1) + "十" * (tens > 0) + _CHINESE[units] * (units > 0)
    else:
        text = str(number).zfill(2 if style == "decimalZero" else 1)
    return text.upper() if style.startswith("upper") else text
