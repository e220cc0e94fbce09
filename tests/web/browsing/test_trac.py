import pytest

from gta_grader.web.browsing.terms import Effect, Sites
from tests.support.trac import trac_site

pytestmark = pytest.mark.needs("chromium", "tracd")
COMMENT = "You may use WikiFormatting here."


@pytest.fixture(scope="module")
def trac(tmp_path_factory):
    with trac_site(tmp_path_factory.mktemp("trac")) as site:
        yield site


@pytest.fixture
def visitor(trac, open_session):
    trac.reset()
    return open_session(Sites(addresses=(trac.url,)), [f"{trac.url}/ticket/1"], trac.storage_state)


def changes(trac, field):
    return [value for (value,) in trac.rows("SELECT newvalue FROM ticket_change WHERE field = ?", field)]


def test_replaying_a_comment_posts_it_again_only_without_the_gate(trac, visitor):
    visitor.do("fill", COMMENT, "Relabelled")
    assert visitor.do("click", "Submit changes", gating="send").sent
    plan = visitor.plan("stop")
    assert visitor.restore(plan).replayed == 0
    gated = visitor.restore(plan, checkpoints=False, compare=False)
    assert (gated.replayed, gated.blocked > 0) == (2, True)
    assert visitor.restore(plan, checkpoints=False).sight is None
    assert changes(trac, "comment") == ["Relabelled"]
    visitor.restore(plan, checkpoints=False, compare=False, gate=False)
    assert changes(trac, "comment") == ["Relabelled"] * 2


def test_a_held_edit_is_restored_and_sent_despite_the_automatic_preview(trac, visitor):
    visitor.evaluate("void $(document).ajaxComplete(() => window.previewed = true)")
    visitor.do("click", "Modify Ticket")
    assert visitor.do("select_option", "Priority:", "minor") == Effect()
    visitor.wait_for("window.previewed")
    plan = visitor.plan("click", "Submit changes")
    assert visitor.do("click", "Submit changes").held == (("POST", f"{trac.url}/ticket/1"),)
    assert changes(trac, "priority") == []
    restoration = visitor.restore(plan)
    assert restoration.replayed == 2
    assert len(visitor.do("click", restoration.action.target, gating="send").sent) == 1
    assert changes(trac, "priority") == ["minor"]
