"""What the text encoders share: they run in numpy, straight from their published weights."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate, pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from threadpoolctl import ThreadpoolController
from tokenizers import Tokenizer

from gta_grader.runtime.hub import ModelFiles

Matrix = NDArray[np.float32]
Batch = list[list[int]]
Output = TypeVar("Output")

# Each pass reads all the weights, so short texts are laid end to end. Beyond this, more tokens save no time.
_BATCH_TOKENS = 512
_MOST_THREADS = 8


class Transformer:
    def __init__(self, files: ModelFiles, config: Mapping[str, Any], word_table: str, longest: int) -> None:
        self._heads: int = config["num_attention_heads"]
        self._epsilon: float = config["layer_norm_eps"]

        self._tokenizer = Tokenizer.from_file(str(files.tokenizer))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(longest)

        with safe_open(files.weights, framework="numpy") as file:
            self._weights: dict[str, Matrix] = {
                name: file.get_tensor(name).astype(np.float32, copy=False) for name in set(file.keys()) - {word_table}
            }
        # The word table is a large part of the model and a job uses little of it, so it stays on disk.
        self._file = safe_open(files.weights, framework="numpy")
        self._words = self._file.get_slice(word_table)  # type: ignore[no-untyped-call]

        self._blas = ThreadpoolController().select(user_api="blas")  # type: ignore[no-untyped-call]
        self._threads = min(max((pool["num_threads"] for pool in self._blas.info()), default=1), _MOST_THREADS)

    def _in_batches(self, run: Callable[[Batch], Sequence[Output]], sequences: Batch) -> list[Output]:
        # A batch to a core: BLAS's own threads spend much of their time spinning on matrices this small.
        with self._blas.limit(limits=1), ThreadPoolExecutor(self._threads) as pool:
            return [output for batch in pool.map(run, _batches(sequences)) for output in batch]

    def _look_up(self, batch: Batch) -> tuple[Matrix, list[slice]]:
        """A row for each token, and the rows of each sequence."""
        words = np.concatenate([self._words[token : token + 1] for sequence in batch for token in sequence])
        return words.astype(np.float32), [slice(*ends) for ends in pairwise([0, *accumulate(map(len, batch))])]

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


def _batches(sequences: Batch) -> Iterator[Batch]:
    batch: Batch = []
    for sequence in sequences:
        if batch and sum(map(len, batch)) + len(sequence) > _BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(sequence)
    if batch:
        yield batch


def gelu(rows: Matrix) -> Matrix:
    """A tanh form within 3e-5, since numpy has no erf. In place, as these are the largest arrays."""
    gate = np.square(rows)
    # The polynomial turns back further out, where tanh has long reached 1.
    np.minimum(gate, 36, out=gate)
    gate *= 0.037005646 - 0.000351517 * gate
    gate += 0.797507884
    gate *= rows
    np.tanh(gate, out=gate)
    gate += 1
    gate *= rows
    gate *= 0.5
    return gate


def softmax(scores: Matrix) -> Matrix:
    scores -= scores.max(axis=-1, keepdims=True)
    np.exp(scores, out=scores)
    scores /= scores.sum(axis=-1, keepdims=True)
    return scores
