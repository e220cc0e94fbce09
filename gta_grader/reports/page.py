"""`report.html`: one page that opens offline, runs only its own script and makes no request."""

from base64 import b64encode
from hashlib import sha256
from pathlib import Path

from pydantic_core import to_json

from gta_grader.grading.out_folder import OutFolder, replacing
from gta_grader.model.results import Summary
from gta_grader.reports.table import further_tables, ranked, score_rows

_TEMPLATES = Path(__file__).parent / "templates"


def write_report(out: OutFolder, summary: Summary) -> None:
    """The results go in as data, a line at a time, and the page's script shows them as text."""
    script, style, page = ((_TEMPLATES / f"report.{suffix}").read_bytes() for suffix in ("js", "css", "html"))
    head, tail = page.replace(b"$STYLE", style).replace(b"$HASH", b64encode(sha256(script).digest())).split(b"$DATA")
    tagged = [(f"{tag} · {name}", scores) for name, run in summary.runs.items() for tag, scores in run.by_tag.items()]
    overview = {
        "summary": summary,
        "tables": [score_rows(ranked(summary), "Run"), *further_tables(summary)],
        "tags": score_rows(sorted(tagged, key=lambda item: item[0]), "Tag · run", ("field_score", "do_nothing")),
    }
    with replacing(out.report) as file, out.results.open("rb") as lines:
        file.write(head + _inert(to_json(overview)) + b"\n")
        file.writelines(map(_inert, lines))
        file.write(tail.replace(b"$SCRIPT", script))


def _inert(data: bytes) -> bytes:
    """JSON that cannot end the element that holds it."""
    return data.replace(b"<", b"\\u003c")
