"""Speech to text, with OpenAI's Whisper on CTranslate2."""

from gta_grader.evidence.speech.listening import SAMPLE_RATE, transcribe

__all__ = ["SAMPLE_RATE", "transcribe"]
