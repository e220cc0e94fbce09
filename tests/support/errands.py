"""Random errands on a site in memory, run by the benchmark's scripted policy."""

from collections import Counter
from random import Random
from types import SimpleNamespace

from benchmarks.search import Policy
from gta_grader.web.browsing.terms import Action, Effect, Element, Request, Restoration
from gta_grader.web.operator.search import TreeSearch
from gta_grader.web.operator.settings import SearchSettings
from tests.support.paper_site import HOME, SITES, sight_of

ASIDES = ("help", "about", "news", "account")
CONTROLS = {
    **dict.fromkeys(("next", "decoy", *ASIDES), "link"),
    **dict.fromkeys(("a", "b", "c"), "checkbox"),
    **dict.fromkeys(("find", "save"), "button"),
}
IDS = {name: number for number, name in enumerate(CONTROLS, start=1)}
ELEMENTS = [
    Element(id=IDS[name], role=role, name=name, url=HOME + name if name in ASIDES else "")
    for name, role in CONTROLS.items()
]


class ErrandSite:
    """Every page has the same controls. A tick is lost on leaving, and `save` writes the page's ticks."""

    sites = SITES

    def __init__(self):
        self.page, self.ticks, self.writes = "home", frozenset(), []

    async def observe(self):
        return sight_of(*ELEMENTS, page=self.page)

    async def act(self, action, gating):
        name = action.target and ELEMENTS[action.target - 1].name
        if name in ("a", "b", "c"):
            self.ticks ^= {name}
            return Effect()
        requests = (Request("POST", HOME + self.page),) * (name == "save")
        if requests and gating == "hold":
            return Effect(held=requests)
        self.writes += [(self.page, self.ticks)] * len(requests)
        self.page = name if name in ASIDES else f"{self.page}/{name}" if name else action.text.removeprefix(HOME)
        self.ticks = frozenset()
        return Effect(sent=requests)

    async def restore(self, path, sight, action, *, checkpoints, compare, gate):
        starts = [at for at in range(1, len(path) + 1) if path[at - 1].sight.url != _url_at(at, path, sight)]
        start = starts[-1] if starts and checkpoints else 0
        await self.act(Action("goto", text=_url_at(start, path, sight)), "hold")
        for step in path[start:]:
            await self.act(step.action, "hold" if gate else "send")
        return Restoration(sight=await self.observe(), action=action, replayed=len(path) - start)


def _url_at(position, path, last):
    return (path[position].sight if position < len(path) else last).url


class ErrandPolicy(Policy):
    """A `generosity` below 1 makes a judge that marks even finished work low."""

    async def _action(self, step):
        return Action("stop", text=step[1]) if step[0] == "stop" else Action("click", IDS[step[1]])

    async def score(self, node, proposal):
        return await super().score(node, proposal) * self._options.generosity


def errand(seed):
    """A question or up to two forms. The wrong run follows a decoy, ticks another box, or saves too soon."""
    chance = Random(seed)
    right = chance.choices(("next", "find"), (2, 1), k=chance.randint(1, 3))
    forms = chance.choice((0, 0, 1, 1, 2))
    for _ in range(forms):
        right += [*("a", "b")[: chance.randint(1, 2)], "save"]
    at = chance.choice([at for at, name in enumerate(right) if name != "save"])
    wrong = [*right[:at], *chance.choice((["c", "save"], ["save"]) if right[at] in ("a", "b") else (["decoy"],))]
    runs = {"right": (right, "Done" if forms else "42"), "wrong": (wrong, "Done" if forms else "41")}
    return [
        {"name": name, "steps": [*(("click", one) for one in clicks), ("stop", answer)]}
        for name, (clicks, answer) in runs.items()
    ]


async def outcomes(seeds, switches, error_rate=0.4, noise=0.2, generosity=1):
    """Totals over one errand for each seed."""
    totals, settings = Counter(), SearchSettings(**switches)
    options = SimpleNamespace(error_rate=error_rate, noise=noise, generosity=generosity)
    for seed in seeds:
        runs, wanted, site = errand(seed), ErrandSite(), ErrandSite()
        *clicks, (_, reference) = runs[0]["steps"]
        for _, name in clicks:
            await wanted.act(Action("click", IDS[name]), "send")
        policy = ErrandPolicy(site, runs, options, seed)
        search = TreeSearch(site, policy, policy, settings)
        answer = await search.run()
        totals.update(
            solved=int(site.writes == wanted.writes and (answer is not None if wanted.writes else answer == reference)),
            doubled=int(len(set(site.writes)) < len(site.writes)),
            wrongly_written=int(not set(site.writes) <= set(wanted.writes)),
            unanswered=int(answer is None),
            **{name: search.tree.counts[name] for name in ("executed", "generated")},
        )
    return totals
