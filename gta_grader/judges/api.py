"""The chat judge: batches a task's leaves, asks only for what is not stored, and combines a panel's votes."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from functools import cache, partial

from gta_grader.evidence import Evidence
from gta_grader.judges import panel, pictures
from gta_grader.judges.dossier import Dossier, Entry
from gta_grader.judges.hearing import Hearing
from gta_grader.judges.member import Member
from gta_grader.judges.prompts import render_leaf
from gta_grader.judges.request import Composer, is_short_text
from gta_grader.judges.ruling import Rulings
from gta_grader.model import BrokenDeliverable, CannotGrade, Node, Verdict
from gta_grader.runtime.store import Store, key_of
from gta_grader.runtime.verdicts import load_verdicts, save_verdicts

_LITTLE_BYTES = 100_000
# Ends the key of a verdict that was given while a file could not be drawn.
_UNDRAWN = b" undrawn"


class _Ballot:
    """One sample of one model, on the leaves of one dossier."""

    def __init__(self, member: Member, keys: Mapping[str, bytes], store: Store) -> None:
        self.member, self._keys, self._store = member, keys, store
        self.verdicts = load_verdicts(store, keys)

    def settle(self, verdicts: Mapping[str, Verdict], undrawn: Collection[str] = ()) -> None:
        self.verdicts |= verdicts
        save_verdicts(self._store, {**self._keys, **self._apart(undrawn)} if undrawn else self._keys, verdicts)

    def recall_undrawn(self, dossier: Dossier, leaves: Sequence[Node]) -> None:
        """Such a verdict stands only for as long as the drawing fails, so that one crash does not outlast the job."""
        stored = load_verdicts(self._store, self._apart(self._keys.keys() - self.verdicts.keys()))

        @cache
        def still_fails(scope: tuple[Entry, ...], is_visual: bool) -> bool:
            albums = pictures.gather((*dossier.inputs, *scope), scope if is_visual else (), self.member.limits[1])
            return any(album.is_undrawn for album in albums.values())

        for leaf, _ in leaves:
            if leaf.id in stored and still_fails(dossier.scope(leaf), leaf.visual):
                self.verdicts[leaf.id] = stored[leaf.id]

    def _apart(self, names: Collection[str]) -> dict[str, bytes]:
        return {name: self._keys[name] + _UNDRAWN for name in names}


class ApiJudge:
    """With `dry_run`, requests are counted on each member's meter and none is sent."""

    def __init__(
        self,
        members: Sequence[Member],
        store: Store,
        *,
        threshold: float,
        batch_size: int,
        samples: int = 1,
        dry_run: bool = False,
    ) -> None:
        self.members = members
        self._store, self._threshold, self._batch_size, self._samples = store, threshold, batch_size, samples
        self._dry_run = dry_run

    async def judge(self, evidence: Evidence, leaves: Sequence[Node]) -> Mapping[str, Verdict]:
        # Leaves share a dossier unless they act on a page first, or see the trace, which no other leaf may.
        groups: dict[object, list[Node]] = {}
        for node in leaves:
            leaf = node.checkpoint
            groups.setdefault((leaf.trace, leaf.steps and repr((leaf.steps, leaf.path))), []).append(node)
        verdicts: dict[str, Verdict] = {}
        for group in groups.values():
            try:
                verdicts |= await self._judge_group(evidence, group)
            except (BrokenDeliverable, CannotGrade) as fault:
                score = 0 if isinstance(fault, BrokenDeliverable) else None
                verdicts |= {node.checkpoint.id: Verdict(score=score, by="rule", reason=str(fault)) for node in group}
        return verdicts

    async def close(self) -> None:
        for member in self.members:
            await member.client.close()

    async def _judge_group(self, evidence: Evidence, leaves: Sequence[Node]) -> dict[str, Verdict]:
        prepare = partial(self._prepare, evidence, leaves)
        dossier, ballots = prepare() if _is_little_text(evidence) else await asyncio.to_thread(prepare)
        composer, rulings = Composer(dossier), Rulings(dossier, self._threshold)
        work: dict[Member, list[tuple[_Ballot, Sequence[Node]]]] = {}
        for ballot in ballots:
            ballot.verdicts = {name: one for name, one in ballot.verdicts.items() if rulings.still_stands(one)}
            for batch in self._batches([node for node in leaves if node.checkpoint.id not in ballot.verdicts]):
                work.setdefault(ballot.member, []).append((ballot, batch))
        if self._dry_run:
            return await _count(work, composer, leaves)

        await _together([partial(_hear_all, member, jobs, composer, rulings) for member, jobs in work.items()])
        return {
            leaf.id: panel.combine(leaf, [ballot.verdicts[leaf.id] for ballot in ballots], self._threshold)
            for leaf, _ in leaves
        }

    def _prepare(self, evidence: Evidence, leaves: Sequence[Node]) -> tuple[Dossier, list[_Ballot]]:
        dossier = Dossier(evidence, leaves[0].checkpoint)
        scopes = {node.checkpoint.id: dossier.scope(node.checkpoint) for node in leaves}
        seen = {entries: dossier.fingerprint(entries) for entries in set(scopes.values())}
        asked = {node.checkpoint.id: seen[scopes[node.checkpoint.id]] + render_leaf(node) for node in leaves}
        ballots = []
        for member in self.members:
            limits = None if is_short_text(dossier, member.limits[0]) else (member.limits, evidence.library.equipment)
            for sample in range(self._samples):
                voter = f"{member.identity} {sample} {limits}"
                # Keys that start alike share a page of the store's index, so a task's verdicts take one write.
                keys = {name: question[:6].encode() + key_of(voter, question) for name, question in asked.items()}
                ballots.append(_Ballot(member, keys, self._store))
                if limits and len(ballots[-1].verdicts) < len(keys):
                    ballots[-1].recall_undrawn(dossier, leaves)
        return dossier, ballots

    def _batches(self, leaves: Sequence[Node]) -> list[Sequence[Node]]:
        """As few as `batch_size` allows, of even size."""
        count = -(-len(leaves) // self._batch_size)
        return [leaves[len(leaves) * n // count : len(leaves) * (n + 1) // count] for n in range(count)]


def _is_little_text(evidence: Evidence) -> bool:
    """Then a thread would cost more than the work that it takes off the event loop."""
    is_text = all(exhibit.document.kind in ("text", "markdown") for exhibit in evidence.work)
    return (
        is_text
        and not (evidence.inputs or evidence.submission.trace)
        and sum(exhibit.size for exhibit in evidence.work) < _LITTLE_BYTES
    )


async def _hear_all(
    member: Member, jobs: Sequence[tuple[_Ballot, Sequence[Node]]], composer: Composer, rulings: Rulings
) -> None:
    hearings = [
        partial(Hearing(member, composer, rulings, ballot.settle, is_repeated=len(jobs) > 1).hear, batch)
        for ballot, batch in jobs
    ]
    if not member.client.endpoint.is_local:  # A provider can reuse a prompt only once it has answered it.
        await hearings.pop(0)()
    await _together(hearings, at_most=member.client.concurrency)


async def _together(jobs: Sequence[Callable[[], Awaitable[None]]], at_most: int | None = None) -> None:
    """Runs jobs side by side. The cap keeps a tree of thousands of leaves from composing all its requests at once."""
    waiting = iter(jobs)

    async def work() -> None:
        for job in waiting:
            await job()

    if len(jobs) == 1:
        return await work()
    await asyncio.gather(*(work() for _ in jobs[:at_most]))
    return None


async def _count(
    work: Mapping[Member, Sequence[tuple[_Ballot, Sequence[Node]]]], composer: Composer, leaves: Sequence[Node]
) -> dict[str, Verdict]:
    for member, jobs in work.items():
        for _, batch in jobs:
            request = await composer.compose(batch, member.context, member.picture_budget)
            member.client.meter.record(member.estimate(request, len(batch)))
    return {node.checkpoint.id: Verdict(score=None, reason="a dry run") for node in leaves}
