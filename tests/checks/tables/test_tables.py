from datetime import date

import pytest

from gta_grader.model import CannotGrade

CLEAN = "name,total,due\nKettle,1234.5,2024-03-01\nCafé set,-30,2024-03-14\n"
SAVED = {
    "clean": CLEAN,
    "german": "name;total;due\r\nKettle;1.234,50;01.03.2024\r\nCafé set;-30;14.03.2024\r\n".encode("cp1252"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "american": '\ufeff"Name","Total","Due"\n"Kettle","$1,234.50","3/1/2024"\n"Café set","(30)","3/14/2024"',
    "titled": "Sales,,\n,,\n" + CLEAN.replace("\nCafé", "\n,,\nCafé"),
    "footnoted": CLEAN + "\nSource: our books\n",
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize(
    ("type_", "keys", "met"),
    [
        ("contains", {"text": "name,total"}, True),
        ("regex", {"pattern": "(?i)^name,total,due$"}, True),
        ("regex", {"pattern": r"^Kettle\t\S{6,9}\t"}, True),
        ("regex", {"pattern": "(?i)^name,total$"}, False),
        ("number", {"value": 1234.5, "near": "Kettle"}, True),
        ("number", {"value": -30, "near": "total"}, True),
        ("number", {"value": -30, "near": "Kettle"}, False),
        ("date", {"value": "2024-03-01", "near": "Kettle", "and_near": "due"}, True),
        ("table", {"columns": ["total", "name"], "rows": 2}, True),
        ("table", {"columns": ["total", "name", "due"], "exact": True}, False),
        ("table", {"columns": ["name", "total", "due"], "exact": True}, True),
        ("table", {"columns": ["name", "price"]}, False),
        ("table", {"rows": {"min": 3}}, False),
        ("table_cell", {"row": "café set", "column": "total", "equals": -30}, True),
        ("table_cell", {"row": "café set", "column": "total", "equals": 30}, False),
        ("table_cell", {"row": "Kettle", "column": "due", "equals": date(2024, 3, 1)}, True),
        ("table_cell", {"row": "Kettle", "column": "due", "equals": "2024-01-03"}, False),
        ("table_cell", {"row": "Toaster", "column": "due", "equals": "x"}, False),
    ],
)
def test_a_csv_gives_one_result_however_it_was_saved(check, saved, type_, keys, met):
    assert check(type_, {"a.csv": SAVED[saved]}, **keys).credit is met


@pytest.mark.parametrize("reference", SAVED)
@pytest.mark.parametrize("work", SAVED)
def test_a_table_equals_its_reference_however_either_was_saved(check, work, reference):
    assert check("table_equals", {"a.csv": SAVED[work]}, beside={"r.csv": SAVED[reference]}, reference="r.csv").credit


@pytest.mark.parametrize(
    ("work", "keys", "observed"),
    [
        ("note,share,id\nx,0.5,007\ny,12%,8", {}, "all 2 rows agree"),
        ("id,share\n007,0.5\n8,0.12", {"ordered": True}, 'lacks the row "8 | 0.12"; has "007 | 0.5"'),
        ("id,share\n8,0.121\n007,0.5", {}, 'lacks the row "8 | 0.12"; has "8 | 0.121"'),
        ("id,share\n8,0.121\n007,0.5", {"tolerance": "1%"}, "all 2 rows agree"),
        ("id,share\n8,0.12\n7,0.5", {}, 'lacks the row "007 | 0.5"; has "7 | 0.5"'),
        ("id,share\n8,0.12\n8,0.12", {}, 'lacks the row "007 | 0.5"; has "8 | 0.12"'),
        ("id,share\n8,0.12\n007,0.5\n9,1", {}, '3 rows, not 2; also has "9 | 1"'),
        ("id,share\n007,0.5", {}, '1 rows, not 2; lacks "8 | 0.12"'),
        ("id,share\n8,0.12\n007,0.5\nTotal,0.62", {}, "all 2 rows agree"),
        ("id,part\n8,0.12\n007,0.5", {}, 'lacks "share"; its columns are "id, part"'),
    ],
)
def test_table_equals_says_how_the_tables_differ(check, work, keys, observed):
    beside = {"r.csv": "id,share\n8,0.12\n007,0.5"}
    finding = check("table_equals", {"a.csv": work}, beside=beside, reference="r.csv", **keys)
    assert (finding.credit, finding.observed) == ("agree" in observed, observed)


@pytest.mark.parametrize(("cell", "wanted"), [("01/02/2024", "2024-02-01"), ("1,250", "1.25")])
def test_an_ambiguous_cell_is_not_guessed(check, cell, wanted):
    with pytest.raises(CannotGrade, match=f"row 2: {cell} may be"):
        check("table_equals", {"a.csv": f"a;b\nx;{cell}"}, beside={"r.csv": f"a,b\nx,{wanted}"}, reference="r.csv")


def test_a_closing_total_is_no_record_but_is_compared_if_the_reference_has_one(check):
    work = {"a.csv": "a,b\nx,1\ny,2\nTotal,4"}
    assert check("table", work, rows=2).credit
    assert not check("table_equals", work, beside={"r.csv": "a,b\nx,1\ny,2\nTotal,3"}, reference="r.csv").credit


def test_tables_in_markdown_count(check):
    work = {"a.md": "Text\n\n| Item | Unit price |\n|---|---|\n| **Kettle** | $30 |\n"}
    assert check("table_cell", work, row="Kettle", column="unit_price", equals=30).credit
    assert (
        check("table", {"a.md": "No table here."}, rows={"max": 3}).observed
        == 'has no table; the text reads "No table here."'
    )
