"""Keeps keys out of prompts, results, logs and child processes."""

import os
import re

REDACTED = "[redacted]"
# Shorter values are the dummies that local servers take ("none", "ollama"), and would erase ordinary words.
_SHORTEST_KEY = 12
_KEY_VARIABLE = re.compile(r"(API_?KEY|TOKEN|SECRET|SECRET_ACCESS_KEY|PASSWORD)$", re.IGNORECASE)
_KEY_PREFIXES = ("ghp_", "gho_", "ghs_", "github_pat_", "glpat-", "gsk_", "hf_", "npm_", "sk_live_", "tvly-")
# A pattern runs only on text that holds its cue, which costs far less to look for.
_KEY_SHAPES = {
    cue: re.compile(pattern)
    for cue, pattern in {
        "sk-": r"(?<![\w-])sk-(?=[\w-]{0,200}[A-Z\d])[\w-]{20,}",
        "AIza": r"AIza[\w-]{30,}",
        "AKIA": r"\bAKIA[A-Z\d]{16}\b",
        **{prefix: rf"\b{prefix}(?=[\w-]{{0,40}}?[A-Za-z\d]{{16}})[\w-]{{20,}}" for prefix in _KEY_PREFIXES},
        "eyJ": r"\beyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,}",
        "xox": r"\bxox[abprs]-[\w-]{20,}",
        "Bearer ": r"(?<=Bearer )(?=[\w.~+/-]{0,200}\d)[\w.~+/-]{20,}=*",
        "key=": r"(?:(?<=[?&]key=)|(?<=[?&]api[_-]key=))[\w.-]{16,}",
        "PRIVATE KEY": r"(?<=PRIVATE KEY-----)[\sA-Za-z\d+/=]{60,}",
    }.items()
}
# A search is quickest when it starts on one rare character, so each cue is found from its rarest.
_RARE_SIGNS = "-BIxJV=_"
_CHILD_VARIABLES = re.compile(
    r"PATH|HOME|USER|LANG|LC_.*|TZ|TMPDIR|TEMP|TMP|XDG_.*|PYTHON.*|(DY)?LD_LIBRARY_PATH|FONTCONFIG_.*|TESSDATA_PREFIX"
    r"|GTA_GRADER_.*|PLAYWRIGHT_BROWSERS_PATH|OPENBLAS_.*|SYSTEMROOT|PATHEXT|USERPROFILE|(LOCAL)?APPDATA"
    r"|HF_HOME|HF_ENDPOINT|HF_HUB_(CACHE|OFFLINE|DISABLE_\w+|\w+_TIMEOUT)|SSL_CERT_(FILE|DIR)|REQUESTS_CA_BUNDLE",
    re.IGNORECASE,
)
_known_keys: frozenset[str] = frozenset()


def _finder(sign: str) -> re.Pattern[str]:
    parts = (cue.partition(sign) for cue in _KEY_SHAPES if max(cue, key=_RARE_SIGNS.find) == sign)
    return re.compile(f"{sign}(?:{'|'.join(f'(?<={before}{sign}){after}' for before, _, after in parts)})")


_FINDERS = {sign: _finder(sign) for sign in _RARE_SIGNS}


def remember_keys(*keys: str) -> None:
    """From now on `redact` also removes these, and those in the environment, whatever their shape."""
    global _known_keys
    from_environment = [value for name, value in os.environ.items() if _KEY_VARIABLE.search(name)]
    _known_keys |= {key.strip() for key in (*keys, *from_environment) if len(key.strip()) >= _SHORTEST_KEY}


def redact(text: str) -> str:
    """The text made fit to send or store: with no key, and no half of a surrogate pair, which JSON can carry."""
    if not text.isascii():
        text = text.encode(errors="replace").decode()
    text = without_known_keys(text)
    for sign in _RARE_SIGNS:
        if sign in text and _FINDERS[sign].search(text):
            for shape in (shape for cue, shape in _KEY_SHAPES.items() if cue in text):
                text = shape.sub(REDACTED, text)
            break
    return text


def without_known_keys(text: str) -> str:
    for key in _known_keys:
        text = text.replace(key, REDACTED)
    return text


def child_environment() -> dict[str, str]:
    """What a program that we start needs of our environment, and nothing that could hold a key."""
    return {name: value for name, value in os.environ.items() if _CHILD_VARIABLES.fullmatch(name)}
