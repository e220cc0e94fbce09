"""`gta-grader run`"""

import argparse
import sys
from typing import TYPE_CHECKING, Any

from gta_grader.cli.grade import add_outcome_options, show_outcome
from gta_grader.cli.judge_options import add_judge_options, judge_settings, parameter
from gta_grader.cli.output import AddParser, complain

if TYPE_CHECKING:
    from gta_grader.api.results import Results

_SETTINGS = (
    *("out", "config", "limit", "trials", "feedback", "feedback_mode"),
    *("agent_timeout", "agent_concurrency", "stages", "scheduler"),
)


def declare(add_parser: AddParser) -> argparse.ArgumentParser:
    about = "Runs agents on the tasks into OUT/runs/<name>/, and grades them side by side. A rerun resumes."
    parser = add_parser("run", help="run agents on tasks, and grade them", description=about)
    parser.add_argument("rubrics", metavar="RUBRICS", help="a rubric file or a folder of them; formats are recognised")
    add_outcome_options(parser)
    add = parser.add_argument_group("agents", "Repeat --agent or --command to compare several.").add_argument
    add("--agent", dest="agents", action="append", metavar="NAME", help="a built-in agent, or a preset of --config")
    add(
        "--command",
        dest="agents",
        action="append",
        type=lambda line: {"command": line},
        metavar="CMD",
        help="a shell command. It starts in the workspace, reads the goal on stdin and prints its final message",
    )
    add("--name", action="append", default=[], help="the name of each agent's run, in their order")
    add("--config", metavar="FILE", help="presets, by name, under `agents:`")
    add("--model", help="the agent's model")
    add("--model-base-url", metavar="URL", help="its OpenAI-compatible server (default: OpenAI)")
    add("--model-key-variable", metavar="NAME", help="the variable that holds its key; no other key reaches it")
    add("--pass-env", action="append", metavar="NAME", help="a further variable to pass to it")
    add("--visible", action="append", metavar="PATH", help="a further file or folder that it may read")
    add("--agent-option", action="append", type=parameter, metavar="KEY=VALUE", help="any option of a preset")
    add = parser.add_argument_group("running").add_argument
    add("--limit", type=int, metavar="N", help="only the first N tasks of each folder")
    add("--trials", type=int, metavar="N", help="run each task N times (default 1)")
    add("--feedback", type=int, metavar="N", help="up to N more rounds, each told what fell short (default 0)")
    add("--feedback-mode", choices=("coarse", "checkpoint", "diagnosis"), help="how much is told (default checkpoint)")
    add("--agent-timeout", type=float, metavar="SECONDS", help="the time limit of one round of a task (default 1800)")
    add("--agent-concurrency", type=int, metavar="N", help="most tasks running at once (default 4)")
    add_judge_options(parser)
    return parser


def execute(options: argparse.Namespace) -> int:
    import asyncio
    from itertools import zip_longest

    from gta_grader.model import InputError

    if len(options.name) > len(options.agents or ()) > 0:
        raise InputError("there are more of --name than of --agent and --command")
    agents = list(zip_longest(options.name, options.agents)) if options.agents else []
    own = {"model": options.model, "base_url": options.model_base_url, "key_variable": options.model_key_variable}
    own |= {"pass_env": options.pass_env, "visible": options.visible}
    job = _run(
        options.rubrics,
        agents,
        agent_options={key: value for key, value in own.items() if value} | dict(options.agent_option or ()),
        progress=sys.stderr.isatty(),
        tell=lambda note: complain("note", [note]),
        **{name: value for name, value in vars(options).items() if name in _SETTINGS and value is not None},
        **judge_settings(options),
    )
    try:
        return show_outcome(asyncio.run(job), options)
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None


async def _run(*arguments: Any, **options: Any) -> "Results":
    """`arun`, where SIGTERM and a closed terminal end the agents as Ctrl-C does."""
    import asyncio
    import signal

    from gta_grader.api.running import arun

    job = asyncio.ensure_future(arun(*arguments, **options))
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
            asyncio.get_running_loop().add_signal_handler(number, job.cancel)
    return await job
