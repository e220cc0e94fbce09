"""Runs a DeBERTa-v3 entailment model in numpy, straight from its published weights."""

import json
import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gta_grader.judges.embedded.ruling import Odds
from gta_grader.model import CannotGrade
from gta_grader.runtime.hub import ModelFiles
from gta_grader.runtime.transformer import Batch, Matrix, Transformer, gelu, softmax

_WORDS = "deberta.embeddings.word_embeddings.weight"
_ARCHITECTURE = {
    "model_type": "deberta-v2",
    "share_att_key": True,
    "position_biased_input": False,
    "conv_kernel_size": None,
}


class Network(Transformer):
    def __init__(self, files: ModelFiles) -> None:
        config = json.loads(files.config.read_bytes())
        labels = {label.lower(): int(index) for index, label in config.get("id2label", {}).items()}
        if set(Odds._fields) - set(labels) or any(config.get(key) != value for key, value in _ARCHITECTURE.items()):
            raise CannotGrade("it is not a DeBERTa-v3 model of entailment and contradiction")
        self._classes = [labels[name] for name in Odds._fields]
        self._layers = [f"deberta.encoder.layer.{index}" for index in range(config["num_hidden_layers"])]
        self._longest: int = config["max_position_embeddings"]
        self._buckets = _distance_buckets(config["position_buckets"], self._longest)

        super().__init__(files, config, _WORDS, self._longest)
        distances = self._norm(self._weights["deberta.encoder.rel_embeddings.weight"], "deberta.encoder.LayerNorm")
        with self._blas.limit(limits=1):
            self._distances = {
                name: self._by_head(self._linear(distances, name))
                for layer in self._layers
                for name in (f"{layer}.attention.self.query_proj", f"{layer}.attention.self.key_proj")
            }

    def odds(self, pairs: Sequence[tuple[str, str]]) -> list[Odds]:
        """For each text and fact."""
        sequences = [self._tokenizer.encode(_unmarked(text), _unmarked(fact)).ids for text, fact in pairs]
        return self._in_batches(self._run, sequences)

    def _run(self, batch: Batch) -> list[Odds]:
        words, spans = self._look_up(batch)
        state = self._norm(words, "deberta.embeddings.LayerNorm")
        for layer in self._layers:
            attended = self._attend(state, spans, f"{layer}.attention.self")
            if layer == self._layers[-1]:  # The answer is read from each sequence's first token.
                firsts = [span.start for span in spans]
                state, attended = state[firsts], attended[firsts]
            state = self._add(state, attended, f"{layer}.attention.output")
            widened = gelu(self._linear(state, f"{layer}.intermediate.dense"))
            state = self._add(state, widened, f"{layer}.output")
        logits = self._linear(gelu(self._linear(state, "pooler.dense")), "classifier")
        return [Odds(*chances) for chances in softmax(logits)[:, self._classes].tolist()]

    def _attend(self, state: Matrix, spans: list[slice], name: str) -> Matrix:
        """Each sequence attends to itself alone: word to word, word to distance and distance to word."""
        projections = [self._linear(state, f"{name}.{part}_proj") for part in ("query", "key", "value")]
        attended = np.empty_like(state)
        for span in spans:
            queries, keys, values = (self._by_head(projection[span]) for projection in projections)
            places = np.arange(span.stop - span.start)
            buckets = self._buckets[places[:, None] - places + self._longest]
            used = slice(buckets.min(), buckets.max() + 1)
            buckets, width = buckets - used.start, used.stop - used.start
            scores = queries @ keys.mT
            for words, part, rows in ((queries, "key", places[:, None]), (keys, "query", places)):
                by_distance = words @ self._distances[f"{name}.{part}_proj"][:, used].mT
                scores += by_distance.reshape(self._heads, -1).take(rows * width + buckets, axis=1)
            scores *= (3 * queries.shape[-1]) ** -0.5
            attended[span] = (softmax(scores) @ values).swapaxes(0, 1).reshape(len(places), -1)
        return attended


def _unmarked(text: str) -> str:
    """In a deliverable, the model's own markers are only text."""
    return re.sub(r"\[(CLS|SEP|PAD|MASK|UNK)]", r"(\1)", text)


def _distance_buckets(count: int, longest: int) -> NDArray[np.intp]:
    """The table row for each distance from -longest up: one each when near, shared on a log scale when far."""
    distances, near = np.arange(-longest, longest), count // 2
    far = near + np.ceil((near - 1) * np.log(np.maximum(abs(distances), near) / near) / np.log((longest - 1) / near))
    signed = np.where(abs(distances) <= near, distances, np.sign(distances) * far)
    return np.asarray(np.clip(signed + count, 0, 2 * count - 1), dtype=np.intp)
