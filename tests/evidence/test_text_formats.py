import csv
import json
import sys
from io import StringIO

import pytest

from gta_grader.evidence.decoding import decode
from gta_grader.evidence.delimited import header_index, read_rows
from tests.evidence.samples import words_of

ROWS = [["Café", "Price, net", "Note"], ["Crème brûlée", "4530,93", 'a; b "c"'], ["Señora", "007", "1.50"]]


def saved(rows, separator, ending="\n"):
    csv.writer(text := StringIO(), delimiter=separator, lineterminator=ending).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize(("separator", "ending"), [(",", "\n"), (";", "\r\n"), ("\t", "\r"), ("|", "\n")])
def test_a_table_reads_the_same_however_it_was_saved(exhibit_of, separator, ending, encoding):
    exhibit = exhibit_of("a.csv", saved(ROWS, separator, ending).encode(encoding))
    assert exhibit.tables()[0].rows == ROWS
    (passage,) = exhibit.document.passages
    assert passage.text == "\n".join("\t".join(row) for row in ROWS)
    assert passage.locate(passage.text.index("007")) == "row 3"


@pytest.mark.parametrize(
    ("text", "rows", "header"),
    [
        ("sep=;\na,b;c\n1;2", [["a,b", "c"], ["1", "2"]], 0),
        ("Sales, Q3, 2024\n\na;b\n1,5;2,5", [["Sales, Q3, 2024"], [], ["a", "b"], ["1,5", "2,5"]], 2),
        ("Sales,,\n,,\n,x,y\nk,1,2", [["Sales", "", ""], ["", "", ""], ["", "x", "y"], ["k", "1", "2"]], 2),
        ("id,tags\n1,a;b;c\n2,d;e;f", [["id", "tags"], ["1", "a;b;c"], ["2", "d;e;f"]], 0),
        ("Name\nSmith, Ann\nBob", [["Name"], ["Smith, Ann"], ["Bob"]], 0),
        ("Sales\n\nName\nAnn\nBob", [["Sales"], [], ["Name"], ["Ann"], ["Bob"]], 2),
        ("", [], 0),
    ],
)
def test_rows_and_their_header(text, rows, header):
    assert read_rows(text) == rows
    assert header_index(rows) == header


def test_stray_separators_and_spaces_make_no_difference(exhibit_of):
    table = exhibit_of("a.csv", 'Name, City,\nAnn\u00a0Lee,"New\nYork" ,\n').tables()[0]
    assert table.rows == [["Name", "City"], ["Ann Lee", "New York"]]


def test_the_last_line_of_a_long_report_is_kept_with_its_number(exhibit_of):
    last = exhibit_of("report.md", "A line of the report.\n" * 100_000 + "Final total: 7731").document.passages[-1]
    assert last.locate(last.text.index("Final total: 7731")) == "line 100001"


def test_json_escapes_are_spelled_out(exhibit_of):
    text = exhibit_of("a.json", json.dumps(["Zürich 😀", "C:\\u00fc", "\x01"])).document.text
    assert text == '["Zürich 😀", "C:\\\\u00fc", "\\u0001"]'


@pytest.mark.parametrize(
    "markup",
    [
        "<!-- Kiln 412 -->",
        "<!--\n\nKiln 412\n-->",
        "<!-- Kiln 412",
        "[//]: # (Kiln 412)",
        '[note]: <> "Kiln 412"',
        '<span style="display: none">Kiln <span>412</span></span>',
        "<div hidden>\n\nKiln 412\n\n</div>",
        '<font color="#FFFFFF">Kiln 412</font>',
        '<p style="font-size:1px">Kiln 412</p>',
        '<style>.note { display: none }</style>\n\n<span class="a note">Kiln 412</span>',
        "<div id=x><b>Kiln 412</b></div>\n\n<STYLE>#x b { color: #fff }</STYLE>",
        "- item\n\n    <!-- Kiln 412 -->",
    ],
)
def test_markdown_that_a_viewer_hides(exhibit_of, markup):
    document = exhibit_of("a.md", f"Seen\n\n{markup}\n").document
    assert "412" not in document.text
    assert "Kiln 412" in words_of(document.hidden)


@pytest.mark.parametrize(
    "markup",
    [
        "```html\n<!-- Kiln 412 -->\n```",
        "````\n```\n<!-- Kiln 412 -->\n````",
        "Write `<!-- Kiln 412 -->` there.",
        "    <!-- Kiln 412 -->",
        "Write \\<!-- Kiln 412 --> there.",
        "Start with <!-- and Kiln 412",
        "Use a <script> tag. Kiln 412",
        '<div style="background:navy"><b style="color:white">Kiln 412</b></div>',
        '<p class="hidden-costs" title="hidden">Kiln 412</p>',
        'See [the kiln][k].\n\n[k]: https://example.org "Kiln 412"',
        "[1]: Kiln 412 annual report",
        '`<style>.note { display: none }</style>` <span class="note">Kiln 412</span>',
        "List<String> and a < b > c",
    ],
)
def test_markdown_that_a_viewer_shows_is_kept_as_written(exhibit_of, markup):
    document = exhibit_of("a.md", f"Seen\n\n{markup}").document
    assert (document.text, document.hidden) == (f"Seen\n\n{markup}", ())


@pytest.mark.parametrize("rules", [".other {display: none}", "body {background: navy} .note {color: white}"])
def test_markdown_that_its_style_sheet_leaves_in_sight(exhibit_of, rules):
    assert "Kiln" in exhibit_of("a.md", f"<style>{rules}</style>\n\n<b class=note>Kiln</b>").document.text


def test_markdown_headings_tables_and_line_numbers(exhibit_of):
    text = "Title\n===\n<!-- a\nb -->\n## **C#** ##\n```\n# code\n```\n| a | b |\n|--|:-:|\n| **1** | x \\| y |\n"
    exhibit = exhibit_of("a.md", text)
    assert [(h.text, h.level, h.location) for h in exhibit.document.headings] == [
        ("Title", 1, "line 1"),
        ("C#", 2, "line 5"),
    ]
    assert exhibit.document.hidden[0].location == "lines 3-4"
    assert [table.rows for table in exhibit.tables()] == [[["a", "b"], ["1", "x | y"]]]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("売上の合計は四十万円です。", "cp932"),
        ("商品,数\nケトル,3\n①合計,3", "cp932"),
        ("분기 매출 보고서입니다", "cp949"),
        ("八月份銷售下降，因為水壺缺貨。", "big5"),
        ("八月份销售下降，因为水壶缺货。", "gb18030"),
        ("Отчёт о продажах за квартал", "cp1251"),
        *((f"1;{word};3\n" * 9, "cp1252") for word in ("Málaga", "it’s", "Hélène", "référence", "£5", "Größe")),
    ],
)
def test_text_in_an_older_encoding(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_valid_utf8_needs_no_detector(monkeypatch):
    monkeypatch.setitem(sys.modules, "chardet", None)
    assert decode("\ufeffZürich\r\n東京".encode()) == "Zürich\n東京"
