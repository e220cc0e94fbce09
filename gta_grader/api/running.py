"""`run` and `arun`: agents in, a graded OUT folder out. `feedback` and `afeedback` serve a loop of the user's own."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from gta_grader.api.common import PathLike, as_paths, run_to_end
from gta_grader.api.grading import Paths
from gta_grader.api.jobs import Assignment, Cluster, grade_into, grader_for, new_results, refuse_writing_inside
from gta_grader.api.results import Results
from gta_grader.grading import JudgeChoice, Settings
from gta_grader.grading.settings import refusal
from gta_grader.harnesses.choosing import Choice, choose_agents
from gta_grader.harnesses.feedback import Mode, check_mode, compose_feedback
from gta_grader.harnesses.guest import opener_for
from gta_grader.harnesses.job import Job, RunSettings
from gta_grader.harnesses.runner import Runner
from gta_grader.model import CannotGrade, InputError
from gta_grader.runtime.sandbox import why_no_sandbox
from gta_grader.suites import load_rubrics, open_runs

Agents = Choice | Sequence[Choice | tuple[str | None, Choice]] | Mapping[str, Choice]


def run(rubrics: Paths, agents: Agents = (), **options: Any) -> Results:
    """Runs each agent on each task into `out/runs/<name>/`, and grades its work. `options` are those of `arun`."""
    return run_to_end(arun(rubrics, agents, **options))


async def arun(
    rubrics: Paths,
    agents: Agents = (),
    *,
    command: str | None = None,
    out: PathLike | None = None,
    config: PathLike | None = None,
    agent_options: Mapping[str, Any] | None = None,
    judge: JudgeChoice = None,
    scheduler: str | None = None,
    progress: bool = False,
    tell: Callable[[str], None] | None = None,
    **options: Any,
) -> Results:
    """`agents` is a name, a callable or a preset; a list of them; or a mapping from the names of their runs.

    `options` are the fields of `RunSettings` and `Settings`. `tell` gets notes such as what was reused, which otherwise
    join the summary's warnings. Raises InputError, before anything starts, for a bad rubric, agent or setting.
    """
    ours, settings = _settings(options)
    paths = as_paths(rubrics)
    suite = load_rubrics(paths)
    choices = [*_named(agents), *([(None, {"command": command})] if command is not None else [])]
    chosen = choose_agents(choices, Path(config).expanduser() if config else None, agent_options or {})
    results = new_results(out)
    cluster = Cluster(scheduler, opener_for(suite, paths, chosen, results.out, ours)) if scheduler else None
    job = Job(suite, paths, results.out, ours, tell or suite.warnings.append, chosen.values())
    runners = [Runner(name, agent, job) for name, agent in chosen.items()]

    async with grader_for(results.out, settings, judge, progress) as grader, job:
        if not cluster and any(agent.is_confined for agent in chosen.values()) and (obstacle := why_no_sandbox()):
            job.tell(f"agents run unconfined, with your access to files, the rubric included: {obstacle}")
        if ours.feedback and ours.feedback_mode == "diagnosis" and not grader.endpoints:
            job.tell("a diagnosis needs a chat judge (--judge MODEL); the feedback names the requirements alone")
        earlier = job.earlier_runs(chosen)
        runs = [*(trial for runner in runners for trial in runner.open(grader)), *earlier]
        work = Assignment(suite=suite, rubrics=paths, runs=runs, running=ours.agent_concurrency, cluster=cluster)
        await grade_into(results, grader, work, progress=progress)
    job.tell = tell or results.summary.warnings.append
    for runner in runners:
        if cluster:
            runner.count_workers_turns()
        runner.close()
    return results


def feedback(rubrics: Paths, work: PathLike, **options: Any) -> str | None:
    """Grades one submission and says what fell short, or None if nothing did. `options` are those of `afeedback`."""
    return run_to_end(afeedback(rubrics, work, **options))


async def afeedback(
    rubrics: Paths,
    work: PathLike,
    *,
    task: str | None = None,
    mode: Mode = "checkpoint",
    out: PathLike | None = None,
    judge: JudgeChoice = None,
    **options: Any,
) -> str | None:
    """`work` is a folder or a file. `task` picks one of several tasks. With `out`, verdicts are kept for `grade`.

    Raises CannotGrade if there is nothing to say only because some of the work could not be graded.
    """
    check_mode(mode)
    settings, tasks = Settings.of(options), load_rubrics(as_paths(rubrics), skip=as_paths(work)).tasks
    if (task is None and len(tasks) > 1) or (task is not None and task not in tasks):
        raise InputError(f"give `task`, the id of one of the tasks, such as {next(iter(tasks))!r}")
    chosen = tasks[task or next(iter(tasks))]
    (given,) = open_runs([(None, Path(work).expanduser())], {chosen.id: chosen}, [], submissions=True)
    results = new_results(out)
    refuse_writing_inside([given], results.out)
    async with grader_for(results.out, settings, judge, progress=False) as grader:
        result = await grader.grade(chosen, given.fetch)
        message = await compose_feedback(grader, chosen, given.fetch, result, mode)
    if not message and result.success is None:
        raise CannotGrade(next(one.reason for one in result.checkpoints if one.leaf and one.status == "ungraded"))
    return message


def _settings(options: dict[str, Any]) -> tuple[RunSettings, Settings]:
    if options.get("dry_run"):
        raise InputError("dry_run is for `grade`; `run` would still start the agents")
    own = {field.name: options.pop(field.name) for field in fields(RunSettings) if field.name in options}
    try:
        return RunSettings(**own), Settings.of(options)
    except ValidationError as error:
        raise refusal(error) from None


def _named(agents: Agents) -> list[tuple[str | None, Choice]]:
    if isinstance(agents, Mapping):
        return [(None, agents)] if _is_preset(agents) else list(agents.items())
    if isinstance(agents, Sequence) and not isinstance(agents, str):
        return [one if isinstance(one, tuple) else (None, one) for one in agents]
    return [(None, agents)]


def _is_preset(given: Mapping[str, object]) -> bool:
    return isinstance(given.get("command", given.get("agent")), str)
