"""The oracle's CPU time beside that of a plain Playwright loop, and its memory over many instances.

    python benchmarks/turking.py TASKS [--each N]
    python benchmarks/turking.py TASKS --memory 2000

Time and memory are those of all processes: Python, Playwright's driver and Chromium. Start-up is left out.
"""

import argparse
import asyncio
import json
import time
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path

import psutil

from gta_grader.harnesses.agent import Attempt, Options
from gta_grader.harnesses.web_agents import FormPages, Oracle
from gta_grader.runtime.browser import launch, start_playwright
from gta_grader.runtime.mounts import View
from gta_grader.suites import load_rubrics
from gta_grader.suites.turking.tasks import page_of
from gta_grader.web.server import PageServer, localised, whole_page
from gta_grader.web.tabs import VIEWPORT


def over_processes(measure):
    total = 0
    for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
        with suppress(psutil.Error):
            total += measure(process)
    return total


def cpu_seconds():
    """A process that has ended counts among its parent's children."""
    return over_processes(lambda process: sum(process.cpu_times()[:4]))


async def oracle(pages, task):
    """The actions that it took."""
    folders = dict.fromkeys(("workspace", "home", "notes"), Path())
    attempt = Attempt(task=task, trial=1, round=1, seconds=60, variables={}, view=View(), **folders)
    turn = await pages.host(attempt, task.goal, lambda message: Oracle(Options()).turn(attempt, message))
    messages = map(json.loads, turn.records.get("trace.jsonl", b"").splitlines())
    calls = [call["function"] for message in messages for call in message.get("tool_calls", ())]
    return [(call["name"], json.loads(call["arguments"])) for call in calls]


async def plain(context, server, task, actions):
    """A new page, a call for each field, and one read. It has our server, libraries and blocking for nothing."""
    page = await context.new_page()
    with server.serving(whole_page(localised(page_of(task))[0])) as served:
        await page.goto(served.url)
        for action, given in actions:
            await plain_action(page, action, **given)
        await page.evaluate("[...new FormData(document.forms[0])]")
    await page.close()


async def plain_action(page, action, name="", value="", caption=""):
    field = f"[name={json.dumps(name, ensure_ascii=False)}]"
    if action == "click":
        await page.get_by_role("button", name=caption).first.click()
    elif action == "modify_select":
        await page.locator(field).first.select_option(value)
    elif action in ("modify_radio", "modify_checkbox"):
        for one in filter(None, value.split("|")):
            option = "" if one == "on" else f"[value={json.dumps(one, ensure_ascii=False)}]"
            await page.locator(field + option).first.check(force=True)  # Some labels cover their buttons.
    else:
        await page.locator(field).first.fill(f"{round(float(value))}" if action == "modify_range" else value)


async def timed(works):
    cpu, wall = cpu_seconds(), time.perf_counter()
    results = [await work for work in works]
    return cpu_seconds() - cpu, time.perf_counter() - wall, results


async def compare(tasks, rounds):
    async with FormPages() as pages:
        actions = [await oracle(pages, task) for task in tasks]
        with PageServer() as server:
            playwright = await start_playwright()
            browser = await launch(playwright, "The benchmark", offline=True, reach=[server.host])
            context = await browser.new_context(viewport=VIEWPORT)
            await plain(context, server, tasks[0], actions[0])
            print(f"{len(tasks)} instances, {sum(map(len, actions))} actions; seconds an instance")
            for _ in range(rounds):
                ours = await timed(oracle(pages, task) for task in tasks)
                theirs = await timed(plain(context, server, *one) for one in zip(tasks, actions, strict=True))
                for name, (cpu, wall, _) in (("oracle", ours), ("plain", theirs)):
                    print(f"{name:8}CPU {cpu / len(tasks):.3f}  wall {wall / len(tasks):.3f}")
                print(f"ratio   CPU {ours[0] / theirs[0]:.2f}   wall {ours[1] / theirs[1]:.2f}")
            await playwright.stop()


async def watch_memory(tasks, count):
    """Proportional set size, since Chromium's processes share much."""
    samples = []
    async with FormPages() as pages:
        for number, task in enumerate(islice(cycle(tasks), count), start=1):
            await oracle(pages, task)
            if number % 10 == 5:
                samples.append(over_processes(lambda process: process.memory_full_info().pss) / 1e6)
            if number % (count // 10) == 0:
                own = psutil.Process().memory_info().rss / 1e6
                print(f"{number:6} instances: peak {max(samples):.0f} MB in all, {own:.0f} MB in Python", flush=True)
                samples.clear()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("--each", type=int, default=1, help="instances of each task")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--memory", type=int, metavar="INSTANCES")
    options = parser.parse_args()
    every = load_rubrics([options.tasks]).tasks.values()
    chosen = [task for task in every if int(task.id.rpartition("-")[2]) < options.each]
    asyncio.run(watch_memory(chosen, options.memory) if options.memory else compare(chosen, options.rounds))
