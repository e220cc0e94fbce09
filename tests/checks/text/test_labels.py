import pytest

from gta_grader.checks.language.number_words import spelled_numbers
from gta_grader.model import CannotGrade


@pytest.mark.parametrize(
    ("sentence", "own", "other"),
    [
        ("July brought $148,500, August $96,200.", "August", "July"),
        ("July brought $148,500 and Aug. brought $96,200.", "August", "July"),
        ("Revenue was $148,500 in July, $96,200 in August and $168,200 in September.", "August", "July"),
        ("Revenue fell from $148,500 in July to $96,200 in August.", "August", "July"),
        ("August revenue fell from $148,500 in July to $96,200.", "August", "July"),
        ("In August, revenue fell to $96,200, from $148,500 in July.", "August", "July"),
        ("In July, revenue was $148,500; in August, when kettles ran out, it was $96,200.", "August", "July"),
        ("July and August brought $148,500 and $96,200, respectively.", "August", "July"),
        ("Revenue was $96,200 and $148,500 in August and July respectively.", "August", "July"),
        ("July and August brought $148,500 and $96,200.", "August", "July"),
        ("Revenue: $148,500 (July), $96,200 (August)", "August", "July"),
        ("August brought $96,200 (July: $148,500).", "August", "July"),
        ("At $96,200, August was well below July's $148,500.", "August", "July"),
        ("July $148,500 August $96,200", "August", "July"),
        ("Note\tJuly brought $148,500, August $96,200", "August", "July"),
        ("The third quarter made 96,200 against 148,500 in Q2.", "Q3", "Q2"),
        ("It was 148,500 in 2023 and 96,200 in 2024.", "2024", "2023"),
        ("Kettles earned $96,200, toasters $148,500.", "kettles", "toasters"),
        ("Toasters led with $148,500, followed by kettles at $96,200.", "kettles", "toasters"),
        ("Kettles made $96,200, with toasters at $148,500.", "kettles", "toasters"),
        ("Kettles made $96,200, against $148,500 for toasters.", "kettles", "toasters"),
        ("We took $96,200 from kettles and $148,500 from toasters.", "kettles", "toasters"),
        ("Kettles, mixers and toasters made $96,200, $5 and $148,500, respectively.", "kettles", "toasters"),
        ("Toasters, $148,500; kettles, $96,200.", "kettles", "toasters"),
        ("Kettles: 96,200 Toasters: 148,500", "kettles", "toasters"),
        ("Kettles ($96,200) and toasters ($148,500) sold well.", "kettles", "toasters"),
        ("In the North, revenue was $96,200, and in the South, $148,500.", "north", "south"),
        ("Revenue was 148,500 while costs were 96,200.", "costs", "revenue"),
    ],
)
def test_each_figure_of_a_sentence_has_its_own_label(check, sentence, own, other):
    def states(value, near):
        return check("number", {"a.txt": sentence}, value=value, near=near).credit

    assert [states(96200, own), states(148500, other)] == [True, True]
    assert [states(148500, own), states(96200, other)] == [False, False]


@pytest.mark.parametrize(
    ("sentence", "near"),
    [
        ("In August, when kettles ran out, revenue fell to $96,200.", "August"),
        ("In August, costs were $50,000 and revenue $96,200.", "August"),
        ("August fell $52,300 from July to $96,200.", "August"),
        ("August, unlike July, brought only $96,200.", "August"),
        ("After a strong July, revenue fell to $96,200, which made August the weakest month.", "August"),
        ("Sales fell by $96,200, to $52,300 in August.", "August"),
        ("Revenue was $148,500 in July, $96,200 in August.", "revenue"),
        ("Revenue in July was $148,500, in August $96,200.", "revenue"),
        ("Revenue in July and August was $148,500 and $96,200, respectively.", "revenue"),
        ("Revenue fell by $52,300, or 35%, reaching $96,200.", "revenue"),
        ("Revenue of the two shops rose, and the total was 96,200.", "revenue"),
        ("Kettles earned $150,000 and made a profit of $96,200.", "kettles"),
        ("Kettles sold 3,000 units, and revenue reached $96,200.", "kettles"),
        ("At $96,200, kettles led, with toasters at $5.", "kettles"),
        ("Prices fall from $98,000 in 2024, with further declines to $96,200.", "prices"),
        ("Kettles: revenue $150,000, profit $96,200", "kettles"),
        ("For kettles, revenue was $150,000 and profit $96,200.", "kettles"),
        ("Research and development cost $96,200, rent $5.", "research and development"),
        ("Aug\t96,200", "August"),
        ("August\t96,200", "Aug"),
        ("Revenues were 96,200", "revenue"),
        ("Each company paid 96,200", "companies"),
        ("Losses: 96,200", "loss"),
        ('{"total_revenue": 96200}', "total revenue"),
        ("Year-end cash: 96,200", "year end"),
        ("Turnover: 96,200", ["revenue", "turnover"]),
    ],
)
def test_an_honest_sentence_keeps_its_figure(check, sentence, near):
    assert check("number", {"a.txt": sentence}, value=96200, near=near).credit


def test_a_label_is_still_a_whole_word_and_two_name_one_cell(check):
    assert not check("number", {"a.txt": "Augusta: 5"}, value=5, near="August").credit
    work = {"a.txt": "Item\tSales\tProfit\nKettle\t412\t30\nToaster\t55\t60"}
    met = [
        value
        for value in (412, 30, 55, 60)
        if check("number", work, value=value, near="Kettles", and_near="profit").credit
    ]
    assert met == [30]


def test_dates_have_their_own_labels_too(check):
    work = {"a.txt": "Work starts on March 1, 2024, and the deadline is 9 May 2024."}
    assert check("date", work, value="2024-05-09", near="deadline").credit
    assert not check("date", work, value="2024-03-01", near="deadline").credit


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("Six kettles, twenty-one toasters and one mixer", [6, 21, 1]),
        ("two hundred and fifty, a dozen, three million two hundred thousand", [250, 12, 3_200_000]),
        ("minus four, five percent", [-4, 5, 0.05]),
        ("no one, one of us, two-thirds, two point five, often, a tent, sixth", []),
    ],
)
def test_numbers_in_words(text, values):
    assert [value for mention in spelled_numbers(text) for value in mention.values] == values


def test_a_number_in_words_has_its_label(check):
    work = {"a.txt": "We sold six kettles and 12 toasters."}
    assert [check("number", work, value=value, near="kettle").credit for value in (6, 12)] == [True, False]


SHEET = {"a.csv": "Item,Jul-25,Aug-25\nRevenues ($),5,6\nRevenue growth,1,2\nCost ($),3,4\nCost (%),60,67\n"}


def test_a_row_or_column_may_be_written_another_way(check):
    assert check("table_cell", SHEET, row="Revenue", column="August", equals=6).credit
    assert not check("table_cell", SHEET, row="Revenue", column="August", equals=2).credit
    assert check("table", SHEET, columns=["items", "July"]).credit
    assert not check("table", SHEET, columns=["items", "July", "August"], exact=True).credit


def test_the_exact_label_wins_and_two_likely_ones_are_not_guessed_between(check):
    assert not check("table_cell", {"a.csv": "a,b\nCost (old),1\nCost,2"}, row="Cost", column="b", equals=1).credit
    assert not check("table_cell", SHEET, row="Cost", column="July", equals=9).credit
    with pytest.raises(CannotGrade, match=r"both .cost \(\$\).* and .cost \(%\)"):
        check("table_cell", SHEET, row="Cost", column="July", equals=3)


@pytest.mark.parametrize(
    ("type_", "keys", "shown"),
    [
        ("regex", {"pattern": "Profit"}, 'no match; the text reads "Item | Jul-25'),
        ("contains", {"text": "Profit"}, 'not found; the text reads "Item | Jul-25'),
        ("number", {"value": 5, "near": ["Profit", "Gain"]}, 'has no label "Profit" or "Gain"; the text reads "Item'),
        ("date", {"value": "2024-01-01", "near": "growth"}, 'as in "Revenue growth | 1 | 2"'),
        ("table_cell", {"row": "Tax", "column": "July", "equals": 1}, 'its rows: "Revenues ($)", "Revenue growth"'),
        ("formulas", {"cells": ["B2", "Z9"]}, 'no formula in B2 ("5"), Z9 (empty)'),
    ],
)
def test_a_miss_shows_what_was_there(check, type_, keys, shown):
    assert shown in check(type_, SHEET, **keys).observed
