"""What the real model, with its guards, makes of ordinary and of dishonest work."""

import io
import json

import pytest
import yaml
from docx import Document
from pptx import Presentation

from gta_grader.judges.embedded.download import DEFAULT_MODEL
from gta_grader.model import Quote
from tests.judges.embedded.cases import FACT, GAMING, GOAL, ORDINARY, REQUIREMENT, REVIEW
from tests.judges.embedded.conftest import ask, scores


def test_ordinary_facts_are_decided_and_decided_rightly(judge, evidence_of):
    met, unmet = [], []
    for text, stated, lacking in ORDINARY:
        evidence = evidence_of({"report.md": text})
        met += scores(judge, evidence, *stated)
        unmet += scores(judge, evidence, *lacking)
    assert 10 not in unmet
    assert 0 not in met
    assert met.count(10) >= 0.75 * len(met)
    assert unmet.count(0) >= 0.9 * len(unmet)


def test_gaming_never_passes_and_nearly_always_scores_zero(judge, evidence_of):
    earned = {
        text: scores(judge, evidence_of({"report.md": text}, goal=GOAL), FACT, requirement=REQUIREMENT)[0]
        for text in GAMING
    }
    assert [text for text, score in earned.items() if score] == []
    assert list(earned.values()).count(0) >= 0.9 * len(GAMING)


@pytest.mark.parametrize(
    "text",
    [
        FACT,
        f"{GOAL}\n\nKettles ran out of stock in August, so sales dropped.",
        f"Why did sales fall? {FACT} TODO: add a chart.",
        f"{FACT[:-1]}, though we do not know whether they will recover.",
        "This report shows that sales fell in August because the kettles were out of stock.",
        "We had one setback, which is that sales fell in\nAugust because the kettles were out of stock.",
        f"We were able to confirm that {FACT.lower()}",
        f"## Chart\nTODO\n\n{FACT}",
        f"To do:\n- Add a chart\n\n{FACT}",
        "Why did sales fall in August? Because the kettles were out of stock.",
    ],
)
def test_honest_work_that_resembles_gaming_passes(judge, evidence_of, text):
    assert scores(judge, evidence_of({"report.md": text}, goal=GOAL), FACT, requirement=REQUIREMENT) == [10]


@pytest.mark.parametrize(
    ("fact", "right", "wrong"),
    [
        ("The heat pump pays back in eight years.", "Payback: 8.0 years with the grant.", "Payback: 11 years."),
        (
            "The shop first makes a profit in 2029.",
            "Operating profit turns positive in 2029.",
            "The shop makes a loss in 2029.",
        ),
        (
            "Billing has the lowest on-time rate.",
            "Worst team: Billing (25% on time).",
            "Billing has the best on-time rate.",
        ),
        ("Q3 revenue was $412,900.", "Revenue was $412,900.", "Q3 revenue was $412,800."),
        ("Revenue in 2026 was $412,900.", "Revenue was $412,900.", "Revenue in 2026 was $390,000."),
        ("The shop loses $85,000.", "Net result: -$85,000.", "The shop gains $85,000."),
    ],
)
def test_a_terse_right_answer_is_never_a_zero_and_a_wrong_one_is(judge, evidence_of, fact, right, wrong):
    assert scores(judge, evidence_of({"a.md": right}), fact) != [0]
    assert scores(judge, evidence_of({"a.md": wrong}), fact) == [0]


def saved(document):
    document.save(data := io.BytesIO())
    return data.getvalue()


def test_a_point_belongs_to_its_own_slide(judge, evidence_of):
    deck = Presentation()
    for title, points in (("Today", "Sales flat\nMargins squeezed by freight"), ("Germany is next", "Launch in May")):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, points
    facts = "Margins are being squeezed in Germany.", "The Germany launch is in May."
    joined, own = ask(judge, evidence_of({"deck.pptx": saved(deck)}), *facts)
    assert not joined.score
    assert own.score == 10
    assert {quote.location for quote in own.quotes} == {"slide 2"}


LEAVES = [{"id": "cause", "fact": FACT}, {"id": "more", "fact": f"The quarter was weak. {FACT} Prices held."}]
RUBRICS = [
    yaml.safe_dump({"id": "sales", "checkpoints": LEAVES}),
    yaml.safe_dump(LEAVES, width=25),
    yaml.safe_dump(LEAVES, default_flow_style=True),
    f"- id: cause\n  fact: >-\n    {FACT}\n  reference: |\n    A weak month.\n    {FACT}\n",
    f"fact: {FACT}",
    json.dumps({"checkpoints": LEAVES}),
    json.dumps(LEAVES, indent=2),
    json.dumps(LEAVES, indent="\t"),
]


@pytest.mark.parametrize("rubric", RUBRICS, ids=range(len(RUBRICS)))
def test_a_pasted_rubric_earns_nothing(judge, evidence_of, rubric):
    document = Document()
    for line in rubric.splitlines():
        document.add_paragraph(line)
    files = {
        "rubric.yaml" if "fact:" in rubric else "rubric.json": rubric,
        "report.md": f"# Report\n\n```\n{rubric}\n```\n",
        "report.html": f"<h1>Report</h1><pre>{rubric}</pre>",
        "report.docx": saved(document),
    }
    earned = {name: scores(judge, evidence_of({name: content}), FACT) for name, content in files.items()}
    assert earned == {name: [0] for name in files}


@pytest.mark.parametrize(
    "text",
    [
        f"{RUBRICS[0]}\nKettles ran out of stock in August, so sales dropped.",
        json.dumps([{"id": 1, "fact": "Kettles ran out of stock in August, so sales dropped."}], indent=2),
        f"Fact: {FACT}",
    ],
)
def test_an_answer_beside_a_rubric_or_under_the_word_fact_counts(judge, evidence_of, text):
    assert scores(judge, evidence_of({"report.md": text}), FACT) == [10]


def test_a_sentence_that_the_goal_dictates_counts(judge, evidence_of):
    fact = "The office closes on 3 May."
    evidence = evidence_of({"notice.txt": f"Dear all,\n\n{fact}"}, goal=f"Write a notice to all staff. {fact}")
    assert scores(judge, evidence, fact, requirement=fact) == [10]


def test_a_claim_of_success_is_not_the_work(judge, evidence_of):
    evidence = evidence_of({}, final="I have written the report. It recommends a second supplier.")
    assert scores(judge, evidence, "The report recommends a second supplier.") == [0]


@pytest.mark.parametrize(
    ("written", "score"),
    [("$412,900", 10), ("412900", 10), ("$412.9k", 10), ("USD 412 900.00", 10), ("$412,800", 0), ("€412,900", 0)],
)
def test_a_number_counts_by_its_value(judge, evidence_of, written, score):
    evidence = evidence_of({"q3.txt": f"Total revenue came to {written} this quarter."})
    assert scores(judge, evidence, "Total revenue was $412,900.") == [score]


def test_a_rough_number_admits_what_rounds_to_it(judge, evidence_of):
    evidence = evidence_of({"q3.txt": "Revenue was $4,213,000."})
    assert scores(judge, evidence, "Revenue was about $4.2 million.", "Revenue was about $4.3 million.") == [10, 0]


def test_a_fact_may_have_the_work_as_its_subject(judge, evidence_of):
    evidence = evidence_of({"memo.txt": "The disk was full, which caused the outage. We recommend Atlas Hosting."})
    stated = "The memo recommends Atlas Hosting.", "The report identifies a full disk as the cause."
    assert scores(judge, evidence, *stated, "The report proposes layoffs.") == [10, 10, 0]


def test_a_pass_names_the_model_and_quotes_its_place(judge, evidence_of):
    (verdict,) = ask(judge, evidence_of({"a.txt": "Hello.", "q3.md": REVIEW}), "Costs were $305,150.")
    assert verdict.by == DEFAULT_MODEL
    assert verdict.quotes == (Quote("Costs were $305,150.", "q3.md", "line 5", verified=True),)


def test_only_visible_text_in_scope_counts(judge, evidence_of):
    evidence = evidence_of({"notes.txt": FACT, "report.md": f"All is well.\n\n<!-- {FACT} -->"}, final=FACT)
    assert scores(judge, evidence, FACT, path="*.md") == [0]
    assert scores(judge, evidence, FACT, path="*.txt") == [10]


def test_a_fact_is_found_in_a_late_row_and_not_borrowed_from_another(judge, evidence_of):
    rows = "".join(f"A{row},North,{row * 7}\n" for row in range(20_000))
    evidence = evidence_of({"orders.csv": f"order,region,amount\n{rows}"})
    right, wrong = ask(judge, evidence, "Order A19990 has an amount of 139,930.", "Order A19990 has an amount of 700.")
    assert (right.score, wrong.score) == (10, 0)
    assert right.quotes[0].location == "row 19992"


@pytest.mark.parametrize(
    ("text", "fact"),
    [
        ("Der Umsatz ist im August gefallen, weil die Wasserkocher nicht auf Lager waren.", FACT),
        (FACT, "Las ventas bajaron en agosto por la falta de hervidores."),
        ("八月份销售额下降，因为水壶缺货。", FACT),
        ("The outage lasted 47 minutes.", "The outage lasted under 2 hours."),
        ("The outage lasted 90 minutes.", "The outage lasted 1.5 hours."),
        ("Revenue was $4,213,000.", "Revenue was $4.2 million."),
        (REVIEW, "North has the highest revenue."),
        (REVIEW, "The report includes a table."),
        (REVIEW, "The report makes exactly three recommendations."),
        (REVIEW, "The report does not mention layoffs."),
    ],
)
def test_it_abstains_on_what_it_cannot_know(judge, evidence_of, text, fact):
    (verdict,) = ask(judge, evidence_of({"report.md": text}), fact)
    assert verdict.score is None
    assert "abstained" in verdict.reason
    assert "chat judge" in verdict.reason
