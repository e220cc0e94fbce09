"""Chromium's accessibility tree, as a flat list of nodes and as text."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from gta_grader.web.browsing.terms import Element

RawNode = Mapping[str, Any]
TEXT = "StaticText"
# Their insides are the browser's own, or repeat their value.
_TYPED = frozenset({"textbox", "searchbox", "spinbutton", "Date", "DateTime", "InputTime", "ColorWell"})
FIELDS = _TYPED | {"combobox", "listbox", "option", "checkbox", "radio", "switch", "slider"}
_MENU_ITEMS = {"menuitem", "menuitemcheckbox", "menuitemradio"}
_INTERACTIVE = FIELDS | _MENU_ITEMS | {"link", "button", "tab", "treeitem", "DisclosureTriangle", "LabelText"}
_UNSHOWN = frozenset({"InlineTextBox", "LineBreak", "ListMarker"})
_LAYOUT = frozenset({"LayoutTable", "LayoutTableRow", "LayoutTableCell", "MenuListPopup", "rowgroup", "none"})
_NEEDS_A_NAME = frozenset({"generic", "image", "group", "strong", "emphasis"})
_SHOWN = ("checked", "pressed", "selected", "expanded", "disabled", "required", "hasPopup", "modal", "focused")
_KEPT = frozenset({*_SHOWN, "readonly", "multiline", "multiselectable"})
_WORTH_A_NO = frozenset({"checked", "pressed", "expanded"})


@dataclass(slots=True, eq=False)
class Node:
    role: str
    name: str
    parent: "Node | None"
    # Chromium's ids for its DOM node, and for the frame element that holds its document.
    backend: int
    holder: int
    value: str = ""
    url: str = ""
    properties: dict[str, str] = field(default_factory=dict)
    depth: int = 0
    id: int = 0
    # It is followed in the list by its descendants, up to `end`.
    position: int = 0
    end: int = 0


def flatten(documents: Mapping[int, Sequence[RawNode]], listening: Collection[int]) -> list[Node]:
    """In reading order. `documents` are keyed by their frame element, the top one by 0. `listening` hear clicks."""
    by_id = {holder: {raw["nodeId"]: raw for raw in raws} for holder, raws in documents.items()}
    nodes: list[Node] = []
    clickable = []
    stack: list[tuple[RawNode, Node | None, int]] = [(documents[0][0], None, 0)]
    while stack:
        raw, parent, holder = stack.pop()
        role, backend = raw.get("role", {}).get("value", "none"), raw.get("backendDOMNodeId", 0)
        if role in _UNSHOWN:
            continue
        if not raw["ignored"]:
            node, is_focusable = _node(raw, role, parent, holder)
            may_be_clicked = parent is not None and role != "RootWebArea" and (is_focusable or backend in listening)
            if may_be_clicked or _says_something(node):
                node.position, node.depth = len(nodes), parent.depth + 1 if parent else 0
                nodes.append(parent := node)
                if may_be_clicked:
                    clickable.append(node)
            if role == TEXT or node.role in _TYPED or (role == "combobox" and "editable" in _properties(raw)):
                continue
        if backend and documents.get(backend):
            stack.append((documents[backend][0], parent, backend))
        else:
            known = by_id[holder]
            stack.extend((known[key], parent, holder) for key in reversed(raw.get("childIds", ())) if key in known)
    _number(nodes, clickable)
    return nodes


def _properties(raw: RawNode) -> dict[str, Any]:
    return {one["name"]: one["value"].get("value") for one in raw.get("properties", ())}


def _node(raw: RawNode, role: str, parent: Node | None, holder: int) -> tuple[Node, bool]:
    name = str(raw.get("name", {}).get("value", "")).strip()
    node = Node(role, name, parent, raw.get("backendDOMNodeId", 0), holder)
    if role == TEXT:
        return node, False
    found = _properties(raw)
    is_focusable = bool(found.get("focusable"))
    if is_focusable and found.get("editable") == "richtext" and role == "generic":
        node.role = "textbox"
    node.value = str(raw.get("value", {}).get("value", ""))
    if role == "link" and not (url := found.get("url") or "").startswith(("javascript:", "data:")):
        node.url = url
    for key, value in found.items():
        if key in _KEPT and role != "RootWebArea":
            shown = str(value).lower()
            if shown != "false" or key in _WORTH_A_NO:
                node.properties[key] = shown
    return node, is_focusable


def _says_something(node: Node) -> bool:
    if node.role == TEXT:
        above = node.parent.name if node.parent and node.parent.role != "RootWebArea" else ""
        return node.name not in above
    return node.role not in _LAYOUT and (node.role not in _NEEDS_A_NAME or bool(node.name or node.properties))


def _number(nodes: Sequence[Node], clickable: Iterable[Node]) -> None:
    """Ids go to interactive roles, and to the innermost of whatever else takes clicks or the focus."""
    others, containers = set(clickable), set[Node | None]()
    chosen = []
    for node in reversed(nodes):
        node.end = max(node.end, node.position + 1)
        if node.parent:
            node.parent.end = max(node.parent.end, node.end)
        if node.role in _INTERACTIVE or (node in others and node not in containers):
            chosen.append(node)
            containers.add(node.parent)
        elif node in containers:
            containers.add(node.parent)
    for number, node in enumerate(reversed(chosen), start=1):
        node.id = number


def below(nodes: Sequence[Node], node: Node) -> Sequence[Node]:
    return nodes[node.position + 1 : node.end]


def name_of(nodes: Sequence[Node], node: Node) -> str:
    """Its name or, if it has none, its text."""
    return node.name or " ".join(one.name for one in below(nodes, node) if one.role == TEXT)


def options_of(nodes: Sequence[Node], node: Node) -> list[Node]:
    return [one for one in below(nodes, node) if one.role == "option"]


def element(nodes: Sequence[Node], node: Node) -> Element:
    return Element(
        id=node.id,
        role=node.role,
        name=name_of(nodes, node),
        value=node.value,
        url=node.url,
        properties={key: value for key, value in node.properties.items() if value != "false"},
        options=tuple(one.name for one in options_of(nodes, node)),
    )


def render(nodes: Iterable[Node], notices: Sequence[tuple[str, str]] = ()) -> str:
    """All that a page wrote is quoted, with line breaks escaped, so it cannot pass for a line of the tree."""
    lines = []
    for node, name in _with_texts_joined(nodes):
        parts = [f"{node.role} {name!r}" if name else node.role]
        parts += [f"{key}={text!r}" for key, text in (("url", node.url), ("value", node.value)) if text]
        parts += [_property(key, node.properties[key]) for key in _SHOWN if key in node.properties]
        if node.parent is None:
            parts += [f"{key}={text!r}" for key, text in notices]
        lines.append("\t" * node.depth + (f"[{node.id}] " if node.id else "") + ", ".join(parts))
    return "\n".join(lines)


def _property(key: str, value: str) -> str:
    return key if value == "true" else f"{key}={value if value.isalpha() else repr(value)}"


def _with_texts_joined(nodes: Iterable[Node]) -> Iterator[tuple[Node, str]]:
    first, names = None, list[str]()
    for node in nodes:
        if first and node.role == first.role == TEXT and node.parent is first.parent:
            names.append(node.name)
            continue
        if first:
            yield first, " ".join(names)
        first, names = node, [node.name]
    if first:
        yield first, " ".join(names)
