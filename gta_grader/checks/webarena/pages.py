"""A part of a page, as it was captured from the live site when the agent stopped."""

import html
import re
from typing import Annotated, Self

from pydantic import Field, model_validator

from gta_grader.checks.fields import Text, one_or_more
from gta_grader.checks.language.phrases import fold
from gta_grader.checks.webarena.base import Ruling, TextCheck, quoted, wanted
from gta_grader.model import CannotGrade
from gta_grader.model.webarena import upstream
from gta_grader.model.webarena.addresses import is_address
from gta_grader.model.webarena.state import Ending
from gta_grader.model.webarena.targets import LAST, Target
from gta_grader.model.webarena.tasks import OR

_SCRIPTS = ("document.", "[...document.")


class ProgramHtml(TextCheck):
    url: Text = LAST
    locator: str = ""
    prep_actions: Annotated[list[Text], one_or_more] = Field(default_factory=list)
    # The text is also delivered as `captured/<this name>`, for a judged leaf to read.
    save_as: Annotated[str, Field(pattern=r"^\w[\w.-]{0,99}$")] | None = None

    @property
    def target(self) -> Target:
        return Target.of(self.model_dump())

    @model_validator(mode="after")
    def _can_be_read(self) -> Self:
        target = self.target
        if not (target.url == LAST or target.url_call or is_address(target.url)):
            raise ValueError("`url` must be `last`, a `func:` call, or start with http://, https:// or a placeholder")
        if target.locator and not (target.locator_call or target.locator.startswith(_SCRIPTS)):
            raise ValueError(f"`locator` must be blank, a `func:` call, or start with {' or '.join(_SCRIPTS)}")
        if self.exact_match is None and not (self.must_include or self.save_as):
            raise ValueError("give `exact_match` or `must_include`")
        return self

    def decide(self, ending: Ending) -> Ruling:
        reading = ending.reading(self.target)
        if reading.fault or reading.text is None:
            raise CannotGrade(reading.fault or "state.json holds no text for this part of the page")
        exact, items = self.exact_match and ending.filled(self.exact_match), ending.all_filled(self.must_include)
        expected, page = wanted(exact, items) or "the element", reading.page or None
        if reading.is_missing:
            return Ruling(False, expected, "no such element", "missing-element", page)
        text = html.unescape(reading.text)
        absent = [item for item in items if not _includes(text, item)]
        is_equal = exact is None or fold(upstream.clean(exact)) == fold(upstream.clean(text))
        observed = quoted(text)
        if reading.visible is not None and exact is None:
            hidden = [item for item in items if not _includes(reading.visible, item)]
            observed = "a page that shows all of it"
            if absent or hidden:
                observed = f"a page {'without' if absent else 'whose markup alone has'} {quoted((absent or hidden)[0])}"
        return Ruling(is_equal and not absent, expected, observed, "whole-words" if absent else "plain-text", page)


def _includes(text: str, item: str) -> bool:
    """References to pages are often parts of words, such as of a class's name, so only a number must be whole."""
    for spelling in (str.lower, fold):
        spelled = spelling(text)
        for part in filter(None, (spelling(upstream.clean(one)) for one in item.split(OR))):
            if part in spelled and re.search(_with_whole_numbers(part), spelled):
                return True
    return False


def _with_whole_numbers(part: str) -> str:
    """Zeros change no value: the order 180 is shown as 000000180, and 182.4 as 182.40."""
    before = r"(?<!\d)0*" if part[0].isdigit() else ""
    after = "0*" if re.search(r"(?<![\d.])\d+\.\d+$", part) else ""
    return before + re.escape(part) + after + r"(?!\d)" * part[-1].isdigit()
