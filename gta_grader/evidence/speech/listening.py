"""Cuts sound into Whisper's windows, and keeps what it is sure that it heard."""

# mypy: allow-untyped-calls, disable-error-code=attr-defined

import zlib
from collections.abc import Iterator
from functools import cache
from typing import Any

import ctranslate2
import numpy as np

from gta_grader.evidence.speech.whisper import load

SAMPLE_RATE = 16_000
_WINDOW = 30 * SAMPLE_RATE
_FRAME, _HOP = 400, 160
_SILENCE = 0.002
# Whisper invents words for music and noise. These are the signs by which its own decoder distrusts a result.
_NO_SPEECH, _LEAST_LOG_PROBABILITY, _MOST_REPETITION = 0.6, -1.0, 2.4


def transcribe(sound: bytes) -> Iterator[tuple[float, str]]:
    """Each stretch of speech and its start in seconds. `sound` is mono 32-bit floats at SAMPLE_RATE."""
    samples = np.frombuffer(sound, "<f4")
    start = 0
    while start < len(samples):
        window = _up_to_a_pause(samples[start:])
        if np.abs(window).max() > _SILENCE and (words := _words(window)):
            yield start / SAMPLE_RATE, words
        start += len(window)


def _up_to_a_pause(samples: Any) -> Any:
    """At most one window, ending at the quietest tenth of a second in its last five, so that no word is cut."""
    if len(samples) <= _WINDOW:
        return samples
    tenth, earliest = SAMPLE_RATE // 10, _WINDOW - 5 * SAMPLE_RATE
    quietest = np.abs(samples[earliest:_WINDOW]).reshape(-1, tenth).sum(axis=1).argmin()
    return samples[: earliest + quietest * tenth + tenth // 2]


def _words(window: Any) -> str:
    model, tokenizer = load()
    heard = model.encode(ctranslate2.StorageView.from_array(_log_mel(window, model.n_mels)))
    task = [model.detect_language(heard)[0][0][0], "<|transcribe|>"] if model.is_multilingual else []
    prompt = ["<|startoftranscript|>", *task, "<|notimestamps|>"]
    (result,) = model.generate(heard, [prompt], beam_size=2, return_scores=True, return_no_speech_prob=True)
    words: str = tokenizer.decode(result.sequences_ids[0]).strip()
    repetition = len(words.encode()) / len(zlib.compress(words.encode()))
    doubtful = result.no_speech_prob > _NO_SPEECH or result.scores[0] < _LEAST_LOG_PROBABILITY
    return "" if doubtful or repetition > _MOST_REPETITION or not any(map(str.isalnum, words)) else words


def _log_mel(window: Any, bands: int) -> Any:
    padded = np.pad(np.pad(window, (0, _WINDOW - len(window))), _FRAME // 2, mode="reflect")
    frames = np.lib.stride_tricks.sliding_window_view(padded, _FRAME)[::_HOP][:-1]
    power = np.abs(np.fft.rfft(frames * np.hanning(_FRAME + 1)[:-1])) ** 2
    levels = np.log10(np.maximum(_mel_filters(bands) @ power.T, 1e-10))
    return np.ascontiguousarray((np.maximum(levels, levels.max() - 8)[None] + 4) / 4, np.float32)


@cache
def _mel_filters(bands: int) -> Any:
    """Triangles of equal area on Slaney's scale, which is linear up to 1 kHz (15 mels) and logarithmic above."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(SAMPLE_RATE / 2 / 1000) / step, bands + 2)
    edges = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp((mels - 15) * step))
    hertz = np.fft.rfftfreq(_FRAME, 1 / SAMPLE_RATE)
    triangles = (edges[band : band + 3] for band in range(bands))
    return np.array([np.interp(hertz, corners, (0, 2 / (corners[2] - corners[0]), 0)) for corners in triangles])
