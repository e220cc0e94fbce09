"""Doubts about how leaves are worded, in English. Real rubrics break these rules, so they only ever warn.

A false alarm costs more than a miss, so each rule wants a plain sign.
"""

import re
from collections.abc import Iterable, Iterator
from textwrap import shorten
from typing import NamedTuple

from gta_grader.model import Node

# Quoted text and asides may hold any words without the leaf demanding them.
_ASIDE = re.compile(r"\"[^\"]*\"|“[^”]*”|(?<!\w)['‘].*?['’](?!\w)|`[^`]*`|\([^()]*\)|\[[^\[\]]*\]")
_EXAMPLES = re.compile(
    r"\b(?:such as|e\.g\.|i\.e\.|for example|for instance|accept(?:s|able)?\b|any of|one of).*", re.I
)
_DEEDS = """add annotate apply assign cite compute create deliver describe display embed explain export extract flag
generate highlight identifie implement include indicate label list mention name note offer present produce propose
provide recommend record reference report save show specifie state store summarize use write contain cover"""
_DOES = "|".join(f"{verb}s" for verb in _DEEDS.split())
_DO = "|".join(re.sub("ie$", "y", verb) for verb in _DEEDS.split())
_IS = f"is|are|has|have|must|{_DOES}"
_THING = "the|a|an|each|every|all|its|their|at least"
# After these, all that follows may be one claim or one condition.
_OPENS_CLAUSE = re.compile(
    r"\b(?:that(?! includes| contains)|if|when|where|whether|which|either|unless|because)\b", re.I
)
_SECOND_DEMANDS = [
    re.compile(pattern)
    for pattern in (
        rf"(?i:\b(?:{_IS}))\b.+?(?P<joint>(?:,? and|;) (?:also |\w+ly )?(?:has|{_DOES}) (?:{_THING})\b)",
        rf"(?i:\b(?:{_IS}))\b.+?(?P<joint>(?:, and|;) (?:{_THING}|it|this) (?:[\w-]+ ){{0,4}}(?:is|are|has|must)\b)",
        rf"^(?i:{_DO}) .+?(?P<joint>\band (?:{_DO}) (?:{_THING})\b)",
        # A list of parts or of claims. Items with no article are more often the fields or columns of one part.
        r"(?i:\b(?:has|have|includes?|contain(?:s|ing)?|provides?)):? (?P<joint>[^,;:.]+, (?:[^,;:.]+, )*"
        rf"(?:an? [^,;:.]+(?:, [^,;:.]+)*,? and \w+|and (?:an?|the|{_IS}) \w+))",
    )
]
_OPINION = re.compile(
    r"\b(?:(?:looks?|is|are) (?:good|nice|great|fine)|good quality|excellent|high[ -]quality|appealing|attractive"
    r"|compelling|polished|beautiful|well[ -](?:written|done|made|designed|structured|organi[sz]ed|formatted)"
    r"|user[ -]friendly|interesting|insightful|nicely|appropriately|adequately|sufficiently|professionally"
    r"|(?:professional|appropriate|adequate|sufficient|reasonable|satisfactory|thorough|engaging|good)"
    r"(?=\s*(?:$|[.,;]|(?:and|overall|enough|tone|style|manner|appearance|look|design)\b)))"
    r"|^overall (?:formatting|quality|style|impression)\b|^some \w+ (?:is|was|are|were)\b",
    re.I,
)
_IS_SPELLED_OUT = re.compile(r"[\d(:\"“]|\b(?:such as|with|including|by|using|without)\b", re.I)
_STEP = re.compile(
    r"^(?:run|invoke|search|browse|download|review|proofread|cross-check) (?:the|a|an|all|each|for)\b"
    r"|^(?:use|call) (?:the |an? )?[\w -]{1,30}\btool\b|^the agent (?:runs|ran|call(?:s|ed)|search(?:es|ed)|use[sd])\b",
    re.I,
)
_TOKEN = re.compile(r"-?\d+(?:[.,]\d+)*|\w+|[<>≤≥=+%$€£#]")
_LONGEST = 1_000
# A shorter sentence, or one deep in a tree, may lean on its groups for its meaning, as "It has a title" does.
_WORDS_TO_STAND_ALONE = 8


class Doubt(NamedTuple):
    checkpoint: str
    rule: str
    message: str


def wording_faults(nodes: Iterable[Node]) -> Iterator[Doubt]:
    first: dict[object, str] = {}
    for node in nodes:
        leaf = node.checkpoint
        if not leaf.is_leaf:
            continue
        if (other := first.setdefault(_meaning(node), leaf.id)) != leaf.id:
            yield Doubt(leaf.id, "duplicate", f"asks the same as {other!r}, so it counts twice")
        elif not leaf.check and not leaf.fact:
            text = " ".join(leaf.requirement[:_LONGEST].replace("‑", "-").split())
            if joint := _second_demand(text):
                yield Doubt(leaf.id, "compound", f'asks for more than one thing ("{joint}"); split it')
            if not leaf.reference and not _IS_SPELLED_OUT.search(text) and (opinion := _OPINION.search(text)):
                yield Doubt(leaf.id, "vague", f'"{opinion[0]}" is a matter of opinion; say what would show it')
            if not leaf.trace and (step := _STEP.match(text)):
                yield Doubt(leaf.id, "step", f'"{step[0]}" is a step; say what it should leave in the work')


def _second_demand(text: str) -> str | None:
    bare = " ".join(_EXAMPLES.sub("", _ASIDE.sub("", text)).split())
    bare = _OPENS_CLAUSE.split(bare, maxsplit=1)[0]
    found = next(filter(None, (pattern.search(bare) for pattern in _SECOND_DEMANDS)), None)
    return shorten(found["joint"].strip(",; "), 70, placeholder="…") if found else None


def _meaning(node: Node) -> object:
    """Equal for leaves that would always get the same verdict."""
    leaf = node.checkpoint
    # A check may rightly serve both as a gate and for credit, or in each of several alternatives.
    is_alternative = any(one.combine == "any" for one in node.parents)
    role = (leaf.weight == 0, leaf.is_penalty, is_alternative and node.parents[-1].id)
    if leaf.check:
        return repr((role, sorted(leaf.check.items())))
    tokens = [one for one in _TOKEN.findall((leaf.fact or leaf.requirement).casefold()) if one != "the"]
    stands_alone = leaf.fact or (len(tokens) >= _WORDS_TO_STAND_ALONE and len(node.parents) <= 1)
    context = [] if stands_alone else [one.requirement for one in node.parents if one.requirement]
    return repr((role, tokens, context, leaf.path, leaf.reference, leaf.steps))
