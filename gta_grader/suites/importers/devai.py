"""DevAI's instances: a query, and requirements of equal weight that may depend on each other."""

from graphlib import CycleError, TopologicalSorter

from gta_grader.suites.importers.entry import Entry, Shape
from gta_grader.suites.importers.trees import yes_or_no

_THEIR_KEYS: dict[str | int, str] = {"checkpoints": "requirements", "goal": "query", "needs": "prerequisites"}


class _Requirement(Shape):
    requirement_id: str
    criteria: str
    prerequisites: tuple[str, ...] | None = None


class _Instance(Shape):
    name: str
    query: str
    requirements: list[_Requirement]
    preferences: tuple[object, ...] = ()
    tags: tuple[str, ...] = ()
    hint: str = ""


def read(entry: Entry) -> None:
    instance = entry.parse(_Instance)
    omitted: list[str] = []
    needs = _usable_prerequisites(instance.requirements, omitted)
    if instance.preferences:
        omitted.append("the preferences, which DevAI does not score")
    if instance.hint:
        omitted.append("the hint, which DevAI does not score")
    # Workspaces are named for the file, and some files hold that name cut short or with `.json`.
    stem = entry.file.path.stem
    is_misspelt = not entry.route and instance.name in (stem[:-1], entry.file.path.name)
    task = {
        "id": stem if is_misspelt else instance.name,
        "goal": instance.query,
        "tags": instance.tags,
        "scoring": "devai",
        "checkpoints": [
            yes_or_no(one.requirement_id, one.criteria)
            | {"needs": [need for need in dict.fromkeys(one.prerequisites or ()) if need in needs[one.requirement_id]]}
            for one in instance.requirements
        ],
    }
    entry.add(task, _THEIR_KEYS, omitted)


def _usable_prerequisites(requirements: list[_Requirement], omitted: list[str]) -> dict[str, list[str]]:
    needs: dict[str, list[str]] = {one.requirement_id: [] for one in requirements}
    for one in requirements:
        for need in dict.fromkeys(one.prerequisites or ()):
            if need == one.requirement_id:
                omitted.append(f"requirement {need} needs itself")
            elif need not in needs:
                omitted.append(f"requirement {one.requirement_id} needs {need}, which does not exist")
            else:
                needs[one.requirement_id].append(need)
    while True:
        try:
            TopologicalSorter(needs).prepare()
        except CycleError as error:
            need, name = error.args[1][-2:]
            needs[name].remove(need)
            omitted.append(f"requirement {name} needs {need}, which closes a circle")
        else:
            return needs
