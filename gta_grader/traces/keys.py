"""Finds keys by the names that they stand under, where their shape alone does not give them away."""

import re
from collections.abc import Iterator
from functools import lru_cache

from gta_grader.runtime.secrets import REDACTED, redact

# The long runs of letters and digits in one trace's keys, by which they are known where no name precedes them.
Seen = set[str]

_MOST_SEEN = 10_000
_LONGEST_NAME = 40
_SHORTEST_TOKEN = 16
_SECRET_NAME = re.compile(
    r"(?:api[ _-]?key|(?:secret|private|access|subscription)[_-]?key|secret|passw(?:or)?d|passphrase|authorization"
    r"|(?:access|auth|api|bearer|refresh|session)[_-]?token|credentials?|cookie)$"
)
_TOKEN_NAME = re.compile(r"(?<!page)(?<!page_)(?<!next)(?<!next_)token$")
# These also name harmless things, so the value must look like a key too.
_DOUBTFUL_NAME = re.compile(r"(?:[a-z][_-]?key|(?<![a-z])(?:pass|pwd|auth))$")
_HARMLESS_KEY = re.compile(r"(?:cache|public|primary|foreign|partition|sort|object|idempotency)[_-]?key$")
_RUN = re.compile(r"[A-Za-z\d]{16,}")

# Within text, as in `API_KEY=…`, `"password": "…"` or `--token …`. Each pattern opens with a plain word and runs on
# lower-case text, so that it is found many times faster than the names above would be.
_VALUE_CHARACTER = r"[\w.~+/=!@#%^*$-]"
_JOINT = r"""([\\"'\] \t]{0,20}+[=:][ \t]{0,20}+|>| is | )"""
# The value is only looked at, because one that is no key may hold another name.
_VALUE = rf"""(?={_JOINT}\\?(["']?)(?:(?:basic|bearer|token) )?(?!\$)({_VALUE_CHARACTER}{{3,60}}+)(?![(\[]))"""
_ENDINGS = {"pass": "(?:w(?:or)?d|phrase)?", "auth": "(?:orization)?", "credential": "s?"}
_ASSIGNED = {
    cue: re.compile(rf"({cue}{_ENDINGS.get(cue, '')}){_VALUE}")
    for cue in ("key", "secret", "token", "pwd", "cookie", *_ENDINGS)
}
_SHORTEST_VALUE = 6
_BARE_VALUE = re.compile(rf"{_VALUE_CHARACTER}+")
_QUOTED_VALUE = re.compile(r"""[^\s"'\\]+""")
_NAME_BEFORE = re.compile(r"(?:api |[\w-]*)\Z")
# A bare word is a variable or a type, as in `password=self.password` or `secret: string`.
_CODE = re.compile(r"([a-z]{1,15}[._])*[a-z]{1,15}")
_LOGINS = {
    "@": re.compile(r"(://[^\s/:@]{1,200}:)[^\s/@]{1,200}(?=@)"),
    "curl ": re.compile(r"""(\bcurl [^\n|;]{0,500}?(?<= )(?:-u ?|--user )["']?[^\s:"']{0,200}:)[^\s"'$][^\s"']*"""),
}


def is_secret(name: str, value: object) -> bool:
    match _kind_of(name[-_LONGEST_NAME:]):
        case "secret":
            return True
        case "token":  # Otherwise it is a word or a coin.
            return isinstance(value, str) and len(value) >= _SHORTEST_TOKEN
        case "doubtful":
            return isinstance(value, str) and any(_runs(value))
    return False


def without_keys(text: str, seen: Seen | None = None) -> str:
    """`seen` gains what is found under a name."""
    text = redact(text)
    for cue, login in _LOGINS.items():
        if cue in text:
            text = login.sub(rf"\1{REDACTED}", text)
    # "İ" is the one letter whose lower case is longer, which would shift every position after it.
    lower = text.replace("İ", "I").lower()
    found = (match for cue, pattern in _ASSIGNED.items() if cue in lower for match in pattern.finditer(lower))
    pieces, done = [], 0
    for match in sorted(filter(_assigns_secret, found), key=lambda one: one.start(4)):
        whole = _QUOTED_VALUE if match[3] else _BARE_VALUE
        if match.start(4) >= done and (value := whole.match(text, match.start(4))) and len(value[0]) >= _SHORTEST_VALUE:
            note(value[0], seen)
            pieces += [text[done : value.start()], REDACTED]
            done = value.end()
    return "".join([*pieces, text[done:]])


def note(key: str, seen: Seen | None) -> None:
    if seen is not None and len(seen) < _MOST_SEEN:
        seen.update(_runs(key))


def without_seen(text: str, seen: Seen) -> str:
    return _RUN.sub(lambda run: REDACTED if run[0] in seen else run[0], text)


def _runs(value: str) -> Iterator[str]:
    return (run for run in _RUN.findall(value) if not (run.isalpha() or run.isdigit()))


@lru_cache(maxsize=1024)
def _kind_of(name: str) -> str | None:
    name = name.lower()
    if _SECRET_NAME.search(name):
        return "secret"
    if _TOKEN_NAME.search(name):
        return "token"
    return "doubtful" if _DOUBTFUL_NAME.search(name) and not _HARMLESS_KEY.search(name) else None


def _assigns_secret(match: re.Match[str]) -> bool:
    cue, joint, quote, value = match.groups()
    before = _NAME_BEFORE.search(match.string[max(match.start() - _LONGEST_NAME, 0) : match.start()])
    name = (before[0] if before else "") + cue
    if joint in (" ", " is ") and not name.startswith("--"):  # Prose, or the next assignment.
        return any(_runs(value.partition("=")[0])) and is_secret(name, value)
    if cue.startswith(("cookie", "credential")):
        return any(_runs(value)) and is_secret(name, value)
    return bool(quote or not _CODE.fullmatch(value)) and is_secret(name, value)
