"""Embeds texts with an MPNet sentence model, as sentence-transformers does."""

import json
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gta_grader.model import CannotGrade
from gta_grader.runtime.hub import ModelFiles
from gta_grader.runtime.transformer import Batch, Matrix, Transformer, gelu, softmax

# Where all-mpnet-base-v2's own settings cut a text.
_LONGEST = 384
# Far more than so many tokens can cover, and it spares the tokenizer the rest of a huge text.
_LONGEST_TEXT = 100_000
# Positions are counted from just past the padding token's id.
_FIRST_POSITION = 2
# From this distance on, all share the last bucket.
_FAR = 128


class MPNet(Transformer):
    def __init__(self, files: ModelFiles) -> None:
        config = json.loads(files.config.read_bytes())
        if config.get("model_type") != "mpnet":
            raise CannotGrade("it is not an MPNet model")
        super().__init__(files, config, "embeddings.word_embeddings.weight", _LONGEST)
        self._layers = [f"encoder.layer.{index}" for index in range(config["num_hidden_layers"])]
        table = self._weights["encoder.relative_attention_bias.weight"]
        # By head, query and key; the same in every layer.
        self._bias = np.ascontiguousarray(table[_buckets(len(table))].transpose(2, 0, 1))

    def embed(self, texts: Sequence[str]) -> list[bytes]:
        """A vector of length 1 for each, as 32-bit floats."""
        sequences = [self._tokenizer.encode(text.strip()[:_LONGEST_TEXT]).ids for text in texts]
        return self._in_batches(self._run, sequences)

    def _run(self, batch: Batch) -> list[bytes]:
        state, spans = self._look_up(batch)
        positions = self._weights["embeddings.position_embeddings.weight"][_FIRST_POSITION:]
        state += np.concatenate([positions[: len(sequence)] for sequence in batch])
        state = self._norm(state, "embeddings.LayerNorm")
        for layer in self._layers:
            state = self._norm(
                state + self._attend(state, spans, f"{layer}.attention.attn"), f"{layer}.attention.LayerNorm"
            )
            widened = gelu(self._linear(state, f"{layer}.intermediate.dense"))
            state = self._add(state, widened, f"{layer}.output")
        means = [state[span].mean(axis=0) for span in spans]
        return [(mean / np.linalg.norm(mean)).tobytes() for mean in means]

    def _attend(self, state: Matrix, spans: list[slice], name: str) -> Matrix:
        """Each sequence attends to itself alone."""
        projections = [self._linear(state, f"{name}.{part}") for part in "qkv"]
        attended = np.empty_like(state)
        for span in spans:
            queries, keys, values = (self._by_head(projection[span]) for projection in projections)
            length = span.stop - span.start
            scores = queries @ keys.mT
            scores *= queries.shape[-1] ** -0.5
            scores += self._bias[:, :length, :length]
            attended[span] = (softmax(scores) @ values).swapaxes(0, 1).reshape(length, -1)
        return self._linear(attended, f"{name}.o")


def _buckets(count: int) -> NDArray[np.intp]:
    """The table row for each query and key: half for each direction, one each when near, on a log scale when far."""
    places, half, near = np.arange(_LONGEST), count // 2, count // 4
    ahead = places - places[:, None]
    distance = abs(ahead)
    far = near + np.log2(np.maximum(distance, near) / near) / np.log2(_FAR / near) * (half - near)
    rows = np.where(distance < near, distance, np.minimum(far.astype(np.intp), half - 1))
    return np.asarray(rows + half * (ahead > 0), dtype=np.intp)
