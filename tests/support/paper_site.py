"""A site that exists only on paper, with the interface of a browser session, and a policy that is a table."""

import re
from collections import defaultdict

from gta_grader.web.browsing.terms import Effect, Element, Request, Restoration, Sight, Sites, Tab
from gta_grader.web.operator.parsing import parse_action
from gta_grader.web.operator.tree import Proposal

HOME = "http://127.0.0.1:9/"
SITES = Sites(addresses=(HOME,))


def sight_of(*elements, page="home", **more):
    text = "\n".join(f"[{one.id}] {one.role} {one.name!r}" for one in elements)
    return Sight(tabs=(Tab(page, HOME + page),), text=text, elements={one.id: one for one in elements}, **more)


class PaperSite:
    """`pages` gives each page's controls, as `role name > page that it opens`. A `!` before the `>` makes it write."""

    sites = SITES

    def __init__(self, pages, lost=()):
        self.pages, self.lost = pages, set(lost)
        self.visited, self.writes, self.restores = ["home"], [], []

    def _controls(self):
        return [re.fullmatch(r"(\w+) (.*?) (!?)> (\w+)", one).groups() for one in self.pages.get(self.visited[-1], ())]

    async def observe(self):
        controls = enumerate(self._controls(), start=1)
        elements = (Element(id=number, role=role, name=name) for number, (role, name, *_) in controls)
        page = self.visited[-1]
        return sight_of(*elements, page=page, can_go_back=len(self.visited) > 1, is_error_page=page == "missing")

    async def act(self, action, gating):
        if action.name == "go_back":
            self.visited.pop()
            return Effect()
        if action.name != "click" or not 0 < action.target <= len(self._controls()):
            return Effect(error="nothing happened")
        _, name, writes, page = self._controls()[action.target - 1]
        requests = (Request("POST", HOME + page),) * bool(writes)
        if writes and gating == "hold":
            return Effect(held=requests)
        self.writes += [name] * bool(writes)
        self.visited.append(page)
        return Effect(sent=requests)

    async def restore(self, path, sight, action, *, checkpoints, compare, gate):
        page = sight.tabs[0].title
        self.restores.append(page)
        if page in self.lost:
            return Restoration(sight=None, cause="the page has changed")
        self.visited = [(path[0].sight if path else sight).tabs[0].title]
        for step in path:
            await self.act(step.action, "hold" if gate else "send")
        return Restoration(sight=await self.observe(), action=action, replayed=len(path))


class Table:
    """Both proposer and reward. `rows` gives each page a (call, reward) for each variant; the last one repeats."""

    def __init__(self, rows):
        self.rows, self.scored, self.rejected = rows, [], defaultdict(list)

    async def propose(self, node, variant, rejected):
        page = node.sight.tabs[0].title
        self.rejected[page] = [one.cause for one in rejected] or self.rejected[page]
        return Proposal(parse_action(self.rows[page][min(variant, len(self.rows[page]) - 1)][0]), "Why.", "Seen.")

    async def score(self, node, proposal):
        self.scored.append(proposal.action)
        rows = self.rows.get(node.sight.tabs[0].title, ())
        return next((reward for call, reward in rows if parse_action(call) == proposal.action), 0.5)
