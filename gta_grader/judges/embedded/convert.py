"""Turns a Flan-T5 checkpoint into an 8-bit CTranslate2 model that can only answer yes or no."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import Activation, TransformerSpec
from safetensors import safe_open
from tokenizers import Tokenizer

from gta_grader.model import CannotGrade

# All that the decoder reads or writes. Leaving out the other 32,000 words saves a fifth of the memory.
ANSWERS = ("<pad>", "</s>", "<unk>", "▁yes", "▁no")


def convert(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_bytes())
    if config.get("model_type") != "t5" or config.get("feed_forward_proj") != "gated-gelu":
        raise CannotGrade("it is not a Flan-T5 model")
    tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
    words = [tokenizer.id_to_token(index) for index in range(tokenizer.get_vocab_size())]
    answers = [words.index(answer) for answer in ANSWERS]
    weights = _Weights(source / "model.safetensors")

    spec = TransformerSpec.from_config(
        (config["num_layers"], config["num_decoder_layers"]),
        config["num_heads"],
        activation=Activation.GELUTanh,
        ffn_glu=True,
        relative_attention_bias=True,
        rms_norm=True,
    )
    _quantise(spec.encoder.embeddings[0], weights["shared"][: len(words)])
    _quantise(spec.decoder.embeddings, weights["shared"][answers])
    _quantise(spec.decoder.projection, weights["lm_head"][answers])
    for name in ("encoder", "decoder"):
        _fill_stack(getattr(spec, name), name, weights, config.get("relative_attention_max_distance", 128))
    spec.register_source_vocabulary(words)
    spec.register_target_vocabulary(list(ANSWERS))
    spec.config.bos_token = spec.config.decoder_start_token = "<pad>"
    spec.validate()
    spec.save(str(target))
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")


class _Weights:
    """Reads one tensor at a time, so that the 32-bit model is never in memory as a whole."""

    def __init__(self, file: Path) -> None:
        self._file = file

    def __getitem__(self, name: str) -> Any:
        with safe_open(self._file, framework="numpy") as tensors:
            return tensors.get_tensor(f"{name}.weight").astype(np.float32, copy=False)


def _fill_stack(stack: Any, name: str, weights: _Weights, max_distance: int) -> None:
    stack.scale_embeddings = False
    stack.layer_norm.gamma = weights[f"{name}.final_layer_norm"]
    # T5 learns its position bias in the first block, and every block uses it.
    position_bias = weights[f"{name}.block.0.layer.0.SelfAttention.relative_attention_bias"]
    for index, layer in enumerate(stack.layer):
        layer.self_attention.relative_attention_bias = position_bias
        layer.self_attention.relative_attention_max_distance = np.int32(max_distance)
        # Each attention, its name in the checkpoint, and the projections that CTranslate2 keeps as one matrix.
        attentions = [(layer.self_attention, "SelfAttention", ("qkv", "o"))]
        crossing = [(layer.attention, "EncDecAttention", ("q", "kv", "o"))] if name == "decoder" else []
        for step, (attention, kind, matrices) in enumerate([*attentions, *crossing]):
            prefix = f"{name}.block.{index}.layer.{step}"
            attention.queries_scale = 1.0
            attention.layer_norm.gamma = weights[f"{prefix}.layer_norm"]
            for linear, parts in zip(attention.linear, matrices, strict=True):
                _quantise(linear, np.vstack([weights[f"{prefix}.{kind}.{part}"] for part in parts]))
        prefix = f"{name}.block.{index}.layer.{1 + len(crossing)}"
        layer.ffn.layer_norm.gamma = weights[f"{prefix}.layer_norm"]
        for linear, part in (("linear_0", "wi_0"), ("linear_0_noact", "wi_1"), ("linear_1", "wo")):
            _quantise(getattr(layer.ffn, linear), weights[f"{prefix}.DenseReluDense.{part}"])


def _quantise(layer: Any, matrix: Any) -> None:
    """CTranslate2's int8 format: each row is scaled so that its largest weight is 127."""
    largest = np.abs(matrix).max(axis=1)
    layer.weight_scale = 127 / np.where(largest > 0, largest, 127)
    layer.weight = np.rint(matrix * layer.weight_scale[:, None]).astype(np.int8)
