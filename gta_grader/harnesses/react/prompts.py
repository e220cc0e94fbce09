"""What the agent tells its model."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined


@cache
def _templates() -> Environment:
    return Environment(loader=PackageLoader(__package__), undefined=StrictUndefined, trim_blocks=True)


def render(template: str, **values: object) -> str:
    return _templates().get_template(f"{template}.jinja").render(values).strip()


def sources() -> str:
    templates, loader = _templates(), PackageLoader(__package__)
    return "".join(loader.get_source(templates, name)[0] for name in loader.list_templates())
