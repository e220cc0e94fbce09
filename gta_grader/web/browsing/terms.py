"""What an agent sees of a site and does to it, as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

# What becomes of a request that may change the site: it is held back and reported, or sent.
Gating = Literal["hold", "send"]
# The actions of the mouse and the keyboard.
INPUTS = ("click", "fill", "select_option", "hover", "press")


@dataclass(frozen=True, slots=True, kw_only=True)
class Sites:
    """Where a task may go. Patterns are globs over `METHOD URL`, such as `POST */query`."""

    addresses: tuple[str, ...]
    # Requests that change nothing, whatever their method.
    harmless: tuple[str, ...] = ()
    # GET requests that do change something.
    writing: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Element:
    id: int
    role: str
    name: str = ""
    value: str = ""
    # Where a link leads.
    url: str = ""
    # Such as disabled, readonly, multiline, checked and hasPopup; only those that hold.
    properties: Mapping[str, str] = field(default_factory=dict)
    options: tuple[str, ...] = ()


class Tab(NamedTuple):
    title: str
    url: str


class Mark(NamedTuple):
    """Hashes by which an element is known again on a fresh page. They hold only within one process."""

    # Its role and name, and those of its ancestors.
    place: int
    # The text that tells it from its likes, such as that of its row.
    beside: int
    # Its subtree, and the fields of its form.
    state: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Snapshot:
    """What a restore needs to know of a page, beyond its text."""

    # Of all elements in the order of their ids, in the window or not.
    marks: tuple[Mark, ...] = ()
    # A hash of the fields that differ from their defaults, shown or not.
    edits: int = 0
    scroll: int = 0
    # Tells one load of a URL from another.
    loaded_at: float = 0
    # For each tab, the URLs that going back leads through, oldest first.
    earlier: tuple[tuple[str, ...], ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Sight:
    """One observation. `text` is the active tab's accessibility tree, and `elements` are those with an id in it."""

    tabs: tuple[Tab, ...]
    active: int = 0
    text: str = ""
    elements: Mapping[int, Element] = field(default_factory=dict)
    # `text` then holds only what is in the window.
    is_too_long: bool = False
    # The directions in which there is room to scroll.
    room: tuple[str, ...] = ()
    can_go_back: bool = False
    is_error_page: bool = False
    snapshot: Snapshot = field(default=Snapshot(), repr=False, compare=False)

    @property
    def url(self) -> str:
        return self.tabs[self.active].url


@dataclass(frozen=True, slots=True)
class Action:
    """`target` is an element's id or a tab's index. `text` is typed, or is the option, key, URL, way or answer."""

    name: str
    target: int | None = None
    text: str = ""
    press_enter: bool = False


class Request(NamedTuple):
    method: str
    url: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Effect:
    """`held` and `sent` are the requests that may change the site and that the action itself caused."""

    error: str = ""
    held: tuple[Request, ...] = ()
    sent: tuple[Request, ...] = ()


@dataclass(frozen=True, slots=True)
class Step:
    """An action, and what was seen when it was chosen."""

    sight: Sight
    action: Action


@dataclass(frozen=True, slots=True, kw_only=True)
class Restoration:
    """`sight` is the live page, or None if the page could not be brought back and nothing has changed."""

    sight: Sight | None
    # The action that was to follow, with its element's id on the live page.
    action: Action | None = None
    # The position in the path from whose URL it was replayed.
    start: int = 0
    replayed: int = 0
    # Requests that the gate stopped.
    blocked: int = 0
    cause: str = ""


StorageState = Mapping[str, Any]
