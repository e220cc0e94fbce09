"""The user's sites: their addresses, logins and reset commands, from variables and from the sites file."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field

from gta_grader.checks.fields import one_or_more
from gta_grader.model import InputError, Task
from gta_grader.model.task import Text
from gta_grader.model.webarena.addresses import host_of, sites_in, variable_for
from gta_grader.model.webarena.targets import SHOP, SHOP_ADMIN
from gta_grader.model.webarena.tasks import (
    OR,
    PROGRAM_HTML,
    SCORING,
    STRING_MATCH,
    URL_MATCH,
    checks_of,
    start_urls,
    targets_of,
)
from gta_grader.runtime.secrets import remember_keys
from gta_grader.suites.data_file import DataFile
from gta_grader.suites.validation import Invalid, validated

SITES_FILE = "GTA_GRADER_SITES"
# Seconds. GitLab takes minutes to start.
_RESET_WAIT = 600
# WebArena's own: the user, and the path of the login form.
_KNOWN = {
    SHOP: ("emma.lopez@gmail.com", "/customer/account/login/"),
    SHOP_ADMIN: ("admin", "/"),
    "reddit": ("MarvelsGrantMan136", "/login"),
    "gitlab": ("byteblaze", "/users/sign_in"),
    "map": (None, None),
    "wikipedia": (None, None),
}


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    url: Text | None = None
    also: Annotated[list[Text], one_or_more] = Field(default_factory=list)
    storage_state: Path | None = None
    username: Text | None = None
    password_variable: Text | None = None
    login_path: Text | None = None
    logged_out: Text | None = None
    harmless: Annotated[list[Text], one_or_more] = Field(default_factory=list)
    writing: Annotated[list[Text], one_or_more] = Field(default_factory=list)
    reset: Text | None = None
    reset_wait: Annotated[float, Field(ge=0, allow_inf_nan=False)] = _RESET_WAIT
    pass_env: Annotated[list[Text], one_or_more] = Field(default_factory=list)


@dataclass(frozen=True, slots=True, kw_only=True)
class Site:
    """docs/webarena.md explains each field."""

    name: str
    # With no final slash.
    url: str
    also: tuple[str, ...] = ()
    # The content of a Playwright storage state.
    state: dict[str, Any] | None = field(default=None, repr=False)
    username: str | None = None
    password: str | None = field(default=None, repr=False)
    login_path: str = "/login"
    logged_out: str | None = None
    harmless: tuple[str, ...] = ()
    writing: tuple[str, ...] = ()
    reset: str | None = None
    reset_wait: float = _RESET_WAIT
    pass_env: tuple[str, ...] = ()
    # Where the reset command runs.
    folder: Path = Path()

    @property
    def has_login(self) -> bool:
        return bool(self.password or self.state)


class SiteBook:
    """Raises InputError, as does `sites_for`, for a setting that is wrong or lacking."""

    def __init__(self) -> None:
        named = os.environ.get(SITES_FILE)
        self._path = Path(named).expanduser().absolute() if named else None
        self._folder = self._path.parent if self._path else Path.cwd()
        self._entries = dict(_entries_in(DataFile(self._path))) if self._path else {}
        self._sites: dict[tuple[str, Path], Site] = {}

    def sites_for(self, task: Task) -> list[Site]:
        """The sites that the agent may visit, the one that it starts on first."""
        references = [check for _, check in checks_of(task, URL_MATCH)]
        urls = [*start_urls(task), *(url for check in references for url in check["reference_url"].split(OR))]
        urls += [target.url for target in targets_of(task)]
        names = [name for url in urls for name in sites_in(url)]
        names += [tag for tag in task.tags if tag in self._entries or (task.scoring == SCORING and tag in _KNOWN)]
        names += [name for name in sites_in(task.goal) if name in self._entries or name in _KNOWN or _is_set(name)]
        sites = [self._site(name, task.folder) for name in dict.fromkeys(names)]
        for url in filter(host_of, urls):
            if not any(host_of(url) in map(host_of, (one.url, *one.also)) for one in sites):
                sites.append(self._site_at(url, task.folder))
        if not sites:
            raise InputError(f"{task.id}: names no site; give it a `start_url`")
        if task.require_login and (name := _lacking_login(sites)):
            raise InputError(
                f"{name}: its tasks start logged in; set {name.upper()}_PASSWORD, put a state file at "
                f".auth/{name}_state.json, or give its `storage_state` in the file that {SITES_FILE} names"
            )
        return sites

    def consulted_for(self, task: Task) -> list[Site]:
        """The further sites that its checks name, or whose records they ask for."""
        names = sites_in(json.dumps([check for _, check in checks_of(task, STRING_MATCH, PROGRAM_HTML)]))
        if any(target.asks_the_shop for target in targets_of(task)):
            names += [SHOP, SHOP_ADMIN]
            if not self._site(SHOP_ADMIN, task.folder).password:
                raise InputError(f"{SHOP_ADMIN}: some checks ask the shop's API; set SHOPPING_ADMIN_PASSWORD")
        return [self._site(name, task.folder) for name in dict.fromkeys(names)]

    def _site(self, name: str, rubrics: Path) -> Site:
        if (name, rubrics) not in self._sites:
            self._sites[name, rubrics] = self._built(name, rubrics)
        return self._sites[name, rubrics]

    def _site_at(self, url: str, rubrics: Path) -> Site:
        """An address that a rubric spells out has the settings of the entry for its host, if there is one."""
        for name in self._entries:
            if host_of(self._url_of(name) or "") == host_of(url):
                return self._site(name, rubrics)
        parts = urlsplit(url)
        return Site(name=parts.netloc, url=f"{parts.scheme}://{parts.netloc}")

    def _url_of(self, name: str) -> str | None:
        return variable_for(name, os.environ) or self._entries.get(name, _Entry()).url

    def _built(self, name: str, rubrics: Path) -> Site:
        entry, variable = self._entries.get(name, _Entry()), name.upper()
        if not (url := (self._url_of(name) or "").strip().rstrip("/")):
            raise InputError(
                f"{name}: has no address; set {variable}, or its `url` in the file that {SITES_FILE} names"
            )
        if any(not host_of(one) or urlsplit(one).username for one in (url, *entry.also)):
            raise InputError(f"{name}: its address must start with http:// or https://, and hold no login")
        for wanted in filter(None, (entry.password_variable, *entry.pass_env)):
            if not os.environ.get(wanted):
                raise InputError(f"{self._path}: {name}: a variable in `password_variable` or `pass_env` is not set")
        user, path = _KNOWN.get(name, (None, None))
        user = variable_for(name, os.environ, "_USERNAME") or entry.username or user
        password = os.environ.get(entry.password_variable or "") or variable_for(name, os.environ, "_PASSWORD")
        if password and not user:
            raise InputError(f"{name}: has a password but no user; set {variable}_USERNAME")
        remember_keys(password or "")
        usual = (home / f".auth/{name}_state.json" for home in (Path(), rubrics, rubrics.resolve().parent))
        state = self._folder / entry.storage_state.expanduser() if entry.storage_state else None
        state = state or (None if password else next(filter(Path.is_file, usual), None))
        return Site(
            name=name,
            url=url,
            also=tuple(entry.also),
            state=_read_state(state) if state else None,
            username=user,
            password=password,
            login_path=entry.login_path or path or "/login",
            logged_out=entry.logged_out,
            harmless=tuple(entry.harmless),
            writing=tuple(entry.writing),
            reset=entry.reset,
            reset_wait=entry.reset_wait,
            pass_env=tuple(entry.pass_env),
            folder=self._folder,
        )


def _lacking_login(sites: list[Site]) -> str | None:
    """Each of WebArena's sites that has accounts needs one. Of the user's own, one will do."""
    lacking = [one.name for one in sites if one.name in _KNOWN and _KNOWN[one.name][0] and not one.has_login]
    if not any(one.has_login for one in sites):
        lacking += [one.name for one in sites if one.name not in _KNOWN]
    return next(iter(lacking), None)


def _is_set(name: str) -> bool:
    return bool(host_of(variable_for(name, os.environ) or ""))


def _entries_in(file: DataFile) -> Iterator[tuple[str, _Entry]]:
    if not (isinstance(file.data, dict) and all(isinstance(one, dict) for one in file.data.values())):
        raise InputError(f"{file.path}: must hold the settings of each site under its name, as in `gitlab: {{url: …}}`")
    for name, data in file.data.items():
        if not re.fullmatch(r"[A-Za-z]\w*", str(name), re.ASCII):
            raise InputError(f"{file.where((name,))}: a site's name is that of its placeholder: gitlab for __GITLAB__")
        if "password" in data:
            problem = f"an agent could read a password here; put it in the variable {name.upper()}_PASSWORD"
            raise InputError(f"{file.where((name, 'password'))}: {problem}")
        try:
            yield name.lower(), validated(_Entry.model_validate, data, _Entry.model_fields, lambda _: None)[0]
        except Invalid as invalid:
            raise InputError(*(f"{file.where((name, *one.route))}: {one.message}" for one in invalid.faults)) from None


def _read_state(path: Path) -> dict[str, Any]:
    state = DataFile(path).data
    if not (isinstance(state, dict) and all(isinstance(state.get(key, []), list) for key in ("cookies", "origins"))):
        state = {}
    if not (state.get("cookies") or state.get("origins")):
        raise InputError(f"{path}: holds no login; it must be a Playwright storage state, with `cookies`")
    return state
