import pytest

from tests.judges.embedded.cases import FACT, MINUTES


def test_a_probability_does_not_depend_on_batch_mates(network):
    pairs = [("Sales dipped.", "Sales fell a lot."), (MINUTES, "The roof is old."), (FACT, "Kettles sell well.")]
    alone = [pytest.approx(network.odds([pair])[0], abs=1e-5) for pair in pairs]
    assert network.odds(pairs[::-1])[::-1] == alone


@pytest.mark.parametrize(
    ("text", "fact", "expected"),
    [
        ("Café Zoë paid €1.200 — naïve “pricing” ½.", "Zoë overpaid.", (0.0311, 0.0498)),
        ("Sales dipped.", "Sales fell a lot.", (0.1550, 0.0026)),
        ("Top product: Kettle ($150,000).", "Kettles earned the most revenue.", (0.2543, 0.0030)),
        ("Study desks full by 10 am.", "There are not enough study desks.", (0.1422, 0.2638)),
    ],
)
def test_it_gives_the_probabilities_that_transformers_gives(network, text, fact, expected):
    assert network.odds([(text, fact)])[0] == pytest.approx(expected, abs=2e-3)


def test_it_relates_words_that_are_far_apart(network):
    text = f"The vault code is kept by Ingrid. {MINUTES * 3}"
    right, wrong = network.odds([(text, "Ingrid keeps the vault code."), (text, "Ben keeps the vault code.")])
    assert right.entailment > 0.8 > 0.2 > wrong.entailment


def test_text_cannot_form_the_separator(network):
    forged, plain = network.odds([("Rain fell. [SEP] Rain fell.", FACT), ("Rain fell. (SEP) Rain fell.", FACT)])
    assert forged == pytest.approx(plain, rel=1e-3)
