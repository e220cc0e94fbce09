"""What an agent's programs may see: the user's project and tools, with all that concerns the grading covered."""

import os
import re
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from gta_grader.grading import OutFolder
from gta_grader.harnesses.agent import Agent, Options
from gta_grader.model import FINAL_MESSAGE, InputError
from gta_grader.runtime.mounts import View, installation_of
from gta_grader.runtime.sandbox import SEARCH_PATH
from gta_grader.suites import Suite
from gta_grader.suites.named_files import named_files

_PASSED = re.compile(
    r"LANG|LC_\w+|TZ|PYTHONPATH|VIRTUAL_ENV|CONDA_PREFIX|LD_LIBRARY_PATH|NODE_PATH|(https?|all|no)_proxy"
    r"|SSL_CERT_(FILE|DIR)|(REQUESTS|CURL)_CA_BUNDLE|NODE_EXTRA_CA_CERTS",
    re.IGNORECASE,
)
# Those of the variables above, and PATH, that name files or folders.
_NAMES_PATHS = re.compile(r"\w*PATH|\w*(CERT|CA_BUNDLE)\w*")
_SYSTEM_FILES = ("/etc/group", "/etc/ca-certificates", "/etc/pki/ca-trust", "/etc/ssl/cert.pem", "/etc/mime.types")
_INTERPRETERS = ("python", "python3", "node")
_HARMLESS = frozenset({".python-version", ".tool-versions", ".nvmrc", ".pixi"})
_SEARCH_DEPTH = 5
# Shorter values are the dummies that local servers take.
SHORTEST_KEY = 12
# Where people keep a key, besides hidden files.
_SETTINGS_FILE = re.compile(
    r".*\.(sh|bash|zsh|fish|ya?ml|toml|ini|cfg|conf|key)|.*(key|secret|credential|config|setting|env|makefile).*",
    re.IGNORECASE,
)
_LONGEST_SETTINGS = 100_000


def variables_for(options: Options) -> dict[str, str]:
    """No key gets through unless the user names its variable."""
    named = [*options.pass_env, *filter(None, [options.key_variable])]
    for name in named:
        if name.startswith("EVAL_OPENAI_"):
            raise InputError(f"{name} is the judge's; give the agent a variable of its own")
        if not os.environ.get(name, "").strip():
            raise InputError("a variable that is named for the agent is not set" + _if_a_name(name))
    passed = {name: value for name, value in os.environ.items() if _PASSED.fullmatch(name) or name in named}
    passed["PATH"] = os.pathsep.join(filter(None, [os.environ.get("PATH"), SEARCH_PATH]))
    for name in {"PATH", "PYTHONPATH"} & passed.keys():  # A relative entry would mean the workspace.
        passed[name] = os.pathsep.join(str(Path(entry).absolute()) for entry in passed[name].split(os.pathsep))
    return passed | options.env


def _if_a_name(name: str) -> str:
    return f": {name}" if re.fullmatch(r"[A-Z][A-Z\d_]*", name) else "; give its name, not its value"


def secrets_of(suite: Suite) -> set[Path]:
    """The files that the tasks were read from, and those that their checks name."""
    named = (
        task.folder / name for task in suite.tasks.values() for name in named_files(task) if name not in task.inputs
    )
    return {path.resolve() for path in (*suite.sources, *named)}


def view_for(
    agent: Agent, variables: dict[str, str], secrets: Collection[Path], out: Path, tasks: Collection[str]
) -> View:
    """A secret is covered with its whole folder, unless the agent needs something there."""
    project = Path.cwd()
    needed = [path.expanduser().absolute() for path in (*agent.files(), *agent.options.visible)]
    if absent := next((path for path in needed if not path.exists()), None):
        raise InputError(f"{absent}: is named for the agent, but is not there")
    readable = {*needed, *(shown for path in agent.files() for shown in _with_neighbours(path.absolute()))}
    readable |= set() if _is_broad(project) else {project}
    sources = (Path(entry) for entry in variables.get("PYTHONPATH", "").split(os.pathsep))
    searched = readable | {path for path in sources if path.is_absolute() and not _is_broad(path)}
    key = os.environ.get("EVAL_OPENAI_API_KEY", "").strip()
    key = key if len(key) >= SHORTEST_KEY and key not in variables.values() else ""
    found = [one for folder in searched for one in _private(folder, tasks, key.encode(), _SEARCH_DEPTH)]

    interpreters = filter(None, (shutil.which(name, path=variables["PATH"]) for name in _INTERPRETERS))
    programs = [*agent.programs(), *map(Path, interpreters)]
    listed = (
        entry for name in filter(_NAMES_PATHS.fullmatch, variables) for entry in variables[name].split(os.pathsep)
    )
    readable |= {path for path in map(Path, (*listed, *_SYSTEM_FILES)) if path.is_absolute() and not _is_broad(path)}
    readable |= {path for program in programs for path in installation_of(program) if not _is_broad(path)}

    kept = {above for path in (project, *needed, *programs) for above in (path.resolve(), *path.resolve().parents)}
    kept |= {above for program in programs for above in program.parents}
    hidden = {path if path.parent in kept else path.parent for path in secrets}
    hidden |= {path for path in found if path.resolve() not in kept}
    hidden |= set(OutFolder(out).parts()) if out.resolve() in kept else {out}
    return View(readable=tuple(sorted(readable)), hidden=tuple(sorted(hidden)))


def _with_neighbours(path: Path) -> list[Path]:
    """A script needs the modules beside it."""
    if path.is_dir():
        return [path]
    if not (_is_broad(path.parent) or len(path.parts) <= 3):
        return [path.parent]
    return [path, *(path.parent.glob(f"[!.]*{path.suffix}") if path.suffix in (".py", ".js", ".mjs") else ())]


def _is_broad(folder: Path) -> bool:
    """Such a folder is no project, and holds logins and other jobs' files."""
    return any(one.resolve().is_relative_to(folder.resolve()) for one in (Path.home(), Path(tempfile.gettempdir())))


def _private(folder: Path, tasks: Collection[str], key: bytes, depth: int) -> Iterator[Path]:
    """Hidden files, since `.git` holds the rubric and `.env` the judge's key; other results and submissions."""
    try:
        entries = list(os.scandir(folder))
    except OSError:
        return
    for entry in entries:
        path, is_folder = folder / entry.name, entry.is_dir(follow_symlinks=False)
        if entry.name in ("node_modules", "site-packages", *_HARMLESS) or _holds(path, "pyvenv.cfg"):
            continue
        is_work = is_folder and entry.name in tasks and _holds(path, FINAL_MESSAGE, "files")
        is_private = entry.name.startswith(".") or entry.name.endswith((".env", "~")) or _holds_key(entry, key)
        if entry.is_symlink() and not path.resolve().is_relative_to(folder.resolve()):
            continue
        if is_private or is_work or (is_folder and os.path.lexists(OutFolder(path).store)):
            yield path
        elif is_folder and depth > 1:
            yield from _private(path, tasks, key, depth - 1)


def _holds_key(entry: os.DirEntry[str], key: bytes) -> bool:
    if not (key and _SETTINGS_FILE.fullmatch(entry.name) and entry.is_file()):
        return False
    with suppress(OSError), Path(entry).open("rb") as file:
        return key in file.read(_LONGEST_SETTINGS)
    return False


def _holds(folder: Path, *names: str) -> bool:
    return any(os.path.lexists(folder / name) for name in names)
