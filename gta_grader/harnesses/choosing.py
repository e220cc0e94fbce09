"""From names, commands, callables and presets to agents."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from pydantic import ValidationError

from gta_grader.harnesses.agent import Agent
from gta_grader.harnesses.command import name_of
from gta_grader.harnesses.function import AgentFunction, Function
from gta_grader.harnesses.table import AGENTS
from gta_grader.model import InputError
from gta_grader.suites.data_file import DataFile

# A built-in agent's or a preset's name, a preset itself, or the agent.
Choice = str | Mapping[str, Any] | Agent | AgentFunction


def choose_agents(
    choices: Iterable[tuple[str | None, Choice]], config: Path | None, options: Mapping[str, Any]
) -> dict[str, Agent]:
    """By the name of each one's run. `options` outrank a preset's, and go to each agent that knows them."""
    presets = _read_presets(config) if config else {}
    agents: dict[str, Agent] = {}
    for given_name, choice in choices:
        if isinstance(choice, str):
            preset, where = presets.get(choice, ({"agent": choice}, "--agent"))
            name, agent = choice, _build(preset, options, where, presets)
        elif isinstance(choice, Mapping):
            name = str(choice.get("agent") or name_of(str(choice.get("command", ""))))
            agent = _build(choice, options, given_name or name, presets)
        else:
            name = getattr(choice, "__name__", type(choice).__name__).strip("<>")
            agent = choice if isinstance(choice, Agent) else Function(choice)
        agents[_free_name(given_name, name, agents)] = agent
    if not agents:
        raise InputError("no agent was given: use --agent NAME or --command CMD")
    if unused := options.keys() - {key for agent in agents.values() for key in agent.options_type.model_fields}:
        known = ", ".join(dict.fromkeys(key for agent in agents.values() for key in agent.options_type.model_fields))
        raise InputError(f"no agent takes the option {min(unused)!r}; the options are {known}")
    return agents


def _free_name(given: str | None, usual: str, taken: Iterable[str]) -> str:
    name, taken = given or usual, {one.casefold() for one in taken}
    if not re.fullmatch(r"\w[\w.+@ -]{0,99}", name):
        raise InputError(f"{name!r} cannot name a run's folder; use letters, digits, dots and hyphens")
    if given and name.casefold() in taken:
        raise InputError(f"two agents are named {name!r}")
    candidates = (name, *(f"{name}-{number}" for number in range(2, len(taken) + 2)))
    return next(one for one in candidates if one.casefold() not in taken)


def _read_presets(path: Path) -> dict[str, tuple[Mapping[str, Any], str]]:
    """Each with its place in the file."""
    file = DataFile(path)
    presets = file.data.get("agents") if isinstance(file.data, dict) and len(file.data) == 1 else None
    if not (isinstance(presets, dict) and all(isinstance(preset, dict) for preset in presets.values())):
        raise InputError(f"{path}: must hold `agents:` alone, and under it the options of each preset by its name")
    return {
        str(name): (
            preset if {"agent", "command"} & preset.keys() else {"agent": name, **preset},
            file.where(("agents", name)),
        )
        for name, preset in presets.items()
    }


def _build(preset: Mapping[str, Any], options: Mapping[str, Any], where: str, presets: Iterable[str]) -> Agent:
    own = dict(preset)
    if (kind := str(own.pop("agent", "command"))) not in AGENTS:
        raise InputError(f"{where}: unknown agent {kind!r}; there are {', '.join(dict.fromkeys([*AGENTS, *presets]))}")
    built: type[Agent] = resolve_name(f"gta_grader.harnesses.{AGENTS[kind]}")
    own |= {key: value for key, value in options.items() if key in built.options_type.model_fields}
    try:
        return built(built.options_type.model_validate(own))
    except ValidationError as error:
        raise InputError(
            *(f"{where}: {'.'.join(map(str, one['loc']))}: {one['msg']}" for one in error.errors())
        ) from None
