"""Puts the page together, a few results at a time.

The indexes and the script come first, so that the page shows itself while the browser still reads the bulk.
"""

import shutil
from base64 import b64encode
from collections.abc import Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryFile

from pydantic_core import to_json

from gta_grader.grading.out_folder import OutFolder, replacing
from gta_grader.model import Task
from gta_grader.model.results import METRIC_TITLES, Summary
from gta_grader.reports.page.attachments import Attachments, Shelf
from gta_grader.reports.page.blocks import Blocks
from gta_grader.reports.page.rows import Rows, read_lines
from gta_grader.reports.standings import standings
from gta_grader.reports.table import further_tables

DEFAULT_MEGABYTES = 40
_TEMPLATES = Path(__file__).parent / "templates"
# In the order in which they run.
_SCRIPTS = (
    "dom format data lists routes marks charts attention leaderboard heatmap tradeoffs breakdowns failing overview "
    "tasks losses labels verdict tree work trace search_tree task review keyboard main"
)
_STYLES = "base overview task"


def write_report(
    out: OutFolder,
    summary: Summary,
    tasks: Mapping[str, Task],
    shelf: Shelf,
    *,
    megabytes: float = DEFAULT_MEGABYTES,
    notes: Sequence[str] = (),
) -> list[str]:
    """Every verdict goes in; previews and traces follow, up to `megabytes` of them.

    Returns what the page says that it left out, which starts with `notes`.
    """
    script, style = _joined("scripts", _SCRIPTS, "js"), _joined("styles", _STYLES, "css")
    head = (_TEMPLATES / "report.html").read_bytes()
    head = head.replace(b"$SCRIPT_HASH", _hash(script)).replace(b"$STYLE_HASH", _hash(style)).replace(b"$STYLE", style)
    with replacing(out.report) as file, TemporaryFile(dir=out.path) as spool:
        file.write(head)
        front, bulk = Blocks(file), Blocks(spool)
        rows, attachments = Rows(front, bulk, tasks, are_as_graded=shelf.is_just_graded), Attachments(shelf)
        for line in read_lines(out):
            rows.add(line)
            attachments.consider(line)
        rows.finish()
        left_out = [*notes, *rows.notes(), *attachments.write(out, bulk, megabytes * 1e6)]
        overview = {
            "summary": summary,
            "standings": [{"name": one.name, "rank": one.rank, "isTied": one.is_tied} for one in standings(summary)],
            "titles": METRIC_TITLES,
            "tables": further_tables(summary),
            "chunks": rows.chunks,
            "leftOut": left_out,
        }
        front.add("grading", to_json(overview, inf_nan_mode="null"), may_pack=False)
        file.write(b"<script>%s</script>\n" % script)
        spool.seek(0)
        shutil.copyfileobj(spool, file)
        file.write(b"</body>\n</html>\n")
    return left_out


def _joined(folder: str, names: str, suffix: str) -> bytes:
    # As text, since a browser hashes these with Unix line ends whatever the checkout has.
    paths = (_TEMPLATES / folder / f"{name}.{suffix}" for name in names.split())
    return "\n".join(path.read_text(encoding="utf-8") for path in paths).encode()


def _hash(content: bytes) -> bytes:
    return b64encode(sha256(content).digest())
