"""What `program_html` reads: a page, and a part of it. A `func:` call is parsed and never run as code."""

import ast
from collections.abc import Mapping
from typing import Any, NamedTuple

LAST = "last"
LAST_URL = "__last_url__"
# The folder, among the deliverables, of the texts that a check saves for a judge.
CAPTURED = "captured"
# The sites whose records the `shopping_` helpers read.
SHOP, SHOP_ADMIN = "shopping", "shopping_admin"
POST_URL, ORDER_URL = "reddit_get_post_url", "shopping_get_latest_order_url"
REVIEW_AUTHOR, REVIEW_RATING = "shopping_get_sku_latest_review_author", "shopping_get_sku_latest_review_rating"
MEMBER_ROLE = "gitlab_get_project_memeber_role"
# How many texts each takes, besides `__page__`.
URL_HELPERS = {POST_URL: 1, ORDER_URL: 0}
LOCATOR_HELPERS = {REVIEW_AUTHOR: 1, REVIEW_RATING: 1, MEMBER_ROLE: 1}

_CALL = "func:"


class Call(NamedTuple):
    name: str
    arguments: tuple[str, ...]


class Target(NamedTuple):
    """As the rubric writes it, placeholders included."""

    url: str
    locator: str = ""
    prep_actions: tuple[str, ...] = ()

    @classmethod
    def of(cls, check: Mapping[str, Any]) -> "Target":
        return cls(check.get("url", LAST), check.get("locator", "").strip(), tuple(check.get("prep_actions", ())))

    @property
    def url_call(self) -> Call | None:
        return _call(self.url, URL_HELPERS)

    @property
    def locator_call(self) -> Call | None:
        return _call(self.locator, LOCATOR_HELPERS)

    @property
    def asks_the_shop(self) -> bool:
        calls = filter(None, (self.url_call, self.locator_call))
        return any(call.name in (ORDER_URL, REVIEW_AUTHOR, REVIEW_RATING) for call in calls)


def _call(text: str, helpers: Mapping[str, int]) -> Call | None:
    """None if it is no call. Raises ValueError for one that is not to these helpers, with texts for arguments."""
    if not text.startswith(_CALL):
        return None
    try:
        node = ast.parse(text.removeprefix(_CALL).strip(), mode="eval").body
    except SyntaxError:
        node = None
    match node:
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]) if name in helpers:
            given = [one for one in arguments if not (isinstance(one, ast.Name) and one.id == "__page__")]
            texts = [one.value for one in given if isinstance(one, ast.Constant) and isinstance(one.value, str)]
            if len(given) == len(texts) == helpers[name]:
                return Call(name, tuple(texts))
    raise ValueError(f"{text!r} must call one of {', '.join(helpers)}, with its arguments in quotes")
