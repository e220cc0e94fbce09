"""Asks a chat model at which stage of its work the agent lost each failed leaf. Scores never depend on this."""

import json
from collections.abc import Sequence
from html import unescape

from gta_grader.judges import prompts
from gta_grader.judges.member import Member
from gta_grader.judges.reply import TEXT, closed, json_schema_format, verdicts_object
from gta_grader.judges.request import TOKENS_A_VERDICT
from gta_grader.model.results import CheckpointResult, Stage
from gta_grader.model.trace import Trace
from gta_grader.runtime.chat_errors import BadReply, TooLong
from gta_grader.runtime.secrets import redact
from gta_grader.runtime.store import Store, key_of
from gta_grader.traces import render

# The names are GTA-2's; the meanings are ours.
STAGES = {
    "PLAN": "the need was overlooked, or the chosen approach could never meet it.",
    "REASON": "the agent had the right information, and calculated or concluded wrongly.",
    "EXECUTE": "a tool call failed, was malformed or was the wrong one, or the run crashed or ran out of turns.",
    "GROUNDING": "the agent misread its inputs or tool results, or invented what it did not have.",
    "REFINE": "a first version was rough or had a fault that the agent saw, and it was not improved.",
    "ASSEMBLE": "the parts were made, but were left out of the deliverable or joined wrongly.",
    "HANDOFF": "the work was made, but was not delivered, or not in the form asked for.",
    "VERIFY": "a simple check of the finished work would have shown the fault, and the agent made none.",
    "OTHER": "none of these, or the trace does not show.",
}
_ENTRY = closed(id=TEXT, reason=TEXT, stage={"type": "string", "enum": list(STAGES)})
_FORMAT = json_schema_format("stages", closed(verdicts={"type": "array", "items": _ENTRY}))
_TRIES = 4


async def name_stages(
    member: Member, store: Store, goal: str, trace: Trace, leaves: Sequence[CheckpointResult]
) -> dict[str, Stage]:
    """By leaf id. Raises CannotGrade."""
    # Two characters to a token of context leaves half of it for the rest.
    size, fault = 2 * member.context, None
    key = key_of("stages", member.identity, _prompt(goal, trace, size, leaves))
    if stored := store.get(key):
        return _read(json.loads(stored), leaves)
    for _ in range(_TRIES):
        prompt = _prompt(goal, trace, size, leaves)
        remark = f"\nYour last reply could not be used: {prompts.escape(fault)}" if isinstance(fault, BadReply) else ""
        try:
            reply = await member.client.complete(
                [{"role": "user", "content": prompt + remark}],
                expected_output=len(leaves) * TOKENS_A_VERDICT,
                response_format=_FORMAT,
            )
            entries = verdicts_object(redact(reply.text), prompt)["verdicts"]
            stages = _read(entries, leaves)
        except (BadReply, TooLong) as error:
            size, fault = min(size, len(prompt)) // 3 if isinstance(error, TooLong) else size, error
        else:
            store.put({key: json.dumps(entries).encode()})
            return stages
    assert fault
    raise fault


def _prompt(goal: str, trace: Trace, size: int, leaves: Sequence[CheckpointResult]) -> str:
    return redact(prompts.render("stages", stages=STAGES, goal=goal, trace=render(trace, size), leaves=leaves))


def _read(entries: object, leaves: Sequence[CheckpointResult]) -> dict[str, Stage]:
    stages = {}
    for entry in entries if isinstance(entries, list) else ():
        if isinstance(entry, dict) and (name := str(entry.get("stage")).upper()) in STAGES:
            stages[unescape(str(entry.get("id")))] = Stage(name, redact(str(entry.get("reason", ""))))
    if missing := [leaf.id for leaf in leaves if leaf.id not in stages]:
        raise BadReply(f"it named no valid stage for {missing[0]}")
    return stages
