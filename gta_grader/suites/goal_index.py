"""Finds the goals that a prompt holds, without trying each of them on each prompt."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

_WORD = re.compile(r"\w+")


def one_line(text: str) -> str:
    return " ".join(text.split())


class GoalIndex:
    """Goals and prompts are each `one_line`."""

    def __init__(self, goals: Iterable[str]) -> None:
        words = {goal: set(_WORD.findall(goal)) for goal in goals}
        uses = Counter(word for own in words.values() for word in own)
        self._by_rarest_word = defaultdict(list)
        for goal, own in words.items():
            self._by_rarest_word[min(sorted(own), key=uses.__getitem__, default="")].append(goal)

    def within(self, prompt: str) -> list[str]:
        """The longest first."""
        likely = (self._by_rarest_word.get(word, ()) for word in dict.fromkeys(["", *_WORD.findall(prompt)]))
        return sorted((goal for goals in likely for goal in goals if goal in prompt), key=len, reverse=True)
