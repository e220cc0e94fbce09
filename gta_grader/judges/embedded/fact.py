"""A fact, taken apart, and the kinds of fact that a small model must not decide."""

import re

from gta_grader.judges.embedded.figures import figures
from gta_grader.judges.embedded.words import is_foreign, names, terms, tidy

LONGEST_FACT = 600
WORK = (
    r"(?:report|document|file|deliverable|answer|response|submission|output|analysis|summary|memo|write-?up|deck"
    r"|presentation|spreadsheet|workbook|table|text|e-?mail|letter|essay|article|section)"
)
_SUBJECT = rf"(?:the|this) (?:\w+ )?{WORK}"
_REPORTED = re.compile(
    rf"^(?:(?:{_SUBJECT}|it) )?(?:\w+ly )?"
    r"(?:states|says|notes|mentions|explains|shows|reports|confirms|concludes|finds|indicates) that ",
    re.IGNORECASE,
)
_QUOTED = re.compile(
    rf"""^{_SUBJECT} (?:says|states|reads|mentions|contains|includes)(?: the \w+)?:? (["'])(.+)\1\.?$""", re.IGNORECASE
)
_FORM = (
    r"(?:tables?|charts?|graphs?|images?|figures|sections?|headings?|header|headed|bullet\w*|pages|slides|words|rows"
    r"|columns|sorted|formatted|valid|concise|clear|professional|well[- ]\w+|readable|accurate|correct|placeholders?)"
)
_UNFIT = {
    "the fact is about the work's form or quality": (
        rf"^(?:{_SUBJECT}|the rows) (?:is|are|has|have|contains|includes|uses) (?:[\w-]+ ){{0,4}}{_FORM}\b",
        r"^there (?:is|are) (?:\w+ ){1,3}(?:chart|graph|table|heading|image)s?\b",
        r"\b(?:is|are) (?:\w+ ){0,2}(?:bulleted list|numbered list|markdown)\b",
    ),
    "the fact says what the work does, not what it says": (
        rf"^{_SUBJECT} (?:\w+ly )?"
        r"(?:compares|covers|discusses|describes|analy[sz]es|addresses|summari[sz]es|explains)\b",
    ),
    "the fact is about what the work leaves out": (
        rf"^{_SUBJECT} (?:(?:does|must|should) not|doesn't|never|omits|avoids|(?:has|contains|includes|makes) no)\b",
    ),
    "the fact needs counting or arithmetic": (
        rf"^{_SUBJECT} (?:makes|has|lists|gives|contains|includes) "
        r"(?:exactly|at least|at most|\d\d?|two|three|four|five) ",
        r"\b(?:equals?|is|matches) the (?:sum|product|difference) of\b|\b(?:adds?|sums?) up to\b",
    ),
    "the fact is a question": (r"\?$",),
}


class Fact:
    def __init__(self, text: str) -> None:
        self.given = text
        # "The report states that" is true of the work exactly when what follows is in it.
        bare = _QUOTED.sub(r"\2", _REPORTED.sub("", tidy(text)))
        self.text = bare[:1].upper() + bare[1:]
        subject = re.match(f"{_SUBJECT} ", self.text, re.IGNORECASE)
        self._subject = subject[0] if subject else ""
        self.terms = terms(self.text.removeprefix(self._subject))
        self.figures = [figure for figure in figures(self.text) if not figure.is_loose]
        self.names = names(self.text)

    def premise(self, text: str) -> str:
        """The model must be told that the text is "the report" of a fact that begins so."""
        return f"{self._subject}says: {text}" if self._subject else text

    def has(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.text, re.IGNORECASE))

    def share_in(self, text: str) -> float:
        """The share of its words that the text holds. Numbers are compared apart."""
        wanted = {term for term in self.terms if not term.isdigit()} or self.terms
        return len(wanted & terms(text)) / len(wanted)

    @property
    def unfit(self) -> str | None:
        """Why the model's answer would mean nothing, whatever the work says."""
        if len(self.text) > LONGEST_FACT:
            return f"the fact is longer than {LONGEST_FACT} characters"
        if is_foreign(self.text):
            return "the fact is not in English"
        if not self.terms:
            return "the fact names nothing to look for"
        return next((cause for cause, patterns in _UNFIT.items() if any(map(self.has, patterns))), None)
