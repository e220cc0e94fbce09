import json

import pytest

from gta_grader.web.browsing.addresses import is_within, may_write
from gta_grader.web.browsing.terms import Request, Sites

SITES = Sites(
    addresses=("http://shop.test:7780/admin", "http://Wiki.test", "https://bücher.test/"),
    harmless=("POST */query",),
    writing=("GET */logout*",),
)


@pytest.mark.parametrize(
    ("url", "within"),
    [
        ("http://shop.test:7780/static/a.css", True),
        ("HTTP://WIKI.TEST:80/a?b#c", True),
        ("https://wiki.test/", True),
        ("https://xn--bcher-kva.test/", True),
        ("http://bücher.test/", False),
        ("http://shop.test:7781/", False),
        ("http://shop.test/", False),
        ("http://wiki.test.other.test/", False),
        ("http://wiki.test@other.test/", False),
        ("http://other.test\\@wiki.test/", False),
        ("http://wiki.test:port/", False),
        ("http://[wiki.test/", False),
        ("file://wiki.test/notes.txt", False),
        ("javascript://wiki.test/%0Aalert(1)", False),
        ("view-source:http://wiki.test/", False),
        ("chrome://version", False),
        ("", False),
    ],
)
def test_a_url_is_within_the_sites_by_host_and_port(url, within):
    assert is_within(SITES, url) is within


@pytest.mark.parametrize(
    ("method", "path", "posted", "writes"),
    [
        ("GET", "/ticket", None, False),
        ("GET", "/logout?next=1", None, True),
        ("POST", "/query", None, False),
        ("DELETE", "/query", None, True),
        ("POST", "/api", [{"query": "query issues($n: Int) { id }"}], False),
        ("POST", "/api", [{"query": "query a { id }"}, {"query": "mutation b { close }"}], True),
        ("POST", "/api", {"query": "query a { id } mutation b { close }"}, True),
        ("POST", "/api", {"name": "saved search", "query": "query planning"}, True),
        ("POST", "/api", [], True),
    ],
)
def test_what_may_write(method, path, posted, writes):
    assert may_write(SITES, Request(method, f"http://wiki.test{path}"), json.dumps(posted)) is writes
