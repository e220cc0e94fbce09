"""Office equations in linear form, such as `x=(a+b)/2`."""

from gta_grader.evidence.readers.office.package import Element, M, W, attribute, local_name

_FORMS = {
    "f": "{num}/{den}",
    "sSup": "{e}^{sup}",
    "sSub": "{e}_{sub}",
    "sSubSup": "{e}_{sub}^{sup}",
    "sPre": "_{sub}^{sup}{e}",
    "limLow": "{e}_{lim}",
    "limUpp": "{e}^{lim}",
    "rad": "{deg}√{e}",
    "func": "{fName} {e}",
}
_PARTS = ("num", "den", "e", "sup", "sub", "lim", "deg", "fName")


def linear(element: Element) -> str:
    name = local_name(element)
    if name == "t":
        return element.text or ""
    if element.tag in (W + "del", W + "moveFrom"):
        return ""
    if name in _FORMS:
        return _FORMS[name].format_map({part: _operand(element, part) for part in _PARTS})
    if name == "nary":
        limits = (mark + limit for mark, part in (("_", "sub"), ("^", "sup")) if (limit := _operand(element, part)))
        return f"{_sign(element, 'chr', '∫')}{''.join(limits)} {_operand(element, 'e')}"
    if name == "d":
        inside = _sign(element, "sepChr", "|").join(map(linear, element.iterchildren(M + "e")))
        return _sign(element, "begChr", "(") + inside + _sign(element, "endChr", ")")
    joint = {"m": "; ", "eqArr": "; ", "mr": ", ", "oMathPara": " "}.get(name, "")
    return joint.join(filter(None, map(linear, element)))


def _operand(element: Element, part: str) -> str:
    text = "".join(map(linear, element.iterchildren(M + part)))
    is_whole = len(text) < 2 or text.replace(".", "").isalnum() or (text[0] == "(" and text.find(")") == len(text) - 1)
    return text if is_whole else f"({text})"


def _sign(element: Element, name: str, default: str) -> str:
    sign = attribute(element, f"{element.tag!s}Pr/{M}{name}", M + "val")
    return default if sign is None else sign
