"""Token counts without a tokenizer, since every server has its own."""

import re

PICTURE_TOKENS = 1_200
# Of a context. The rest is for the reply, and for text that takes more tokens than estimated.
PROMPT_SHARE = 0.75
# Tokenizers split at least this finely: words, up to three digits, runs of signs, pairs of unspaced characters.
_PIECE = re.compile(r"[\u0e00-\u9fff\uac00-\ud7af]{1,2}|[^\W\d]+|\d{1,3}|[^\w\s]+")
# A server that cuts leaves about half its context, and none has less than 2,048 tokens.
_SMALLEST_CUT = 1_000


def estimate_tokens(text: str) -> int:
    """Four bytes of UTF-8 to a token, about right for prose. Tables of figures take more."""
    return (len(text) if text.isascii() else len(text.encode(errors="replace"))) // 4


def was_cut(prompt: str, counted: int) -> bool:
    """Whether the server counted so few tokens that it must have dropped part of the prompt."""
    if counted <= _SMALLEST_CUT or counted >= len(prompt) * 0.24:
        return False
    return counted < 0.7 * _PIECE.subn("", prompt)[1]
