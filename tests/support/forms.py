"""A small crowdsourcing task, with a field of each type, a follow-up and a second page."""

import csv
import io

from tests.conftest import write_files

TEMPLATE = """<style>.later { display: none }</style>
<h1>Reviews</h1><p>Read the review: ${review}</p>
<div id="one">
<p>Mood? <label><input type="radio" name="mood" value="-1">Bad</label>
<label><input type="radio" name="mood" value="1" onclick="why.style.display = 'block'">Good</label></p>
<p id="why" class="later">Why? <input name="reason"></p>
<p>Topics? <input type="checkbox" name="topics" value="food" checked>
<input type="checkbox" name="topics" value="price">
<input type="checkbox" name="topics" value="staff"></p>
<p>Stars? <select name="stars"><option>-<optgroup label="Some"><option>2<option>4</optgroup></select></p>
<p>Sure? <input type="range" name="sure" min="0" max="10"></p>
<button type="button" onclick="one.hidden = true; setTimeout(() => two.className = '', 60)">Next</button>
</div>
<div id="two" class="later">Summary? <textarea name="summary"></textarea></div>
<input type="hidden" name="clock" value="1">
"""
HEADER = ["review", "label", *(f"Answer.{name}" for name in ("mood", "reason", "topics", "stars", "sure", "summary"))]
ROWS = [
    ["<b>Cheap</b>, kind staff", "leaked-label", "1.0", "low prices", "staff|price", "4.0", "8", "A pleasant visit"],
    ["Cold soup", "leaked-label", "-1", "{}", "food", "2", "5", "An unhappy guest"],
    ["<b>Cheap</b>, kind staff", "leaked-label", "1.0", "friendly waiters", "price", "4.0", "8", ""],
    ["<b>Cheap</b>, kind staff", "leaked-label", "-1.0", "", "price", "2.0", "8", "Cheerful diner"],
]


def as_csv(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def write_task(folder, template=TEMPLATE, rows=(HEADER, *ROWS)):
    write_files(folder, {"template.html": template, "batch.csv": "\ufeff" + as_csv(rows)})
    return folder


def points(result):
    return {leaf.id: leaf.score for leaf in result.checkpoints}
