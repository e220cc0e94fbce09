"""The Jinja files in a package's `templates` folder. Jinja is imported when the first is rendered."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from jinja2 import Environment


class Templates:
    def __init__(
        self,
        package: str,
        filters: Mapping[str, Callable[..., object]] | None = None,
        constants: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> None:
        """`options` are those of Jinja's Environment, such as `finalize`."""
        self._package, self._filters, self._constants = package, filters or {}, constants or {}
        self._options = {"trim_blocks": True, "auto_reload": False, **options}

    def render(self, name: str, /, **values: object) -> str:
        """Of `name`.jinja, without the space around it."""
        return self._environment.get_template(f"{name}.jinja").render(values).strip()

    def macros(self, name: str) -> object:
        """Those of `name`.jinja, as attributes. An `import` in a template costs more than a short rendering."""
        return self._environment.get_template(f"{name}.jinja").module

    @cached_property
    def sources(self) -> dict[str, str]:
        """Each file's text by its name, for the key of what was made from them."""
        from importlib.resources import files

        folder = files(self._package) / "templates"
        return {
            file.name: file.read_text(encoding="utf-8")
            for file in sorted(folder.iterdir(), key=str)
            if file.name.endswith(".jinja")
        }

    @cached_property
    def _environment(self) -> "Environment":
        from jinja2 import DictLoader, Environment, StrictUndefined

        environment = Environment(loader=DictLoader(self.sources), undefined=StrictUndefined, **self._options)
        environment.filters.update(self._filters)
        environment.globals.update(self._constants)
        return environment
