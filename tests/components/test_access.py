"""Routes and callbacks are listed by the application itself, so that a new one is tested too."""

import logging
import os
import re
import stat
import subprocess
import time

import pytest

from reproscope.components.catalogue import EXAMPLES, PAGES
from reproscope.components.web.access import Access
from reproscope.components.web.sign_ins import LIFETIME_SECONDS
from reproscope.data.errors import InputError
from reproscope.data.store import Store
from tests.caller import Caller
from tests.inline import Site
from tests.server import Server
from tests.studies import Study

SECRET = "an unshared title"
GET = r"GET / HTTP/1.0\r\nHost: localhost\r\n\r\n"
OPEN_ROUTES = {
    "/",
    "/<path:path>",
    "/health",
    "/_dash-layout",
    "/_dash-dependencies",
    "/_dash-component-suites/<string:package_name>/<path:fingerprinted_path>",
    "/assets/<path:filename>",
    "/r/<token>.json",
    "/r/<token>/analysis.json",
    "/r/<token>/items.json",
    "/r/<token>/report.html",
    "/r/<token>/tables.zip",
    "/r/<token>/tables/<section>/<name>.csv",
}
OPEN_CALLBACKS = {
    "address",
    "sign-in",
    "sign-out",
    "poll",
    "stage",
    '{"part":"view","section":["MATCH"]}',
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("site"), host="0.0.0.0")  # it opens no socket
    site.token, site.other = (site.member.start(Study("tables", n).archive()) for n in (0, 1))
    for token in site.token, site.other:
        site.member.finished(token)
    site.workspace.store.links.update(site.other, title=SECRET)
    site.upload = site.member.send("upload", b"id,x,y\na,1,2\nb,3,4\n", SECRET).json["id"]
    return site


def contents(site):
    store = site.workspace.store
    return store.links.all(), store.uploads.all(), store.disk.used_bytes()


def assert_tells_nothing(site, answer):
    for private in SECRET, site.other, site.access.key, "gene,<em>brain":
        assert private.encode() not in answer.data
    assert "Set-Cookie" not in answer.headers


def test_a_link_opens_its_own_routes_and_no_other(site):
    parts = {"token": site.token, "section": "matrix", "name": "lambda", "slug": "brain"}
    parts |= {"filename": "base.css", "package_name": "dash"}
    parts |= {"fingerprinted_path": "html/dash_html_components.min.js"}
    rules, before = list(site.app.server.url_map.iter_rules()), contents(site)
    assert {rule.rule for rule in rules} > OPEN_ROUTES
    for rule in rules:
        path = re.sub(r"<(?:\w+:)?(\w+)>", lambda found: parts.get(found[1], "x"), rule.rule)
        for method in rule.methods - {"OPTIONS"}:
            answer = site.stranger.request(method, path)
            assert answer.status_code == (200 if rule.rule in OPEN_ROUTES else 403), rule
            assert_tells_nothing(site, answer)
            assert answer.headers["Referrer-Policy"] == "no-referrer"
            assert "default-src 'self'" in answer.headers["Content-Security-Policy"]
            assert "unsafe-eval" not in answer.headers["Content-Security-Policy"]
    assert contents(site) == before


def test_a_link_opens_the_callbacks_that_show_it_and_no_other(site):
    values = {
        "token": site.token,
        "address": {"path": f"/r/{site.token}", "view": {}},
        "view": {},
        "poll": 1,
        "stage": [None],
        "key": "a guess",
        "pressed": {"action": "delete", "query": ""},
        "reading-of": {"id": site.upload, "shown": {}},
    }
    callbacks, before = site.stranger.callbacks, contents(site)
    assert {each["inputs"][0]["id"] for each in callbacks} > OPEN_CALLBACKS
    assert len(callbacks) == sum("callback" in each for each in site.app.callback_map.values())
    for callback in callbacks:
        answer = site.stranger.call(callback, values)
        is_open = callback["inputs"][0]["id"] in OPEN_CALLBACKS
        assert answer.status_code in ((200, 204) if is_open else (403,)), callback
        assert "sendNotifications" not in answer.text
        assert_tells_nothing(site, answer)
    assert contents(site) == before


def test_every_other_page_asks_for_the_key(site):
    paths = ["", "results", "library", f"library/{site.upload}", "r", f"r/{site.token}/x", *PAGES]
    before = contents(site)
    for path in [*paths, *(f"example/{slug}" for slug in EXAMPLES)]:
        answer = site.stranger.page(f"/{path}")
        assert "Enter the access key" in answer.text
        assert_tells_nothing(site, answer)
    assert contents(site) == before
    assert SECRET in site.member.page("/results").text


def test_a_link_holder_is_offered_only_what_works(site):
    for caller, offered in (site.stranger, False), (site.member, True):
        page = caller.page(f"/r/{site.token}").text
        assert "report.html" in page
        for words in "Delete for good", "Revoke this", "Change settings", "analysis.zip":
            assert (words in page) == offered


def test_signing_in(site):
    caller = Caller(site.app.server)
    values = {"key": f" {site.access.key}\n", "address": {"path": "/results", "view": {}}}
    cookie = caller.trigger("sign-in", values).headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=Lax" in cookie and site.access.key not in cookie
    assert SECRET in caller.page("/results").text
    for wrong in "", "None", "é", site.access.key[:-1]:
        assert Caller(site.app.server, wrong).send("upload", b"x").status_code == 403


def signed_in(site, path="/"):
    caller = Caller(site.app.server)
    address = {"path": path, "view": {"pathway": "a b"}}
    answer = caller.trigger("sign-in", {"key": site.access.key, "address": address})
    return caller, answer


@pytest.mark.parametrize(
    ("path", "wanted"),
    [("/sign-in/r/abc", "/r/abc"), ("/sign-in//other.example", "/other.example")],
)
def test_signing_in_returns_to_the_wanted_page_of_this_site(site, path, wanted):
    _, answer = signed_in(site, path)
    assert answer.json["sideUpdate"]["go"]["data"]["href"] == f"{wanted}?pathway=a+b"


@pytest.mark.parametrize("ending", ["sign-out", "expiry"])
def test_a_copied_cookie_ends_with_its_sign_in(site, ending, monkeypatch):
    caller, answer = signed_in(site)
    copy = Caller(site.app.server)
    copy.client.set_cookie(*answer.headers["Set-Cookie"].partition(";")[0].split("="))
    assert SECRET in copy.page("/results").text
    if ending == "sign-out":
        caller.trigger("sign-out", {"sign-out": 1})
    else:
        later = time.time() + LIFETIME_SECONDS + 1
        monkeypatch.setattr(time, "time", lambda: later)
    assert SECRET not in copy.page("/results").text


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another account")
def test_another_account_on_the_machine_is_refused(tmp_path):
    def status(account):
        request = f"exec 3<>/dev/tcp/127.0.0.1/{server.port}; printf '{GET}' >&3; head -1 <&3"
        return subprocess.check_output(["bash", "-c", request], user=account, cwd="/").split()[1]

    with Server(tmp_path / "data") as server:
        assert (status(0), status(65534)) == (b"200", b"403")


def test_a_revoked_link_leads_nowhere(site, caplog):
    caplog.set_level(logging.INFO)
    old = site.member.start(Study("tables").archive())
    new = site.member.press(old, "revoke")["go"]["data"]["href"].rpartition("/")[2]
    for ending in ".json", "/report.html", "/analysis.json", "/tables.zip":
        assert site.stranger.get(f"/r/{old}{ending}").status_code == 404
        assert site.stranger.get(f"/r/{new}{ending}").status_code == 200
    assert "leads to no result" in site.stranger.page(f"/r/{old}").text
    for trigger in "stage", "section":
        assert (
            "revoked"
            in site.stranger.trigger(trigger, {"token": old, "view": {}, "stage": [None]}).text
        )
    site.stranger.get(f"/r/{new}/analysis.zip")
    assert "Refused GET" in caplog.text and "revoked" in caplog.text
    assert old not in caplog.text and new not in caplog.text


@pytest.fixture(scope="module")
def sites(site, tmp_path_factory):
    proxied = Site(tmp_path_factory.mktemp("site"), public_url="HTTPS://lab.example/tools/")
    return {"laptop": Site(tmp_path_factory.mktemp("site")), "lab": site, "proxied": proxied}


@pytest.mark.parametrize(
    ("where", "headers", "status"),
    [
        ("laptop", {"Host": "localhost:8050", "Origin": "http://localhost:8050"}, 200),
        ("laptop", {"Host": "[::1]:8050"}, 200),
        ("laptop", {"Host": "other.example"}, 400),
        ("laptop", {"Host": "localhost.other.example"}, 400),
        ("laptop", {"Host": "192.0.2.1"}, 400),
        ("laptop", {"Host": "[:"}, 400),
        ("laptop", {"Host": "localhost:8050", "Origin": "http://localhost:8051"}, 403),
        ("laptop", {"Origin": "https://other.example"}, 403),
        ("laptop", {"Origin": "null"}, 403),
        ("laptop", {"X-Forwarded-For": "192.0.2.1"}, 403),
        ("lab", {"Host": "192.0.2.1:8050", "Origin": "http://192.0.2.1:8050"}, 200),
        ("lab", {"Host": "other.example"}, 400),
        ("proxied", {"Host": "127.0.0.1:8050", "Origin": "https://lab.example"}, 200),
        ("proxied", {"Host": "lab.example", "X-Forwarded-For": "192.0.2.1"}, 200),
        ("proxied", {"Host": "lab.example", "Origin": "https://lab.example:8443"}, 403),
        ("proxied", {"Host": "lab.example", "Origin": "http://lab.example"}, 403),
    ],
)
def test_host_and_origin(sites, where, headers, status):
    environ = {f"HTTP_{name.upper().replace('-', '_')}": value for name, value in headers.items()}
    assert sites[where].member.get("/health", environ_overrides=environ).status_code == status


@pytest.mark.parametrize(
    ("host", "public_url", "keyed"),
    [
        ("127.0.0.1", None, False),
        ("localhost", None, False),
        ("::1", None, False),
        ("127.0.0.1", "http://localhost/x", True),
        *((host, None, True) for host in ("0.0.0.0", "::", "", "192.0.2.1", "lab.example")),
    ],
)
def test_the_key_is_on_off_loopback_and_lasts(tmp_path, host, public_url, keyed):
    key = Access.of(host, public_url, Store(tmp_path).disk).key
    assert bool(key) == keyed
    assert Access.of(host, public_url, Store(tmp_path).disk).key == key
    assert not keyed or stat.S_IMODE((tmp_path / "key.json").stat().st_mode) == 0o600


@pytest.mark.parametrize(
    "url", ["lab.example", "ftp://a", "http://a/b?c", 'http://a/"', "http://["]
)
def test_a_public_url_that_cannot_work_is_refused(tmp_path, url):
    with pytest.raises(InputError, match="--public-url"):
        Access.of("127.0.0.1", url, Store(tmp_path).disk)


def test_two_links_to_one_result_do_not_give_each_other_away(site):
    twin = site.member.start(Study("tables").archive())
    for token, other in (site.token, twin), (twin, site.token):
        page = site.stranger.page(f"/r/{token}").text
        assert "lambda.csv" in page and other not in page
