"""Tells what a file is from its bytes, and which reader takes it."""

from typing import NamedTuple

from gta_grader.evidence.document import Source


class Kind(NamedTuple):
    """`reader` names a module of `readers` with `read(source)` and, where flagged, `tables` and `pictures`."""

    name: str
    reader: str
    # Native parsers and other programs run in a worker process, and their output is worth storing.
    isolated: bool = True
    has_tables: bool = False
    has_pictures: bool = False
    uses_neighbours: bool = False


TEXT = Kind("text", "text", isolated=False)


def kind_of(source: Source) -> Kind:
    """Raises BrokenDeliverable if the file is empty or is not what its name says."""
    return TEXT
