"""Plans one task in few rounds: an outline, a round for each further level, a review, and a repair if one is due."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from gta_grader.authoring.planning.assembly import Assembly, Refusal, deepened
from gta_grader.authoring.planning.consulting import Consultation, render
from gta_grader.authoring.planning.draft import TOP, Draft, Edit
from gta_grader.authoring.planning.grounding import Given, Grounds, Unfounded
from gta_grader.authoring.wording import wording_faults
from gta_grader.judges.dossier import Dossier
from gta_grader.model import CannotGrade, Checkpoint, Node, Task
from gta_grader.runtime.chat_errors import BadReply

_LEAVES_A_REQUEST = 40


def can_deepen(node: Node) -> bool:
    """A check or a fact already decides its leaf, and the parts of a penalty would be read as demands."""
    leaf = node.checkpoint
    is_penalty = any(one.is_penalty for one in (*node.parents, leaf))
    return leaf.is_leaf and not (leaf.check or leaf.fact or is_penalty)


def _can_take_check(node: Node) -> bool:
    leaf = node.checkpoint
    return can_deepen(node) and not (leaf.reference or leaf.visual or leaf.trace or leaf.steps)


class Planner:
    """Each job raises CannotGrade if it has nothing to show. `notes` says what was refused or left undone."""

    def __init__(self, dossier: Dossier, model: Consultation, *, max_depth: int, max_leaves: int) -> None:
        self._task, self._model = dossier.evidence.task, model
        self._empty = Draft((TOP,), max_depth, max_leaves)
        self._goal = Given([self._task.goal])
        self._inputs = Given([text for entry in dossier.inputs for text in (entry.name, entry.document.text)])
        self.notes = [
            f"the input {entry.name} was not read in full: {cause}"
            for entry in dossier.inputs
            if (cause := entry.document.broken or entry.document.unread or next(iter(entry.document.gaps), None))
        ]

    async def plan(self) -> Task:
        parts = await self._grow(self._empty, Grounds(self._goal, self._inputs), rubric=(), first="outline")
        if not parts[TOP]:
            raise CannotGrade("the goal bears out none of the checkpoints that the model gave")
        # The new tree is no longer the one that a benchmark's own rule scores.
        return replace(self._task, checkpoints=parts[TOP], combine="mean", scoring=None)

    async def deepen(self, leaves: Sequence[Node]) -> Task:
        rubric = list(self._task.walk())
        roots, taken = [node.checkpoint.id for node in leaves], {node.checkpoint.id for node in rubric}
        grown = await self._grow(
            replace(self._empty, roots=roots, taken=taken), self._grounds(leaves), rubric, "deepen"
        )
        groups = {leaf.id: deepened(leaf, grown[leaf.id]) for leaf, _ in leaves if len(grown[leaf.id]) > 1}
        if not groups:
            self.notes.append("the model found nothing to split")
        elif self._task.scoring:
            self.notes.append("the tree has changed, so its `published` score no longer compares with the benchmark's")
        return replace(self._task, checkpoints=_with(self._task.checkpoints, groups))

    async def propose_checks(self) -> Task:
        leaves = [node for node in self._task.walk() if _can_take_check(node)]
        checked: dict[str, Checkpoint] = {}
        for start in range(0, len(leaves), _LEAVES_A_REQUEST):
            checked |= await self._checks_for(leaves[start : start + _LEAVES_A_REQUEST])
        return replace(self._task, checkpoints=_with(self._task.checkpoints, checked))

    async def _grow(
        self, draft: Draft, grounds: Grounds, rubric: Sequence[Node], first: str
    ) -> Mapping[str, tuple[Checkpoint, ...]]:
        async def revised(template: str, **values: object) -> Draft:
            question = render(template, draft=draft, rubric=rubric, **values)
            try:
                return await self._model.ask(question, partial(draft.edited, may_move=template != "split"))
            except BadReply as fault:
                if template == first:
                    raise
                self.notes.append(f"the {template} round was skipped: {fault}")
                return draft

        draft = await revised(first)
        asked: set[str] = set()
        for _ in range(draft.max_depth - 1):
            if wanted := [name for name in draft.to_split() if name not in asked]:
                asked.update(wanted)
                draft = await revised("split", wanted=wanted)
        assembly = await asyncio.to_thread(Assembly, draft, self._goal, grounds)
        if draft.items:
            tops = tuple(part for parts in assembly.parts.values() for part in parts)
            doubts = list(wording_faults(replace(self._task, checkpoints=tops).walk())) if tops else []
            draft = await revised("review", refusals=assembly.refusals, doubts=doubts)
            assembly = await asyncio.to_thread(Assembly, draft, self._goal, grounds)
        if assembly.refusals:
            draft = await revised("repair", refusals=assembly.refusals)
            assembly = await asyncio.to_thread(Assembly, draft, self._goal, grounds)
        self._note(assembly.refusals)
        return assembly.parts

    async def _checks_for(self, leaves: Sequence[Node]) -> dict[str, Checkpoint]:
        checked: dict[str, Checkpoint] = {}
        refusals: list[Refusal] = []
        for _ in ("propose", "repair"):
            edit = await self._model.ask(render("checks", leaves=leaves, refusals=refusals), _only_of(leaves))
            proposed = {item.id: item.check for item in edit.checkpoints if item.check}
            refusals = []
            for node in (node for node in leaves if node.checkpoint.id in proposed):
                leaf = node.checkpoint
                try:
                    check = await asyncio.to_thread(self._grounds([node]).check_of, proposed[leaf.id])
                except Unfounded as fault:
                    refusals.append(Refusal(leaf.id, f"check {proposed[leaf.id]}: {fault}", "it stays as it was"))
                else:
                    check |= {"path": leaf.path} if leaf.path else {}
                    checked[leaf.id] = replace(leaf, check=check, path=None, scale=None)
            if not (leaves := [node for node in leaves if any(node.checkpoint.id == one.id for one in refusals)]):
                break
        self._note(refusals)
        return checked

    def _grounds(self, leaves: Sequence[Node]) -> Grounds:
        """What the rubric's author wrote of these leaves is as good as the goal."""
        own = [one for leaf, parents in leaves for one in (*parents, leaf)]
        texts = [text for one in own for text in (one.requirement, one.reference, one.path) if text]
        return Grounds(Given([self._task.goal, *dict.fromkeys(texts)]), self._inputs)

    def _note(self, refusals: Sequence[Refusal]) -> None:
        self.notes += [f"{one.id}: {one.cause}; {one.consequence}" for one in refusals]


def _only_of(leaves: Sequence[Node]) -> Callable[[Edit], Edit]:
    def use(edit: Edit) -> Edit:
        if unknown := {item.id for item in edit.checkpoints} - {node.checkpoint.id for node in leaves}:
            raise BadReply(f"{min(unknown)!r} is not one of the leaves that were listed")
        return edit

    return use


def _with(checkpoints: Sequence[Checkpoint], changed: Mapping[str, Checkpoint]) -> tuple[Checkpoint, ...]:
    return tuple(
        changed.get(one.id) or replace(one, checkpoints=_with(one.checkpoints, changed)) for one in checkpoints
    )
