"""WebArena's helpers that ask Magento's REST API, as its administrator."""

import json
from typing import Any
from urllib.parse import quote, urlencode

from gta_grader.model import CannotGrade
from gta_grader.model.webarena.targets import ORDER_URL, REVIEW_AUTHOR, Call
from gta_grader.suites.webarena.sites import Site
from gta_grader.web.capture_http import request

_LATEST = {
    "searchCriteria[sortOrders][0][field]": "created_at",
    "searchCriteria[sortOrders][0][direction]": "DESC",
    "searchCriteria[pageSize]": 1,
}


def ask_shop(shop: Site, admin: Site, call: Call) -> str:
    """Empty if there is no such order or review. It blocks, and raises CannotGrade."""
    login = {"username": admin.username, "password": admin.password}
    try:
        token = _request(shop, "/rest/default/V1/integration/admin/token", body=json.dumps(login))
        if call.name == ORDER_URL:
            orders = _request(shop, f"/rest/V1/orders?{urlencode(_LATEST)}", token)["items"]
            return f"{shop.url}/sales/order/view/order_id/{int(orders[0]['increment_id'])}/" if orders else ""
        reviews = _request(shop, f"/rest/V1/products/{quote(call.arguments[0], safe='')}/reviews", token)
        if reviews and call.name == REVIEW_AUTHOR:
            return str(reviews[-1]["nickname"])
        return str(reviews[-1]["ratings"][0]["percent"]) if reviews and reviews[-1]["ratings"] else ""
    except (LookupError, TypeError, ValueError):
        raise CannotGrade(f"the shop's reply to {call.name} is not Magento's") from None


def _request(shop: Site, path: str, token: object = None, body: str | None = None) -> Any:
    headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})
    status, reply = request(shop, path, body, headers)
    if status != 200:
        raise CannotGrade(f"the shop's API at {path.partition('?')[0]} answered with the status {status}")
    return json.loads(reply)
