"""How alike two texts are, by GTA-Atomic's embedding model. A text is embedded once, and kept in the store."""

import os
import threading
from array import array
from collections.abc import Sequence
from math import fsum
from operator import mul
from typing import TYPE_CHECKING

from gta_grader.model import CannotGrade, describe
from gta_grader.runtime.hub import identity, model_files, require_local_models
from gta_grader.runtime.secrets import redact
from gta_grader.runtime.store import Store, key_of

if TYPE_CHECKING:
    from gta_grader.runtime.mpnet import MPNet

SETTING = "GTA_GRADER_SIMILARITY_MODEL"
DEFAULT_MODEL = "sentence-transformers/all-mpnet-base-v2"
# Raise this when the vectors could change, so that stored ones are made again.
_RECIPE = "1"


class Similarity:
    """Shared by the threads of a job. The model loads when a text first needs it."""

    def __init__(self, store: Store, *, progress: bool = False) -> None:
        self._store = store
        self._progress = progress
        self._model = os.environ.get(SETTING, "").strip() or DEFAULT_MODEL
        self._network: MPNet | None = None
        self._fault: str | None = None
        self._turn = threading.Lock()
        # Texts by key, for whichever thread has the next turn.
        self._waiting: dict[bytes, str] = {}

    def __call__(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """The cosine of each pair, or 0 if that is negative. Raises CannotGrade."""
        vectors = self._vectors({text for one, other in pairs if one != other for text in (one, other)})
        return [1.0 if one == other else _cosine(vectors[one], vectors[other]) for one, other in pairs]

    def _vectors(self, texts: set[str]) -> dict[str, bytes]:
        model = identity(self._model)
        keys = {text: key_of("embedding", _RECIPE, model, text) for text in sorted(texts)}
        stored = self._store.get_many(keys.values())
        if unknown := {key: text for text, key in keys.items() if key not in stored}:
            self._embed(unknown)
            stored = self._store.get_many(keys.values())
        return {text: stored[key] for text, key in keys.items()}

    def _embed(self, texts: dict[bytes, str]) -> None:
        """What other tasks ask for while the model is busy goes into one batch."""
        self._waiting.update(texts)
        with self._turn:
            texts = texts | dict(self._waiting.popitem() for _ in range(len(self._waiting)))
            stored = self._store.get_many(texts)
            if unknown := {key: text for key, text in texts.items() if key not in stored}:
                # JSON can spell half of a character, which the tokenizer refuses.
                vectors = self._loaded().embed([text.encode(errors="replace").decode() for text in unknown.values()])
                self._store.put(dict(zip(unknown, vectors, strict=True)))

    def _loaded(self) -> "MPNet":
        if not self._network and not self._fault:
            require_local_models("Comparing an answer with its reference by meaning")
            from gta_grader.runtime.mpnet import MPNet

            try:
                self._network = MPNet(model_files(self._model, self._progress))
            except Exception as fault:
                self._fault = redact(describe(fault)).splitlines()[0][:200]
        if not self._network:
            raise CannotGrade(
                f"The embedding model {self._model} could not be loaded ({self._fault}). Run again with "
                f"huggingface.co in reach, or set {SETTING} to a folder that holds the model."
            )
        return self._network


def _cosine(one: bytes, other: bytes) -> float:
    return min(max(fsum(map(mul, array("f", one), array("f", other))), 0.0), 1.0)
