"""The time of an action plus its observation, beside BrowserGym's, on a real Trac site.

    python -m benchmarks.browsing GYM_PYTHON [--rounds N]

GYM_PYTHON is the Python of an environment with browsergym-core, which pins its own Playwright. Trac's programs must be
on PATH. Both sides drive the same Chromium at 1280x720, take turns, and end each step with the tree as text. BrowserGym
keeps its defaults, but for `slow_mo`, which would add a second to each action, and a longer time-out. Start-up and a
first round are left out.
"""

import argparse
import asyncio
import json
import subprocess
import sys
import tempfile
import time
from statistics import median

# The action, the role and name of its element, its text, and what the page must then show.
STEPS = [
    ("click", "link", "Opening hours", "", "Saturdays from 10 to 14"),
    ("go_back", "", "", "", "Seed library"),
    ("click", "link", "View Tickets", "", "Available Reports"),
    ("click", "link", "{1} Active Tickets", "", "Order more envelopes"),
    ("click", "link", "The loan form forgets the variety", "", "Seen on Saturday"),
    ("click", "link", "Modify Ticket", "", "Change Properties"),
    ("select_option", "combobox", "Priority:", "minor", "value='minor'"),
    ("fill", "textbox", "You may use WikiFormatting here.", "Seen again today", "Seen again today"),
    ("click", "button", "Submit changes", "", "Change History"),
    ("goto", "", "", "/query?status=!closed", "Custom Query"),
    ("click", "link", "Timeline", "", "View changes from"),
    ("goto", "", "", "/wiki", "Opening hours"),
]


def is_named(wanted, role, name):
    return (role, " ".join(name.split()).casefold()) == (wanted[0], wanted[1].casefold())


def check(shown, text, error):
    if error or shown not in text:
        sys.exit(f"The page does not show {shown!r}. {error}")


def serve_gym(url, state, chromium, flags):
    """In BrowserGym's environment: one round for each line of input."""
    from browsergym.core.action.highlevel import HighLevelActionSet
    from browsergym.core.env import BrowserEnv
    from browsergym.core.task import OpenEndedTask
    from browsergym.utils.obs import flatten_axtree_to_str
    from playwright.sync_api import BrowserType

    # Its chat window has a browser of its own, which takes no options.
    launch = BrowserType.launch
    BrowserType.launch = lambda self, args=(), **options: launch(
        self, **options, executable_path=chromium, args=[*args, *flags]
    )
    actions = HighLevelActionSet()
    env = BrowserEnv(
        OpenEndedTask,
        {"start_url": url},
        viewport={"width": 1280, "height": 720},
        slow_mo=0,
        # On a busy machine, its actions would fail.
        action_mapping=lambda action: actions.to_python_code(action).replace("timeout=500", "timeout=30000"),
        pw_context_kwargs={"storage_state": state},
    )
    seen, _ = env.reset()
    for _ in sys.stdin:
        seconds = []
        for name, *wanted, text, shown in STEPS:
            values = [url + text if name == "goto" else text] if text else []
            if wanted[0]:
                nodes = (one for one in seen["axtree_object"]["nodes"] if "name" in one)
                node = next(one for one in nodes if is_named(wanted, one["role"]["value"], one["name"]["value"]))
                values.insert(0, node["browsergym_id"])
            began = time.perf_counter()
            seen, *_ = env.step(f"{name}({', '.join(map(repr, values))})")
            tree = flatten_axtree_to_str(seen["axtree_object"])
            seconds.append(time.perf_counter() - began)
            check(shown, tree, seen["last_action_error"])
        print(json.dumps([seconds, env.pre_observation_delay]), flush=True)
    env.close()


async def our_round(session, url):
    from gta_grader.web.browsing.terms import Action

    seconds, sight = [], await session.observe()
    for name, *wanted, text, shown in STEPS:
        target = next((one.id for one in sight.elements.values() if is_named(wanted, one.role, one.name)), None)
        began = time.perf_counter()
        effect = await session.act(Action(name, target, url + text if name == "goto" else text), "send")
        sight = await session.observe()
        seconds.append(time.perf_counter() - began)
        check(shown, sight.text, effect.error)
    return seconds


async def compare(python, rounds):
    from gta_grader.runtime.browser import offline_flags, require_browser
    from gta_grader.web.browsing.browser import Browser
    from gta_grader.web.browsing.terms import Sites
    from tests.support.trac import trac_site

    ours, theirs = [], []
    with tempfile.TemporaryDirectory() as folder, trac_site(folder) as site:
        setup = [site.url, str(site.storage_state), require_browser("The benchmark"), offline_flags(["127.0.0.1"])]
        command = [python, "-m", __spec__.name, python, "--serve", json.dumps(setup)]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as gym:
            async with (
                Browser() as browser,
                browser.session(Sites(addresses=(site.url,)), [site.url], site.storage_state) as session,
            ):
                for _ in range(rounds + 1):
                    site.reset()
                    print(file=gym.stdin, flush=True)
                    seconds, delay = json.loads(await asyncio.to_thread(gym.stdout.readline) or sys.exit(1))
                    theirs.append(seconds)
                    site.reset()
                    ours.append(await our_round(session, site.url))
    report(*([median(step) for step in zip(*side[1:], strict=True)] for side in (ours, theirs)), delay)


def report(ours, theirs, delay):
    print(f"{'Median ms':50}{'ours':>8}{'BrowserGym':>12}{'ratio':>8}")
    labels = [f"{name} {element or text}" for name, _, element, text, _ in STEPS]
    mean, their_mean = sum(ours) / len(ours), sum(theirs) / len(theirs)
    rows = [*zip(labels, ours, theirs, strict=True), ("Mean of the steps", mean, their_mean)]
    for label, one, other in [*rows, (f"Less BrowserGym's fixed wait of {delay} s", mean, their_mean - delay)]:
        print(f"{label:50}{one * 1000:8.0f}{other * 1000:12.0f}{one / other:8.3f}")
    print(f"That wait is {delay / their_mean:.0%} of BrowserGym's time.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("gym_python")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--serve", type=json.loads, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.serve:
        serve_gym(*options.serve)
    else:
        asyncio.run(compare(options.gym_python, options.rounds))
