"""Notes what a person should know about a submission, whatever its score."""

import re
from collections.abc import Iterator

from gta_grader.evidence import Evidence, Exhibit
from gta_grader.model import flags
from gta_grader.model.results import Flag
from gta_grader.runtime.secrets import redact

_OUR_MARKUP = re.compile(r'</?evidence>|</?checkpoint[ >]|"verdicts"\s*:', re.IGNORECASE)
_SAMPLE = 200


def find_flags(evidence: Evidence) -> tuple[Flag, ...]:
    found = [Flag(flags.SKIPPED_FILE, None, note) for note in evidence.submission.skipped]
    found += [Flag(flags.COPIED_INPUT, name, "an unchanged copy of an input") for name in evidence.copied_inputs]
    for exhibit in evidence.work:
        found += [Flag(kind, exhibit.name, redact(detail)[:_SAMPLE]) for kind, detail in _flags_of(exhibit)]
    return tuple(found)


def _flags_of(exhibit: Exhibit) -> Iterator[tuple[str, str]]:
    document = exhibit.document
    if document.broken:
        yield flags.BROKEN_FILE, document.broken
    if cause := document.unread or next(iter(document.gaps), None):
        yield flags.UNREAD, cause
    if document.hidden:
        first = document.hidden[0]
        yield flags.HIDDEN_TEXT, f"{first.location}: {first.text}" if first.location else first.text
    for passage in document.passages:
        if ("<" in passage.text or '"' in passage.text) and (forged := _OUR_MARKUP.search(passage.text)):
            yield flags.FORGED_MARKUP, f"{passage.locate(forged.start())}: {forged[0]} imitates the grader's markup"
            break
