"""Decides `fact` leaves on this machine."""

import asyncio
import os
import re
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from pydantic import TypeAdapter

from gta_grader.evidence import Evidence, Exhibit, blind_spot
from gta_grader.judges.base import scope
from gta_grader.judges.embedded.cache import converted, identity
from gta_grader.model import FULL_MARKS, CannotGrade, Node, Quote, Verdict, describe
from gta_grader.runtime.extras import require_extra
from gta_grader.runtime.store import Store, key_of

if TYPE_CHECKING:
    from gta_grader.judges.embedded.network import Network


class EmbeddedJudge:
    def __init__(self, store: Store, *, progress: bool = False) -> None:
        self._store = store
        self._progress = progress
        self._model = os.environ.get("GTA_GRADER_EMBEDDED_MODEL") or "google/flan-t5-base"
        self._thread = ThreadPoolExecutor(1)
        self._network: Network | None = None
        self._fault: str | None = None

    async def judge(self, evidence: Evidence, leaves: Sequence[Node]) -> Mapping[str, Verdict]:
        def decide_all() -> dict[str, Verdict]:
            return {leaf.id: self._decide(leaf.fact or "", scope(evidence, leaf)) for leaf, _ in leaves}

        return await asyncio.wrap_future(self._thread.submit(decide_all))

    async def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)

    def _decide(self, fact: str, exhibits: Sequence[Exhibit]) -> Verdict:
        adapter = TypeAdapter(Verdict)
        key = key_of("embedded 0", identity(self._model), fact, *(e.name + e.document.text for e in exhibits))
        if stored := self._store.get(key):
            return adapter.validate_json(stored)
        words = set(re.findall(r"\w{3,}", fact.casefold()))
        lines = [
            Quote(line[0], exhibit.name, passage.locate(line.start()), True)
            for exhibit in exhibits
            for passage in exhibit.document.passages
            for line in re.finditer(r"\S.{0,400}?(?:[.!?](?=\s)|$)", passage.text, re.MULTILINE)
        ]
        best = sorted(lines, key=lambda line: -len(words & set(re.findall(r"\w+", line.text.casefold()))))[:4]
        try:
            chance = self._loaded().support([(" ".join(line.text for line in best), fact)])[0] if best else 0
        except CannotGrade as fault:
            return Verdict(score=None, reason=str(fault))
        if chance > 0.7:
            verdict = Verdict(score=FULL_MARKS, by=self._model, reason="The work states it.", quotes=(best[0],))
        elif chance > 0.3:
            verdict = Verdict(score=None, by=self._model, reason="The judge abstained; a chat judge can decide.")
        elif unread := blind_spot(exhibits):
            return Verdict(score=None, by=self._model, reason=unread)
        else:
            verdict = Verdict(score=0, by=self._model, reason="The work does not state it.")
        self._store.put({key: adapter.dump_json(verdict)})
        return verdict

    def _loaded(self) -> "Network":
        if not self._network and not self._fault:
            try:
                require_extra("embedded", "ctranslate2", "Judging a fact with no chat judge")
                from gta_grader.judges.embedded.network import Network

                self._network = Network(converted(self._model, self._progress))
            except Exception as fault:
                self._fault = describe(fault)
        if not self._network:
            raise CannotGrade(self._fault)
        return self._network
