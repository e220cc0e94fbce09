"""The model itself: how likely a text is to state a fact."""

import math
from collections.abc import Sequence
from pathlib import Path

import ctranslate2
import numpy as np
from tokenizers import Tokenizer

from gta_grader.judges.embedded.convert import ANSWERS

PROMPT = "{text}\n\nBased on the text above, is this statement true? {fact}\nAnswer yes or no."


class Network:
    def __init__(self, folder: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._translator = ctranslate2.Translator(str(folder), compute_type="int8", intra_threads=1)

    def support(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        prompts = [self._tokenizer.encode(PROMPT.format(text=text, fact=fact)).tokens for text, fact in pairs]
        results = self._translator.translate_batch(
            prompts, max_batch_size=1, beam_size=1, max_decoding_length=1, return_logits_vocab=True
        )
        logits = [np.array(result.logits[0][0]).ravel() for result in results]
        return [1 / (1 + math.exp(row[ANSWERS.index("▁no")] - row[ANSWERS.index("▁yes")])) for row in logits]
