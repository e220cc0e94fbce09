"""Sound and video, through FFmpeg: length, streams, title, sampled frames and speech."""

import errno
import json
import os
import subprocess
from collections.abc import Iterator
from typing import Any

from gta_grader.evidence import limits, ocr
from gta_grader.evidence.document import Document, Passage, Picture, Source
from gta_grader.evidence.imaging import to_picture
from gta_grader.evidence.mishaps import mishap
from gta_grader.model import BrokenDeliverable, CannotGrade, describe
from gta_grader.runtime.extras import require_extra, require_program
from gta_grader.runtime.secrets import child_environment

_FRAMES = 8
# A playlist could name other files or addresses, so only self-contained formats are opened.
_FORMATS = "mov,matroska,avi,wav,mp3,flac,ogg,aac,aiff,asf,flv,mpeg,mpegts,mpegvideo,h264,gif,amr,ac3"
# ffprobe exits with 1 for these too.
_SYSTEM_FAULTS = tuple(map(os.strerror, (errno.ENOMEM, errno.EMFILE, errno.ENFILE, errno.EACCES, errno.EAGAIN)))
_OPTIONS = ("-v", "error", "-protocol_whitelist", "file", "-format_whitelist", _FORMATS)


def read(source: Source) -> Document:
    container, video, audio = _probe(source)
    seconds = _seconds(source, container)
    properties: dict[str, int | float | str] = {"seconds": round(seconds, 3)}
    tags = {
        name.lower(): value for holder in (audio or {}, container) for name, value in holder.get("tags", {}).items()
    }
    passages = [Passage(tags[name], f"{name} tag") for name in ("title", "artist", "album") if tags.get(name)]
    scanner, gaps = ocr.Scanner(), []
    if video:
        sideways = any(abs(extra.get("rotation", 0)) in (90, 270) for extra in video.get("side_data_list", ()))
        width, height = (video["height"], video["width"]) if sideways else (video["width"], video["height"])
        properties |= {"width": width, "height": height, "video": video.get("codec_name", "unknown")}
        if scanner.admits("its frames"):
            passages += _captions(list(_frames(source, float(video.get("duration", seconds)), _FRAMES)))
    properties["audio"] = "none"
    if audio:
        properties["audio"] = "{}, {} Hz, {} channels".format(
            *map(audio.get, ("codec_name", "sample_rate", "channels"))
        )
        try:
            passages += _speech(source)
        except CannotGrade as fault:  # All else about the file is still worth having.
            gaps.append(str(fault))
        except Exception as fault:
            gaps.append(str(mishap(describe(fault))))
        if seconds > limits.SPEECH_SECONDS:
            gaps.append(f"speech past the limit of {limits.SPEECH_SECONDS:,} s was not transcribed")
    kind = "video" if video else "audio"
    return Document(kind=kind, passages=tuple(passages), properties=properties, gaps=(*gaps, *scanner.gaps))


def pictures(source: Source, limit: int) -> list[Picture]:
    container, video, _ = _probe(source)
    if not video:
        return []
    frames = _frames(source, float(video.get("duration") or _seconds(source, container)), min(limit, _FRAMES))
    return [to_picture(frame, place) for place, frame in frames]


def _probe(source: Source) -> tuple[dict[str, Any], dict[str, Any] | None, dict[str, Any] | None]:
    """The container, and its first video and audio streams."""
    report = json.loads(_run("ffprobe", source, after=("-of", "json", "-show_format", "-show_streams")))
    streams = [stream for stream in report["streams"] if not stream["disposition"]["attached_pic"]]
    video, audio = (
        next((one for one in streams if one.get("codec_type") == kind), None) for kind in ("video", "audio")
    )
    if not video and not audio:
        raise BrokenDeliverable("the file holds no sound and no video")
    return report["format"], video, audio


def _seconds(source: Source, container: dict[str, Any]) -> float:
    if "duration" in container:
        return float(container["duration"])
    # A browser's recording states no length.
    times = _run("ffprobe", source, after=("-of", "json", "-show_entries", "packet=pts_time"))
    if packets := json.loads(times).get("packets"):
        return max(float(packet.get("pts_time", 0)) for packet in packets)
    raise BrokenDeliverable("the recording is empty")


def _frames(source: Source, seconds: float, most: int) -> Iterator[tuple[str, bytes]]:
    """From the middle of equal parts, at most one a second."""
    count = min(most, max(round(seconds), 1))
    for index in range(count):
        moment = seconds * (index + 0.5) / count
        # An exact seek gives the next frame to begin, which may be seconds away or not exist. The fps filter gives
        # the one on screen.
        seek = ("-noaccurate_seek", "-ss", f"{moment:.3f}")
        output = ("-vf", "fps=10:start_time=0", "-frames:v", "1", "-f", "image2pipe", "-c:v", "bmp", "-")
        if frame := _run("ffmpeg", source, before=seek, after=output):
            yield f"frame at {_clock(moment)}", frame


def _captions(frames: list[tuple[str, bytes]]) -> list[Passage]:
    first_seen: dict[str, str] = {}
    for (place, _), words in zip(frames, ocr.read_pages(ocr.page_of(frame) for _, frame in frames), strict=True):
        first_seen.setdefault(words, place)
    return [Passage(words, f"{place} (OCR)", is_recognised=True) for words, place in first_seen.items() if words]


def _speech(source: Source) -> list[Passage]:
    require_extra("speech", "ctranslate2", "Transcribing speech")
    from gta_grader.evidence.speech import SAMPLE_RATE, transcribe

    output = ("-t", str(limits.SPEECH_SECONDS), "-vn", "-ac", "1", "-ar", str(SAMPLE_RATE), "-f", "f32le", "-")
    heard = transcribe(_run("ffmpeg", source, after=output))
    return [Passage(words, f"speech from {_clock(start)}", is_recognised=True) for start, words in heard]


def _clock(seconds: float) -> str:
    return f"{int(seconds // 60)}:{int(seconds % 60):02}"


def _run(program: str, source: Source, *, before: tuple[str, ...] = (), after: tuple[str, ...]) -> bytes:
    address = f"file:{source.path.absolute()}"
    command = [require_program(program, "ffmpeg", "Reading sound and video"), *_OPTIONS, *before, "-i", address, *after]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, env=child_environment(), check=False)
    if done.returncode == 0:
        return done.stdout
    cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2].replace(f"{address}: ", "")
    if program == "ffprobe" and done.returncode == 1 and not cause.endswith(_SYSTEM_FAULTS):
        raise BrokenDeliverable(f"the recording is damaged: {cause}")
    raise mishap(f"{program} failed: {cause}")
