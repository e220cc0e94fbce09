"""Greedy search, naive tree search and the full operator on a live Trac site, all driven by one scripted policy.

    python benchmarks/search.py TASKS RUNS --site URL --state FILE --database FILE --reset COMMAND --out DIR --seeds 20

This measures the search and not a model. TASKS holds WebArena configs for `__TRAC__`. RUNS has a line for each task,
`{task_id, runs: [{name, steps}]}`, with one run named `right` and any named `wrong…`. A step is `["click", selector]`,
`["fill", selector, text, press_enter]`, `["select_option", selector, label]`, `["goto", url]` or `["stop", answer]`.

Each proposal errs with one fixed chance, and is otherwise the next right step or, once astray, a `goto` to the last
right page. An error is one of, with equal chance: the next step of a wrong run, if there is one here; a random link; or
stopping now. The reward is the share of the right run that is done after the action, with normal noise. The same path
meets the same draws in every search.

A rerun resumes, and the figures cover every finished seed in DIR. With a site each, several jobs can share one DIR, and
divide the seeds or the `--searches` among them. Two searches are compared on the seeds that both have finished.
"""

import argparse
import json
import os
import sqlite3
from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from random import Random
from shlex import quote
from tempfile import TemporaryDirectory
from urllib.parse import urldefrag

import gta_grader
from gta_grader.grading import OutFolder
from gta_grader.harnesses.agent import Agent, Options, Turn
from gta_grader.model.statistics.difference import Difference
from gta_grader.model.statistics.ledger import Entry
from gta_grader.model.statistics.rate import Rate
from gta_grader.reports.table import aligned
from gta_grader.runtime.spending import Usage
from gta_grader.web.browsing.addresses import is_within
from gta_grader.web.browsing.terms import Action
from gta_grader.web.operator.actions import as_call
from gta_grader.web.operator.search import TreeSearch
from gta_grader.web.operator.settings import SearchSettings
from gta_grader.web.operator.tree import Proposal

ERROR_RATE, NOISE = 0.4, 0.2
_NAIVE = dict.fromkeys(("checkpoints", "reroot", "delay_flagged", "defer_stops", "compare", "gate"), False)
SEARCHES = {
    "greedy": {**_NAIVE, "backtracking": False},
    "naive": _NAIVE,
    "paper": {"unfinished_below": 0, "clear_lead": 1},
    "operator": {},
}
# Trac keeps a user's last query, last visit and preferences here, and writes some of them on a plain GET.
SESSION_TABLES = ("session", "session_attribute")
ATTRIBUTE = "session attribute "


@dataclass(frozen=True)
class Place:
    """Where a node stands in the scripts."""

    # The scripted steps that led here; None after an action that is in no script.
    steps: tuple | None
    # How many right steps a GET of `url` brings back.
    safe: int
    url: str


class Policy:
    """Both the proposer and the reward."""

    def __init__(self, session, runs, options, seed):
        self._session, self._options, self._seed = session, options, seed
        scripts = {run["name"]: tuple(map(tuple, run["steps"])) for run in runs}
        self._right = scripts["right"]
        self._wrong = [steps for name, steps in scripts.items() if name.startswith("wrong")]
        self._places, self._scripted = {}, {}

    async def propose(self, node, variant, rejected):
        right, traps = await self._choices(node)
        chance = self._random(node, "proposal", variant, len(rejected))
        if chance.random() >= self._options.error_rate:
            return Proposal(right)
        elements = node.sight.elements.values()
        links = [Action("click", one.id) for one in elements if is_within(self._session.sites, one.url)]
        kinds = [kind for kind in (traps, links, [Action("stop", text="Done")]) if kind]
        return Proposal(chance.choice(chance.choice(kinds)))

    async def score(self, node, proposal):
        place, (right, _) = self._place(node), await self._choices(node)
        done = len(place.steps) if self._is_right(place.steps) else place.safe
        noise = self._random(node, "reward", as_call(proposal.action)).gauss(0, self._options.noise)
        return min(max((done + (proposal.action == right)) / len(self._right) + noise, 0), 1)

    def _random(self, node, *purpose):
        path = [one.branch.action for one in node.history]
        return Random(repr((self._seed, path, purpose)).replace(self._session.sites.addresses[0], ""))

    def _is_right(self, steps):
        return steps is not None and steps == self._right[: len(steps)]

    def _place(self, node):
        if node not in self._places:
            self._places[node] = self._worked_out(node, urldefrag(node.sight.url).url)
        return self._places[node]

    def _worked_out(self, node, url):
        if not (last := node.came_by):
            return Place((), 0, url)
        before = self._place(last.origin)
        step = self._scripted.get(last.origin, {}).get(last.action)
        if step and not node.effect.error:
            steps = (*before.steps, step)
            is_safe = self._is_right(steps) and (url != before.url or node.effect.sent)
            return Place(steps, len(steps), url) if is_safe else Place(steps, before.safe, before.url)
        is_back = last.action == Action("goto", text=before.url)
        return Place(self._right[: before.safe] if is_back else None, before.safe, before.url)

    async def _choices(self, node):
        """The right action, and the wrong runs' next ones."""
        place = self._place(node)
        if node not in self._scripted:
            scripts = [] if place.steps is None else [self._right, *self._wrong]
            steps = {one[len(place.steps)]: None for one in scripts if one[: len(place.steps)] == place.steps}
            found = [(await self._action(step), step) for step in steps]
            self._scripted[node] = {action: step for action, step in found if action}
        by_step = {step: action for action, step in self._scripted[node].items()}
        right = by_step.pop(self._right[len(place.steps)], None) if self._is_right(place.steps) else None
        return right or Action("goto", text=place.url), list(by_step.values())

    async def _action(self, step):
        name, first, *rest = step
        if name in ("goto", "stop"):
            return Action(name, text=first.replace("__TRAC__", self._session.sites.addresses[0]))
        number = await element_id(self._session, first)
        return number and Action(name, number, *rest)


async def element_id(session, selector):
    """In the latest observation, which knows its elements by Chromium's ids. None if the page does not show it."""
    if not await session.page.locator(selector).evaluate_all("(all) => !!(window.wanted = all[0])"):
        return None
    window = session._window
    handle = (await window.active.session.send("Runtime.evaluate", {"expression": "wanted"}))["result"]["objectId"]
    found = (await window.active.session.send("DOM.describeNode", {"objectId": handle}))["node"]["backendNodeId"]
    return next((node.id for node in window.nodes if node.backend == found and node.id), None)


class Watched:
    """A session that compares the site's own database before and after every restore."""

    def __init__(self, session, database):
        self._session, self._database, self.counts = session, database, Counter()

    def __getattr__(self, name):
        return getattr(self._session, name)

    async def restore(self, *arguments, **switches):
        before = self._tables()
        restoration = await self._session.restore(*arguments, **switches)
        after = self._tables()
        changed = {name for name, rows in after.items() if rows != before[name]}
        old, new = before["session_attribute"], after["session_attribute"]
        self.counts.update({f"{ATTRIBUTE}{name}" for _, _, name, _ in old.keys() ^ new.keys()})
        self.counts.update(
            restores=1,
            content_writes=int(bool(changed.difference(SESSION_TABLES))),
            session_writes=int(bool(changed.intersection(SESSION_TABLES))),
        )
        return restoration

    def _tables(self):
        with closing(sqlite3.connect(f"file:{self._database}?mode=ro", uri=True)) as database:
            names = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
            return {name: Counter(database.execute(f'SELECT * FROM "{name}"')) for (name,) in names}


class PolicyOptions(Options, SearchSettings):
    seed: int
    error_rate: float
    noise: float


class Scripted(Agent):
    def __init__(self, options, runs, database):
        super().__init__(options)
        self._runs, self._database = runs, database

    async def turn(self, attempt, message):
        session, task = Watched(attempt.setting, self._database), attempt.task.id
        policy = Policy(session, self._runs[task], self.options, (self.options.seed, task))
        search = TreeSearch(session, policy, policy, self.options)
        answer = await search.run()
        records = {
            "trace.jsonl": search.recording.close(search.tree, answer, Usage(), None),
            "counts.json": json.dumps({**search.tree.counts, **session.counts}).encode(),
        }
        return Turn(final=answer or "", exit=search.tree.ending if answer is None else 0, records=records)


def is_finished(folder):
    """Then it is kept even if the site has moved to another port."""
    return folder.results.exists() and all(one.success is not None for one in folder.read_results())


def finished_in(out):
    """For each search, its success by seed and task, and the sums of its counts."""
    outcomes, counts = defaultdict(dict), defaultdict(Counter)
    for results in sorted(out.glob("*/seed-*/results.jsonl")):
        for one in OutFolder(results.parent).read_results():
            outcomes[one.run][results.parent.name, one.task] = one.success
            if (counted := results.parent / "runs" / one.run / one.task / "counts.json").exists():
                counts[one.run].update(json.loads(counted.read_bytes()))
    return outcomes, counts


def figures(out):
    outcomes, counts = finished_in(out)
    if not outcomes:
        return "no seed is finished"

    def entries(search, unit, beside=None):
        """For each seed (0) or each task (1). An ungraded attempt may have gone either way."""
        groups = defaultdict(list)
        for key, success in sorted(outcomes[search].items()):
            if key in outcomes[beside or search]:
                groups[key[unit]].append(success)
        return [Entry(one.count(True), len(one) - one.count(False), len(one)) for one in groups.values()]

    def shown(figure):
        (low, high), interval = figure.bounds(100), figure.interval(100)
        value = f"{low:.1f}" if low == high else f"{low:.1f} to {high:.1f}"
        return f"{value} [{interval[0]:.1f}, {interval[1]:.1f}]" if interval else value

    totals = ("restores", "failed_restores", "content_writes", "session_writes")
    rows = [["search", "seeds", "success % [95%, by task]", "ungraded", "actions a task", *totals]]
    for search in filter(outcomes.__contains__, SEARCHES):
        ungraded, actions = list(outcomes[search].values()).count(None), counts[search]["executed"]
        rate = shown(Rate(entries(search, 1)))
        row = [search, len(entries(search, 0)), rate, ungraded, f"{actions / len(outcomes[search]):.1f}"]
        rows.append([*map(str, row), *(str(counts[search][name]) for name in totals)])
    gaps = [["operator less", "points [95%, by task]", "points [95%, by seed]"]]
    for other in SEARCHES:
        if other != "operator" and outcomes[other].keys() & outcomes["operator"].keys():
            sides = ((entries(other, unit, "operator"), entries("operator", unit, other)) for unit in (1, 0))
            gaps.append([other, *(shown(Difference(zip(*both, strict=True))) for both in sides)])
    size = f"{len({task for one in outcomes.values() for _, task in one})} tasks"
    written = (
        f"{search} wrote the {name} in {count} restores"
        for search in SEARCHES
        for name, count in sorted(counts[search].items())
        if name.startswith(ATTRIBUTE)
    )
    return "\n".join([size, aligned(rows), aligned(gaps), *written, ""])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("runs", type=Path)
    for name in ("site", "reset"):
        parser.add_argument(f"--{name}", required=True)
    for name in ("state", "database", "out"):
        parser.add_argument(f"--{name}", required=True, type=lambda text: Path(text).resolve())
    parser.add_argument("--seeds", type=int, default=20, help="how many; 0 only prints the figures")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--searches", nargs="+", choices=SEARCHES, default=list(SEARCHES))
    parser.add_argument("--error-rate", type=float, default=ERROR_RATE)
    parser.add_argument("--noise", type=float, default=NOISE)
    given = parser.parse_args()

    lines = map(json.loads, given.runs.read_text(encoding="utf-8").splitlines())
    runs = {str(line["task_id"]): line["runs"] for line in lines}
    # A wrong answer to these could be graded only by a model.
    configs = [one for one in json.loads(given.tasks.read_bytes()) if "fuzzy_match" not in json.dumps(one["eval"])]
    out = given.out / f"errors-{given.error_rate:g}-noise-{given.noise:g}"
    with TemporaryDirectory() as folder:
        tasks, sites = Path(folder, "tasks.json"), Path(folder, "sites.json")
        tasks.write_text(json.dumps(configs))
        site = {
            "url": given.site,
            "storage_state": str(given.state),
            "reset": f"cd {quote(str(Path.cwd()))}; {given.reset}",
        }
        sites.write_text(json.dumps({"trac": site}))
        os.environ |= {"GTA_GRADER_SITES": str(sites), "TRAC": given.site}
        for seed, name in product(range(given.first_seed, given.first_seed + given.seeds), given.searches):
            results = out / name / f"seed-{seed}"
            if is_finished(OutFolder(results)):
                continue
            options = PolicyOptions(seed=seed, error_rate=given.error_rate, noise=given.noise, **SEARCHES[name])
            agent = Scripted(options, runs, given.database)
            # One at a time, so that whatever changes during a restore was changed by it.
            gta_grader.run(tasks, {name: agent}, out=results, judge="none", agent_concurrency=1)
            print(figures(out), flush=True)
    print(f"In the end, {figures(out)}")


if __name__ == "__main__":
    main()
