"""Runs a DeBERTa-v3 entailment model in numpy, straight from its published weights."""

import json
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from threadpoolctl import ThreadpoolController
from tokenizers import Tokenizer

from gta_grader.judges.embedded.download import ModelFiles
from gta_grader.model import CannotGrade

Matrix = NDArray[np.float32]

# Each pass reads all the weights, so short texts are laid end to end. Beyond this, more tokens save no time.
_BATCH_TOKENS = 512
_MOST_THREADS = 8
_WORDS = "deberta.embeddings.word_embeddings.weight"
_ARCHITECTURE = {
    "model_type": "deberta-v2",
    "share_att_key": True,
    "position_biased_input": False,
    "conv_kernel_size": None,
}


class Network:
    def __init__(self, files: ModelFiles) -> None:
        config = json.loads(files.config.read_bytes())
        labels = {label.lower(): int(index) for index, label in config.get("id2label", {}).items()}
        if "entailment" not in labels or any(config.get(key) != value for key, value in _ARCHITECTURE.items()):
            raise CannotGrade("it is not a DeBERTa-v3 entailment model")
        self._entailment = labels["entailment"]
        self._heads: int = config["num_attention_heads"]
        self._epsilon: float = config["layer_norm_eps"]
        self._layers = [f"deberta.encoder.layer.{index}" for index in range(config["num_hidden_layers"])]
        self._longest: int = config["max_position_embeddings"]
        self._buckets = _distance_buckets(config["position_buckets"], self._longest)

        self._tokenizer = Tokenizer.from_file(str(files.tokenizer))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(self._longest)

        with safe_open(files.weights, framework="numpy") as file:
            names = set(file.keys()) - {_WORDS}
            self._weights: dict[str, Matrix] = {name: file.get_tensor(name).astype(np.float32) for name in names}
        # The word table is half of the model and a job uses little of it, so it stays on disk.
        self._file = safe_open(files.weights, framework="numpy")
        self._words = self._file.get_slice(_WORDS)  # type: ignore[no-untyped-call]

        self._blas = ThreadpoolController().select(user_api="blas")  # type: ignore[no-untyped-call]
        self._threads = min(max((pool["num_threads"] for pool in self._blas.info()), default=1), _MOST_THREADS)
        distances = self._norm(self._weights["deberta.encoder.rel_embeddings.weight"], "deberta.encoder.LayerNorm")
        with self._blas.limit(limits=1):
            self._distances = {
                name: self._by_head(self._linear(distances, name))
                for layer in self._layers
                for name in (f"{layer}.attention.self.query_proj", f"{layer}.attention.self.key_proj")
            }

    def support(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """For each text and fact, the probability that the text entails the fact."""
        sequences = [self._tokenizer.encode(_unmarked(text), _unmarked(fact)).ids for text, fact in pairs]
        # A batch to a core: BLAS's own threads spend much of their time spinning on matrices this small.
        with self._blas.limit(limits=1), ThreadPoolExecutor(self._threads) as pool:
            return [chance for batch in pool.map(self._run, _batches(sequences)) for chance in batch]

    def _run(self, batch: list[list[int]]) -> list[float]:
        spans = [slice(*ends) for ends in pairwise([0, *accumulate(map(len, batch))])]
        words = np.concatenate([self._words[token : token + 1] for sequence in batch for token in sequence])
        state = self._norm(words.astype(np.float32), "deberta.embeddings.LayerNorm")
        for layer in self._layers:
            attended = self._attend(state, spans, f"{layer}.attention.self")
            if layer == self._layers[-1]:  # The answer is read from each sequence's first token.
                firsts = [span.start for span in spans]
                state, attended = state[firsts], attended[firsts]
            state = self._add(state, attended, f"{layer}.attention.output")
            state = self._add(state, _gelu(self._linear(state, f"{layer}.intermediate.dense")), f"{layer}.output")
        logits = self._linear(_gelu(self._linear(state, "pooler.dense")), "classifier")
        return [float(chances[self._entailment]) for chances in _softmax(logits)]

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
            attended[span] = (_softmax(scores) @ values).swapaxes(0, 1).reshape(len(places), -1)
        return attended

    def _by_head(self, rows: Matrix) -> Matrix:
        return rows.reshape(len(rows), self._heads, -1).swapaxes(0, 1)

    def _add(self, state: Matrix, update: Matrix, name: str) -> Matrix:
        return self._norm(state + self._linear(update, f"{name}.dense"), f"{name}.LayerNorm")

    def _linear(self, rows: Matrix, name: str) -> Matrix:
        product = rows @ self._weights[f"{name}.weight"].T
        product += self._weights[f"{name}.bias"]
        return product

    def _norm(self, rows: Matrix, name: str) -> Matrix:
        normed: Matrix = rows - rows.mean(axis=-1, keepdims=True)
        normed /= np.sqrt(np.square(normed).mean(axis=-1, keepdims=True) + self._epsilon)
        normed *= self._weights[f"{name}.weight"]
        normed += self._weights[f"{name}.bias"]
        return normed


def _unmarked(text: str) -> str:
    """In a deliverable, the model's own markers are only text."""
    return re.sub(r"\[(CLS|SEP|PAD|MASK|UNK)]", r"(\1)", text)


def _batches(sequences: Sequence[list[int]]) -> Iterator[list[list[int]]]:
    batch: list[list[int]] = []
    for sequence in sequences:
        if batch and sum(map(len, batch)) + len(sequence) > _BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(sequence)
    if batch:
        yield batch


def _distance_buckets(count: int, longest: int) -> NDArray[np.intp]:
    """The table row for each distance from -longest up: one each when near, shared on a log scale when far."""
    distances, near = np.arange(-longest, longest), count // 2
    far = near + np.ceil((near - 1) * np.log(np.maximum(abs(distances), near) / near) / np.log((longest - 1) / near))
    signed = np.where(abs(distances) <= near, distances, np.sign(distances) * far)
    return np.asarray(np.clip(signed + count, 0, 2 * count - 1), dtype=np.intp)


def _gelu(rows: Matrix) -> Matrix:
    """The tanh form, since numpy has no erf. In place, as these are the largest arrays."""
    gate = np.square(rows)
    gate *= 0.035677408
    gate += 0.79788456
    gate *= rows
    np.tanh(gate, out=gate)
    gate += 1
    gate *= rows
    gate *= 0.5
    return gate


def _softmax(scores: Matrix) -> Matrix:
    scores -= scores.max(axis=-1, keepdims=True)
    np.exp(scores, out=scores)
    scores /= scores.sum(axis=-1, keepdims=True)
    return scores
