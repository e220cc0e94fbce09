"""Inspect's logs, as JSON or as an `.eval` archive."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from copy import copy
from typing import IO, TypeVar

from gta_grader.traces.builder import Builder
from gta_grader.traces.cleaning import error_of
from gta_grader.traces.errors import UnreadableTrace
from gta_grader.traces.formats.messages import read_chat_message
from gta_grader.traces.source import Source, chunks
from gta_grader.traces.values import Record, amount, mapping, mappings, usage_of, word

_SAMPLE_ENTRY = re.compile(r"samples/(.*)_epoch_(\d+)\.json")
_ZSTANDARD = 93

Sample = TypeVar("Sample")


def read(records: Iterable[Record], builder: Builder, source: Source) -> None:
    log = source.choose({str(number): one for number, one in enumerate(records, start=1)}, "logs")
    places = {(word(one.get("id")), word(one.get("epoch"))): at for at, one in enumerate(mappings(log.get("samples")))}
    chosen = _choose(places, source)
    _read_sample(next(one for at, one in enumerate(mappings(log["samples"])) if at == chosen), builder)


def read_archive(builder: Builder, source: Source) -> None:
    import zlib
    from zipfile import ZIP_STORED, BadZipFile, ZipFile

    from gta_grader.traces.zstd import zstd

    try:
        archive = source.enter_context(ZipFile(source.path))
        if not {"header.json", "_journal/start.json"} & set(archive.namelist()):
            raise UnreadableTrace("is a ZIP file, but not an Inspect log")
        named = ((_SAMPLE_ENTRY.fullmatch(entry.filename), entry) for entry in archive.infolist())
        entry = copy(_choose({(name[1], name[2]): entry for name, entry in named if name}, source))
        if entry.compress_type == _ZSTANDARD:
            # zipfile reads this method only from Python 3.14, and then only the first of an entry's frames.
            entry.compress_type, entry.file_size = ZIP_STORED, entry.compress_size
            del entry.CRC
            content: IO[bytes] = zstd.open(archive.open(entry))  # type: ignore[assignment]
        else:
            content = archive.open(entry)
        sample = source.spool(chunks(source.enter_context(content)))
    except (BadZipFile, EOFError, NotImplementedError, RuntimeError, zlib.error, zstd.ZstdError) as error:
        raise UnreadableTrace(f"is a damaged ZIP file: {error}") from None
    _read_sample(next(iter(source.records(sample)), {}), builder)


def _choose(samples: Mapping[tuple[str, str], Sample], source: Source) -> Sample:
    epochs = Counter(name for name, _ in samples)
    named = {name if epochs[name] == 1 else f"{name}_epoch_{epoch}": one for (name, epoch), one in samples.items()}
    return source.choose(named, "samples")


def _read_sample(sample: Record, builder: Builder) -> None:
    for message in mappings(sample.get("messages")):
        read_chat_message(message, builder, flags_errors=True)
    if sum(event.get("event") == "tool" for event in mappings(sample.get("events"))) > len(builder.trace.calls):
        builder.gap("some calls are missing from its messages, as after compaction or with subagents")
    for usage in mapping(sample.get("model_usage")).values():
        builder.use(usage_of(usage))
        builder.pay(amount(mapping(usage).get("total_cost")))
    builder.trace.seconds = amount(sample.get("total_time"))
    if cause := error_of(sample):
        builder.fail_run(cause)
