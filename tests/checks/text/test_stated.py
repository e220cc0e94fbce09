from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gta_grader.checks.language.dates import Dates
from gta_grader.checks.language.labels import Layout
from gta_grader.checks.language.numerals import Numerals
from gta_grader.checks.language.phrases import Phrase, plain
from gta_grader.model import CannotGrade


def numbers_in(text):
    text = plain(text)
    return [value for mention in Numerals(text).mentions(text) if not mention.doubt for value in mention.values]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1,234.50", [1234.5]),
        ("1.234,50 €", [1234.5]),
        ("1 234,50", [1234.5]),
        ("1\u202f234\u202f567", [1234567]),
        ("CHF 1’234.50", [1234.5]),
        ("₹12,34,567", [1234567]),
        ("USD412,900", [412900]),
        ("**412,900**", [412900]),
        ("12%", [12, 0.12]),
        ("12,5 percent", [12.5, 0.125]),
        ("(300)", [-300]),
        ("Net: ($1,300.50) in all", [-1300.5]),
        ("Net\t$ (300)", [-300]),
        ("Net income (300)", [-300]),
        ("Kettles (300) sold best", [300, -300]),
        ("(300 units)", [300]),
        ("−5 and -$6 and $-7", [-5, -6, -7]),
        ("$1.2M", [1.2e6]),
        ("1.2 million", [1.2e6]),
        ("3,5 Mio. €", [3.5e6]),
        ("€4bn, 15k", [4e9, 15e3]),
        ("41.29万元", [412900]),
        ("12 m by 5mm, 3 months, 7kg, 8 MB", [12, 5, 3, 7, 8]),
        ("1.5e-3 or .5", [0.0015, 0.5]),
        ("10-20, 30–40, 5%-6%, $7-$8", [10, 20, 30, 40, 5, 0.05, 6, 0.06, 7, 8]),
        ("-3.025E+01", [-30.25]),
        ("30.25-\t2-", [-30.25, 2]),
        ("- 300", [300]),
        ("Revenue—412", [412]),
        ("2024-03-12, 12/03/2024, 12.03.2024, 10:30, v1.2.3, Q3, A12", []),
        ("1. First\n2) Second", []),
        ("[12,13] 1,2,3", [12, 13, 1, 2, 3]),
        ("It is 12.", [12]),
        ("1.234 Stück zu 12,50 €", [1234, 12.5]),
        ("1,234 kg zu 12,50 €", [1.234, 12.5]),
        ("1.234 at 12.50", [1.234, 12.5]),
        ("The ratio is 1.234", [1.234]),
        ("0.125", [0.125]),
        ("Steps 1,2 gave 412,900", [1.2, 412900]),
        ("1,000 or 12 300", [1000, 12, 300]),
    ],
)
def test_numbers_are_read_as_people_write_them(text, values):
    assert numbers_in(text) == values


@given(
    st.decimals(-(10**11), 10**11, places=2),
    st.sampled_from([",.", ".,", " ,", "\u202f,", "’.", "_.", "_,"]),
    st.sampled_from(["-{}", "−{}", "({})", "-${}", "-{} €"]),
    st.sampled_from(["{}", "Total: {}", "a\t{}\tb", "It was {}."]),
)
def test_any_amount_survives_any_spelling(amount, marks, negative, frame):
    digits = f"{abs(amount):,.2f}".translate(str.maketrans(",.", marks)).replace("_", "")
    assert numbers_in(frame.format(negative.format(digits) if amount < 0 else digits)) == [float(Decimal(amount))]


@given(
    st.lists(st.sampled_from([*"0123456789.,'-()%$€/:[ \t\n|eMk٣ſİ万", "000", "May", "2024", " million"])).map("".join)
)
def test_no_text_breaks_the_parsers(text):
    spans = [mention[:2] for spelling in (Numerals(text), Dates(text)) for mention in spelling.mentions(text)]
    assert all(any(map(str.isdecimal, text[start:end])) for start, end in spans)
    tied = Layout(text, Numerals(text)).tied_to(Phrase("may").spans(text.replace("May", "may")))
    assert all(0 <= start < end <= len(text) for start, end in tied)


@pytest.mark.parametrize(
    ("work", "keys", "met"),
    [
        ("12,000", {"value": 12}, False),
        ("112 or 12.5", {"value": 12}, False),
        ("412,000", {"value": 412900, "tolerance": "1%"}, True),
        ("408,000", {"value": 412900, "tolerance": "1%"}, False),
        ("1.3", {"value": 1.2, "tolerance": 0.1}, True),
        ("1.31", {"value": 1.2, "tolerance": 0.1}, False),
        ("0.30000000000000004", {"value": 0.3}, True),
        ("1,000,000,000,001", {"value": 10**12}, False),
        ("$412.9k", {"value": "412,900"}, True),
        ("0.12", {"value": "12%"}, True),
        ("12 %", {"value": "12%"}, True),
        ("12 items", {"value": "12%"}, False),
        ("0.12%", {"value": "12%"}, False),
        ("Total: 1.234", {"value": 1234, "decimal": ","}, True),
        ("Total: 1.234", {"value": 1234, "decimal": "."}, False),
        ("Total: 1.234", {"value": 7}, False),
    ],
)
def test_number(check, work, keys, met):
    assert check("number", {"a.txt": work}, **keys).credit is met


TABLE = "Item\t2023\tProfit\nKettle\t412\t30\nToaster\t55\t60\nTown\tShops\tStaff\nYork\t7\t8"


@pytest.mark.parametrize(
    ("work", "near", "value", "met"),
    [
        ("Revenue was 412. Costs were 300.", "revenue", 412, True),
        ("Revenue was 412. Costs were 300.", "revenue", 300, False),
        ("Revenue was approx. 412 in the U.S. Market", "revenue", 412, True),
        ("Revenue: 412\ncosts: 300", "revenue", 300, False),
        ("Die Straße: Umsatz 412", "umsatz", 412, True),
        ("Over the whole of the third quarter our revenue nearly reached\n412 dollars.", "revenue", 412, True),
        ("2023 revenue is unknown", "2023 revenue", 2023, False),
        ('{"revenue": 412, "costs": 300}', "revenue", 300, False),
        ("Revenue\n\n$412\nCosts\n300", "revenue", 412, True),
        ("Revenue\n412\nCosts\n300", "costs", 300, True),
        ("Revenue\n412\nCosts\n300", "costs", 412, False),
        ("412\nRevenue\n300\nCosts", "revenue", 300, False),
        ("Revenue\nWe have 300 staff", "revenue", 300, False),
        ("Revenue: unknown\n300", "revenue", 300, False),
        (TABLE, "kettle", 30, True),
        (TABLE, "kettle", 55, False),
        (TABLE, "profit", 60, True),
        (TABLE, "profit", 55, False),
        (TABLE, "profit", 8, False),
        (TABLE, ["fridge", "toaster"], 55, True),
        (TABLE, ["fridge", "toaster"], 30, False),
        ("| Item | Profit |\n|---|---|\n| Kettle | 30 |", "profit", 30, True),
    ],
)
def test_near_ties_a_number_to_its_label(check, work, near, value, met):
    assert check("number", {"a.txt": work}, value=value, near=near).credit is met


def test_a_wrong_number_is_reported_with_its_place(check):
    finding = check("number", {"a.txt": "Staff: 9\nTotal: 412,800 in 2024"}, value=412900, near="total")
    assert finding.expected == '412,900 near "total"'
    assert (finding.observed, finding.location) == ('the nearest is 412,800, in "Total: 412,800 in 2024"', "line 2")


@pytest.mark.parametrize(
    ("type_", "work", "value", "option"),
    [
        ("number", "Total: 1.234", 1234, "decimal"),
        ("number", "Total: 1.234", 1.234, "decimal"),
        ("number", "1,234 from 5.50 and 6,50", 1234, "decimal"),
        ("date", "Due 01/02/2024", "2024-02-01", "dates"),
        ("date", "01/02/2024 13/02/2024 02/14/2024", "2024-01-02", "dates"),
    ],
)
def test_an_ambiguous_spelling_is_not_guessed(check, type_, work, value, option):
    with pytest.raises(CannotGrade, match=rf"a\.txt: .* \(line 1\) may be .* set `{option}`"):
        check(type_, {"a.txt": work}, value=value)


@pytest.mark.parametrize(
    ("work", "keys", "met"),
    [
        ("Due the 1st of February, 2024.", {}, True),
        ("Due Feb. 1st,\n2024", {}, True),
        ("am 1. Februar 2024", {"near": "am"}, True),
        ("1er février 2024", {}, True),
        ("1 de febrero de 2024", {}, True),
        ("截止2024年2月1日", {}, True),
        ("2024-02-01T09:30:00Z", {}, True),
        ("01/02/2024 to 13/02/2024", {}, True),
        ("01/02/2024 to 02/13/2024", {}, False),
        ("01/02/2024", {"dates": "day_first"}, True),
        ("01/02/2024", {"dates": "month_first"}, False),
        ("11 February 2024, 2024-02-011, 1 February 2023, version 1.2.24", {}, False),
        ("Start: 1 Feb 2024\nEnd: 9 Feb 2024", {"near": "end"}, False),
        ("Start\tEnd\n9 Jan 2024\t1 Feb 2024", {"near": "end"}, True),
    ],
)
def test_date(check, work, keys, met):
    assert check("date", {"a.txt": work}, value=date(2024, 2, 1), **keys).credit is met


@given(
    st.dates(date(1969, 1, 1), date(2068, 12, 31)),
    st.sampled_from(["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d.%m.%y", "%d %B %Y", "%b %d, %Y", "%d-%b-%y", "%d/%m/%Y"]),
)
def test_any_date_survives_any_spelling(day, form):
    text = f"Due on {day:{form}}."
    assert [mention.values for mention in Dates(text, "day_first").mentions(text)] == [(day,)]
