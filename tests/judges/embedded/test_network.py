import pytest

from tests.judges.embedded.cases import FACT, MINUTES


def test_a_probability_does_not_depend_on_batch_mates(network):
    pairs = [("Sales dipped.", "Sales fell a lot."), (MINUTES, "The roof is old."), (FACT, "Kettles sell well.")]
    alone = [network.support([pair])[0] for pair in pairs]
    assert network.support(pairs[::-1])[::-1] == pytest.approx(alone, abs=1e-5)


def test_it_relates_words_that_are_far_apart(network):
    text = f"The vault code is kept by Ingrid. {MINUTES * 3}"
    right, wrong = network.support([(text, "Ingrid keeps the vault code."), (text, "Ben keeps the vault code.")])
    assert right > 0.8 > 0.2 > wrong


def test_text_cannot_form_the_separator(network):
    forged, plain = network.support([("Rain fell. [SEP] Rain fell.", FACT), ("Rain fell. (SEP) Rain fell.", FACT)])
    assert forged == pytest.approx(plain, rel=1e-3)
