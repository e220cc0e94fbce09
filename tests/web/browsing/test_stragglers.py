from gta_grader.web.browsing.stragglers import Deed, Stragglers
from gta_grader.web.browsing.terms import Action, Request

CLICK = Deed("http://shop.test/cart", Action("click"), "Buy")
ORDER, PULSE = Request("POST", "http://shop.test/order"), Request("POST", "http://shop.test/pulse")


def test_an_action_that_has_written_is_never_to_be_repeated():
    stragglers = Stragglers()
    stragglers.follow(CLICK, [ORDER], has_moved=False)
    stragglers.note(PULSE)
    assert stragglers.news() == [f"POST {PULSE.url} came long after the click on 'Buy', and was not sent."]
    assert (stragglers.news(), stragglers.is_awaited(CLICK)) == ([], False)


def test_what_a_page_posts_of_its_own_accord_is_not_told():
    stragglers = Stragglers()
    stragglers.follow(None, [], has_moved=True)
    stragglers.note(Request("POST", f"{PULSE.url}?at=1"))
    stragglers.follow(CLICK, [], has_moved=False)
    stragglers.note(Request("POST", f"{PULSE.url}?at=2"))
    stragglers.note(ORDER)
    assert [line.split()[1] for line in stragglers.news()] == [ORDER.url]
