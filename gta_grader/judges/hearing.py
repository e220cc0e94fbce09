"""Asks one model about one batch of leaves until each has a verdict that stands, or a cause why it has none."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from gta_grader.judges.member import Member
from gta_grader.judges.reply import Lookup, Reply, parse_reply
from gta_grader.judges.request import Composer, NoRoom, Request
from gta_grader.judges.ruling import Rulings, Unsupported
from gta_grader.model import CannotGrade, Node, Verdict
from gta_grader.runtime.chat_errors import BadReply, CutOff, PicturesRejected, TooLong

_BAD_REPLIES = 6
_LOOKUP_ROUNDS = 3
_SHRINK = 0.7


class Settle(Protocol):
    def __call__(self, verdicts: Mapping[str, Verdict], undrawn: Collection[str] = ()) -> None:
        """`undrawn` names those that were given while a file of theirs could not be drawn."""


@dataclass(slots=True)
class _Course:
    """Where the questioning of some leaves has got to."""

    context: int
    picture_budget: int
    remark: str = ""
    lookups: list[Lookup] = field(default_factory=list)
    rounds: int = 0
    bad_replies: int = 0
    was_cut_off: bool = False
    is_second_chance: bool = False


class Hearing:
    """`settle` receives each verdict as soon as it is final, so that a kill loses only what is in flight."""

    def __init__(
        self,
        member: Member,
        composer: Composer,
        rulings: Rulings,
        settle: Settle,
        *,
        is_repeated: bool,
    ) -> None:
        self._member, self._composer, self._rulings, self._settle = member, composer, rulings, settle
        self._is_repeated = is_repeated

    async def hear(self, leaves: Sequence[Node]) -> None:
        await self._hear(leaves, _Course(self._member.context, self._member.picture_budget))

    async def _hear(self, leaves: Sequence[Node], course: _Course) -> None:
        while leaves:
            try:
                leaves = await self._ask(leaves, course)
            except (NoRoom, CutOff) as fault:
                # Fewer leaves leave more room. One cut-off reply may be chance; a second is the output limit.
                if len(leaves) > 1 and (isinstance(fault, NoRoom) or course.was_cut_off):
                    half = len(leaves) // 2
                    await self._hear(leaves[:half], replace(course))
                    leaves = leaves[half:]
                elif isinstance(fault, NoRoom) or not self._may_ask_again(course, str(fault)):
                    return self._give_up(leaves, str(fault))
                course.was_cut_off |= isinstance(fault, CutOff)
            except BadReply as fault:
                if not self._may_ask_again(course, str(fault)):
                    return self._give_up(leaves, f"{fault} ({_BAD_REPLIES} tries)")
            except CannotGrade as fault:
                return self._give_up(leaves, str(fault))
        return None

    async def _ask(self, leaves: Sequence[Node], course: _Course) -> Sequence[Node]:
        """One request. Returns the leaves that are still open."""
        member = self._member
        if member.client.stopped:
            raise CannotGrade(member.client.stopped)
        context, budget = min(course.context, member.context), min(course.picture_budget, member.picture_budget)
        request = await self._composer.compose(leaves, context, budget, course.lookups, course.remark)
        if foregone := self._rulings.without_asking(leaves, request):
            self._settle(foregone)
            return [node for node in leaves if node.checkpoint.id not in foregone]
        try:
            completion = await member.ask(request, len(leaves), is_repeated=self._is_repeated)
        except TooLong as fault:
            member.context = min(member.context, fault.context or member.context)
            course.context = int(min(context, request.context_needed) * _SHRINK)
            return leaves
        except PicturesRejected as fault:
            course.picture_budget = 0
            if not member.has_seen_pictures:  # Otherwise the fault lies with one of these pictures.
                member.picture_budget = 0
                member.client.note_refusal(f"pictures, so it judges the text alone ({fault})")
            return leaves
        reply = parse_reply(completion.text, [node.checkpoint.id for node in leaves], request.evidence)
        return await self._weigh(leaves, course, request, reply, completion.model)

    async def _weigh(
        self, leaves: Sequence[Node], course: _Course, request: Request, reply: Reply, model: str
    ) -> Sequence[Node]:
        may_look = bool(reply.lookups) and not request.is_whole and course.rounds < _LOOKUP_ROUNDS
        looking = {name: one.reason for name, one in reply.answers.items() if may_look and one.score is None}
        verdicts: dict[str, Verdict] = {}
        doubted: dict[object, list[Node]] = {}
        for node in leaves:
            leaf = node.checkpoint
            if leaf.id in reply.answers and leaf.id not in looking:
                try:
                    verdicts[leaf.id] = self._rulings.rule(leaf, reply.answers[leaf.id], request, model, reply.concerns)
                except Unsupported as fault:
                    if course.is_second_chance:
                        verdicts[leaf.id] = Verdict(score=None, by=model, reason=str(fault), quotes=fault.quotes)
                    else:
                        doubted.setdefault(self._composer.dossier.scope(leaf), []).append(node)
        self._settle(verdicts, self._undrawn(leaves, request) if request.undrawn else ())

        # Each is shown only what can earn it this time, in case the quotes came from another file.
        for group in doubted.values():
            remark = (
                "Your passes for these had no quote from the part of the work that counts. Judge afresh; copy exactly."
            )
            await self._hear(group, replace(course, remark=remark, is_second_chance=True))
        if looking:
            course.rounds += 1
            course.lookups = [*reply.lookups, *course.lookups]
            course.remark = _after_lookups(course, looking)
        elif reply.faults:
            if len(reply.faults) == len(leaves):
                raise BadReply(next(iter(reply.faults.values())))
            course.remark = "Your last reply had no valid verdict for these."
        return [node for node in leaves if node.checkpoint.id in looking or node.checkpoint.id in reply.faults]

    def _undrawn(self, leaves: Sequence[Node], request: Request) -> set[str]:
        dossier, failed = self._composer.dossier, set(request.undrawn)
        return {leaf.id for leaf, _ in leaves if failed.intersection((*dossier.inputs, *dossier.scope(leaf)))}

    def _may_ask_again(self, course: _Course, fault: str) -> bool:
        course.bad_replies += 1
        course.remark = f"Try {course.bad_replies + 1}. Your last reply could not be used: {fault}."
        return course.bad_replies < _BAD_REPLIES

    def _give_up(self, leaves: Sequence[Node], cause: str) -> None:
        verdict = Verdict(score=None, by=self._member.name, reason=cause)
        self._settle({node.checkpoint.id: verdict for node in leaves})


def _after_lookups(course: _Course, reasons: Mapping[str, str]) -> str:
    asked = "; ".join(" ".join(filter(None, lookup)) for lookup in course.lookups)
    notes = " ".join(f"On {name} you noted: {reason}" for name, reason in reasons.items())
    last = " No more lookups are possible: decide if you can." if course.rounds == _LOOKUP_ROUNDS else ""
    return (
        f"The work now shows all good matches for your lookups ({asked}); if none is there, none exists. {notes}{last}"
    )
