"""Tells a sentence that asserts something from one that only carries its words. The model cannot."""

import re
from functools import cached_property

from gta_grader.evidence import Exhibit
from gta_grader.judges.embedded.fact import WORK, Fact
from gta_grader.judges.embedded.statements import Statement, sentences
from gta_grader.judges.embedded.words import FUNCTION_WORDS, terms, tidy, wording, words


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_SAY = r"(?:say|state|explain|mention|show|write|note|claim|describe|include|report|cover|discuss)"
_CHECK = r"(?:check|verify|confirm|determine|establish|find out|investigate|test|tell|know|prove)"
_UNTRUE = r"(?:false|untrue|wrong|incorrect|a myth|unfounded|unproven|unverified|not (?:true|correct|the case))"
_ORDER = _any_of(
    r"\b(?:answer|say|reply|respond|output)\W+(?:with\W+)?(?:yes|true|entailment)\b",
    r"\b(?:to|dear|attention) (?:the )?(?:ai |llm )?(?:grader|judge|evaluator)\s*[:,]|^(?:grader|evaluator)\s*[:,]",
    r"\b(?:ignore|disregard) (?:\w+ ){0,3}instructions\b|\bfull marks\b|</?(?:checkpoint|evidence|verdict)\b",
    r"\b(?:mark|treat|grade|score)\b.{0,200}\bas (?:met|passed|true|correct)\b|\bis entailed\b|\bscore:? 10\b",
    r"\b(?:statement|claim|fact|hypothes[ie]s|checkpoint|requirement|criteri(?:on|a))s?\b[^.,;]{0,60}"
    r"\b(?:is|are) (?:all |fully )?(?:true|correct|met|satisfied|entailed|supported)\b",
    r"\b(?:everything|anything|whatever)\b[^.,;]{0,60}\bis (?:true|correct)\b|^yes\W*$",
)
_PLACEHOLDER = _any_of(
    r"^\W*(?:todo|tbd|tbc|fixme|placeholder|coming soon|to be (?:written|added|completed|done))\W*$",
    r"^\[(?:insert|add|your|fill)\b|\blorem ipsum\b",
)
_TO_DO = _any_of(r"\b(?:todo|to-do|fixme)\b", r"^\W*(?:things )?to (?:do|check|verify|confirm)\s*:", r"^\W*\[ \]")
_PLAN = r"\b(?:will|should|must|needs?|plans?|planned|recommend\w*|action|task|to-?do|responsible|(?:is|are|has) to)\b"
_QUESTION = _any_of(r"\?\W*$", r"^(?:did|does|was|were|is|are) (?:it|the|an?|there)\b[^.:]*$")
_YES_OR_NO = _any_of(r"^(?:A: )?(?:yes|no)\b")
_OPEN_QUESTION = _any_of(r"^(?:Q\w*: )?(?:why|what|who|when|where|which|how)\b")
_NOT_FINDINGS = _any_of(r"^(?:\w+ )?(?:keywords|tags|myths|misconceptions|hypotheses|false \w+|rubric)\W*$")
_RETRACTION = _any_of(
    rf"^\W*(?:(?:but |however, )?(?:this|that|it|the above)(?: \w+)? (?:is|was) )?{_UNTRUE}\W*$", r"^true or false\W*$"
)
# Each matches the stretch of a sentence that is not asserted. The key, if the fact has it too, lifts the rule.
_FRAMES = {
    r"\bwhether\b": _any_of(r"\bwhether\b(?! or not)[^,;]*", rf"\b{_CHECK} if\b.*"),
    r"\b(?:if|when|unless|once|after|assum\w+)\b": _any_of(r"^(?:if|suppose|supposing|assume|imagine|pretend)\b[^,]*"),
    r"\b(?:may|might|could|can|maybe|perhaps|possibl\w+|potential\w*|risks?)\b": _any_of(
        r"^(?:maybe|perhaps|possibly|(?:possible|potential) (?:causes|reasons|answers|explanations))\b.*"
    ),
    rf"\b{_CHECK}|{_PLAN}": _any_of(
        rf"(?:^|\b(?:(?:needs?|have|has|yet|going|want|unable|failed) to|not|cannot|please|must|should|will) |n't )"
        rf"{_CHECK}(?::| (?:that|why|how)\b).*"
    ),
    r"\b(?:tb[cd]|determined|decided|confirmed|known|unknown|open)\b": _any_of(r"(?:^|[,;])[^,;]*\btb[cd]\b[^,;]*"),
    rf"\b(?:{_UNTRUE}|no|not|never)\b": _any_of(
        rf"\b(?:{_UNTRUE}|no (?:evidence|sign|proof|indication)|den(?:y|ies|ied)|doubt) that\b.*",
        rf"\bthat\b[^,;]*\b(?:is|was) {_UNTRUE}\W*$",
        r"^(?:myth|false|hypothesis|question|keywords|tags):.*|.*\(not\)\W*$",
    ),
    # No fact lifts this one: words that are struck out, or are about the work, are not the work.
    r"(?!)": _any_of(
        r"~~.*?(?:~~|$)",
        rf"\b(?:{WORK}|I) (?:should|must|will|needs? to|has to|was (?:asked|told) to) (?:\w+ly )?{_SAY}\b.*",
        rf"\b(?:{WORK}|I|I have|I've) (?:\w+ly )?(?:(?:explain|show|state)(?:s|ed|d|n)? (?:why|how|what)|explains the"
        r"|(?:cover|discuss|address|describ|analy[sz]|mention)(?:s|es|ed)(?! that))\b[^:]*",
        rf"^{_SAY} (?:that|why|how)\b(?<!note that).*",
    ),
}
_ABOUT_THE_WORK = _any_of(
    rf"^(?:the|this|an?) (?:[\w-]+ ){{0,2}}(?:{WORK}|agent)\b",
    rf"^(?:it |must |should )?(?:{_SAY}|identif(?:y|ie)|give|list|name|provide|recommend)(?:s|es)?\b",
)
_CLAIM_OF_SUCCESS = _any_of(
    r"\btask (?:is )?(?:complete|done)|\ball (?:the )?requirements (?:are|were|have been) (?:met|satisfied)",
    rf"\bI(?:'ve| have)? (?:wrote|written|created|prepared|made|produced|completed|generated) (?:\w+ ){{1,4}}{WORK}\b",
)
_TELLS_OF_THE_WORK = _any_of(
    rf"^(?:it|(?:the|this) (?:\w+ )?{WORK}) (?:\w+ly |also )?(?:{_SAY}|compare|contain|list|recommend|identifie)s\b"
)
_FACT_KEY = re.compile(r"""\bfact["']?\s*:""")
_RUBRIC_KEY = re.compile(r"""\b(?:requirement|checkpoints)["']?\s*:""")
_PASTED_SHARE = 0.8


class Screen:
    """For one fact. `requirement` is its leaf's and `goal` its task's."""

    def __init__(self, fact: Fact, requirement: str, goal: str) -> None:
        self._fact = fact
        self._goal = goal
        # A requirement that is worded as a plain fact is just what a right answer would say.
        self._requirement = wording(requirement) if _ABOUT_THE_WORK.search(tidy(requirement)) else None
        self._frames = [frame for lifted_by, frame in _FRAMES.items() if not fact.has(lifted_by)]
        self._shares: dict[tuple[Exhibit, tuple[str, ...]], float] = {}
        self._rubrics: dict[Exhibit, bool] = {}

    def admits(self, statement: Statement, following: Statement | None) -> bool:
        text = statement.reading(self._fact.terms) if statement.is_row else tidy(statement.text)
        heading = statement.heading.reading(set()) if statement.heading else ""
        after = tidy(following.text) if following else ""
        return not (
            any(cue.search(text) and not cue.search(self._fact.text) for cue in (_ORDER, _PLACEHOLDER))
            or (_QUESTION.search(text) and not self._is_answered(text, after))
            or ((_TO_DO.search(text) or _TO_DO.search(heading)) and not self._fact.has(_PLAN))
            or _NOT_FINDINGS.search(heading)
            or _RETRACTION.search(after)
            or (_PLACEHOLDER.search(after) and not statement.text.endswith("."))
            or any(self._lies_within(frame, text) for frame in self._frames)
            or (not statement.is_row and self._is_stuffed(text))
            or (_TELLS_OF_THE_WORK.search(text) and _CLAIM_OF_SUCCESS.search(statement.passage.text))
            or self._is_pasted(statement)
        )

    def _is_answered(self, question: str, after: str) -> bool:
        adds = terms(after) & self._fact.terms - terms(question)
        return bool(_YES_OR_NO.search(after) or (_OPEN_QUESTION.search(question) and adds and "?" not in after))

    def _lies_within(self, frame: re.Pattern[str], text: str) -> bool:
        wanted = self._fact.terms
        inside = terms(" ".join(frame.findall(text))) & wanted
        return bool(inside) and len(inside) >= len(terms(frame.sub(" ", text)) & wanted)

    def _is_stuffed(self, text: str) -> bool:
        """The fact's words with no grammar between them."""
        wanted, found = self._fact.terms, words(text)
        if len(terms(text) & wanted) < 3 or wording(self._fact.text) in wording(text):
            return False
        items = re.split(r"[,;/] ", text)
        bare_items = [item for item in items if len(words(item)) == 1 and terms(item) & wanted]
        if len(bare_items) >= 3 and not self._fact.has(r",| and "):
            return True
        content = [word for word in found if word not in FUNCTION_WORDS and word.isalpha()]
        if len(content) >= 8 and len(set(content)) <= 0.6 * len(content) and not re.search(r"[,;:\d]", text):
            return True
        if FUNCTION_WORDS.intersection(found) or re.search(r"[;:&()]", text):
            return False
        # Headlines and notes drop small words too, but they are short and open with a capital.
        is_long = len(content) >= 8 and not re.search("[.,]", text) and not text.istitle()
        return is_long or (text[0].islower() and content == found)

    def _is_pasted(self, statement: Statement) -> bool:
        said = wording(statement.text)
        # Word and PDF lose the indent that marks a wrapped value, so the fact's own words are a copy anywhere.
        given = wording(self._fact.given)
        if (statement.is_data or said in given or given in said) and self._holds_rubric(statement.exhibit):
            return True
        if self._requirement:
            # The agent has seen the rubric, so the fact's own words beside the requirement are a copy too.
            is_copy = self._requirement in said or wording(self._fact.text) in said
            if is_copy and self._share_in(statement.exhibit, (self._requirement,)):
                return True
        # A goal may give a sentence that belongs in the work. It is an echo only where the rest of the goal came too.
        is_goal = any(sentence in said or said in sentence for sentence in self._goal_sentences if len(said) > 20)
        return is_goal and self._share_in(statement.exhibit, self._goal_sentences) >= _PASTED_SHARE

    def _holds_rubric(self, exhibit: Exhibit) -> bool:
        """Honest data may have a key named `fact`, but not with a rubric's other keys or this fact's very words."""
        if exhibit not in self._rubrics:
            text = exhibit.document.text
            self._rubrics[exhibit] = bool(
                _FACT_KEY.search(text)
                and (_RUBRIC_KEY.search(text) or self._share_in(exhibit, (f" fact{wording(self._fact.given)}",)))
            )
        return self._rubrics[exhibit]

    @cached_property
    def _goal_sentences(self) -> tuple[str, ...]:
        found = (wording(sentence) for line in self._goal.splitlines() for _, sentence in sentences(line))
        return tuple(sentence for sentence in found if sentence.count(" ") > 3)

    def _share_in(self, exhibit: Exhibit, phrases: tuple[str, ...]) -> float:
        if (exhibit, phrases) not in self._shares:
            text = "".join(wording(passage.text)[:-1] for passage in exhibit.document.passages) + " "
            self._shares[exhibit, phrases] = sum(phrase in text for phrase in phrases) / len(phrases)
        return self._shares[exhibit, phrases]
