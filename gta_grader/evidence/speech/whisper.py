"""Loads a Whisper checkpoint as its makers publish it. CTranslate2's own converter would need torch."""

# mypy: allow-untyped-calls, disable-error-code=attr-defined

import json
import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
from ctranslate2.specs.whisper_spec import WhisperSpec
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from gta_grader.evidence.mishaps import mishap, work_folder
from gta_grader.runtime.hub import fetch_files

_DEFAULT_MODEL = "openai/whisper-base"
_FILES = ["config.json", "generation_config.json", "tokenizer.json", "model.safetensors"]

Weights = Mapping[str, Any]


@cache
def load() -> tuple[Any, Tokenizer]:
    name = os.environ.get("GTA_GRADER_SPEECH_MODEL") or _DEFAULT_MODEL
    try:
        shape, generation, vocabulary, weights = fetch_files(name, _FILES, progress=False)
        tokenizer = Tokenizer.from_file(str(vocabulary))
        with work_folder() as converted:
            settings = (json.loads(path.read_bytes()) for path in (shape, generation))
            _specify(weights, tokenizer, *settings).save(str(converted))
            return ctranslate2.models.Whisper(str(converted), compute_type="int8", intra_threads=2), tokenizer
    except Exception as fault:
        cause = str(fault).strip().partition("\n")[0]
        raise mishap(f"the speech model {name} could not be loaded: {cause}") from fault


def _specify(checkpoint: Path, tokenizer: Tokenizer, shape: Any, generation: Any) -> Any:
    stored = load_file(checkpoint)
    weights = {name.removeprefix("model."): tensor.astype(np.float32, copy=False) for name, tensor in stored.items()}
    sizes = (shape[f"{side}_{size}"] for side in ("encoder", "decoder") for size in ("layers", "attention_heads"))
    spec = WhisperSpec(*sizes)
    for side in ("encoder", "decoder"):
        stack = getattr(spec, side)
        stack.position_encodings.encodings = weights[f"{side}.embed_positions.weight"]
        _norm(stack.layer_norm, weights, f"{side}.layer_norm")
        for index, layer in enumerate(stack.layer):
            _layer(layer, weights, f"{side}.layers.{index}")
    _linear(spec.encoder.conv1, weights, "encoder.conv1")
    _linear(spec.encoder.conv2, weights, "encoder.conv2")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = weights["decoder.embed_tokens.weight"]
    # Older tokenizers lack the timestamps. An empty token stays, since CTranslate2 knows a multilingual model by it.
    tokens = map(tokenizer.id_to_token, range(shape["vocab_size"]))
    spec.register_vocabulary([f"<|{index}|>" if token is None else token for index, token in enumerate(tokens)])
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.validate()
    spec.optimize("int8")
    return spec


def _layer(layer: Any, weights: Weights, name: str) -> None:
    # CTranslate2 keeps the projections that read one input as one matrix.
    attentions: dict[str, Any] = {"self_attn": (layer.self_attention, ("q k v", "out"))}
    if name.startswith("decoder"):
        attentions["encoder_attn"] = (layer.attention, ("q", "k v", "out"))
    for part, (attention, matrices) in attentions.items():
        _norm(attention.layer_norm, weights, f"{name}.{part}_layer_norm")
        for linear, projections in zip(attention.linear, matrices, strict=True):
            _linear(linear, weights, *(f"{name}.{part}.{projection}_proj" for projection in projections.split()))
    _norm(layer.ffn.layer_norm, weights, f"{name}.final_layer_norm")
    _linear(layer.ffn.linear_0, weights, f"{name}.fc1")
    _linear(layer.ffn.linear_1, weights, f"{name}.fc2")


def _linear(linear: Any, weights: Weights, *names: str) -> None:
    linear.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
    no_bias = np.zeros(len(linear.weight) // len(names), np.float32)
    linear.bias = np.concatenate([weights.get(f"{name}.bias", no_bias) for name in names])


def _norm(norm: Any, weights: Weights, name: str) -> None:
    norm.gamma, norm.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]
