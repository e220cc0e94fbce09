"""`__GITLAB__` stands for the address of the site `gitlab`, and `__GITLAB_IP__` for its bare host."""

import re
from collections.abc import Mapping
from urllib.parse import urlsplit

from gta_grader.model.errors import CannotGrade

_PLACEHOLDER = re.compile(r"__([A-Z][A-Z\d]*(?:_[A-Z\d]+)*?)(_IP)?__")
_PORTS = {"http": 80, "https": 443}


def sites_in(text: str) -> list[str]:
    return [name.lower() for name, _ in _PLACEHOLDER.findall(text)]


def variable_for(site: str, variables: Mapping[str, str], suffix: str = "") -> str | None:
    """`GITLAB` as WebArena names it, or `WA_GITLAB` as BrowserGym does."""
    name = site.upper() + suffix
    return variables.get(f"WA_{name}") or variables.get(name) or None


def filled(text: str, addresses: Mapping[str, str]) -> str:
    def address(found: re.Match[str]) -> str:
        if not (url := addresses.get(found[1].lower())):
            raise CannotGrade(f"state.json has no address for {found[0]}, and the variable {found[1]} is not set")
        return (urlsplit(url).hostname or "") if found[2] else url

    return _PLACEHOLDER.sub(address, text)


def filled_where_known(prose: str, addresses: Mapping[str, str]) -> str:
    """In prose, `__NOTE__` may be emphasis."""
    return _PLACEHOLDER.sub(lambda one: filled(one[0], addresses) if one[1].lower() in addresses else one[0], prose)


def host_of(url: str) -> str | None:
    """With its port, unless that is the usual one. None for what is no web address."""
    try:
        parts = urlsplit(url)
        if parts.scheme not in _PORTS or not parts.hostname:
            return None
        return parts.hostname if parts.port in (None, _PORTS[parts.scheme]) else f"{parts.hostname}:{parts.port}"
    except ValueError:
        return None


def is_address(text: str) -> bool:
    return bool(host_of(_PLACEHOLDER.sub("host", text.strip())) or _PLACEHOLDER.match(text.strip()))
