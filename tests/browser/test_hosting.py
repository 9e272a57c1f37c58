"""A lab's server behind nginx, set up as docs/hosting.md says."""

import os
import re
import shutil
import socket
import subprocess

import pytest
from playwright.sync_api import expect

from tests.server import ROOT, Server, eventually
from tests.studies import Study

NGINX = shutil.which("nginx", path=os.environ["PATH"] + ":/usr/sbin")
pytestmark = pytest.mark.skipif(not NGINX, reason="nginx is not installed")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def proxied(tmp_path):
    outer, inner = free_port(), free_port()
    location = re.search(r"```nginx(.*?)```", (ROOT / "docs/hosting.md").read_text(), re.S)[1]
    kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
    (tmp_path / "nginx.conf").write_text(
        f"""daemon off; master_process off; pid nginx.pid; events {{}}
        http {{
            access_log access.log;
            {"".join(f"{kind}_temp_path {kind};" for kind in kinds)}
            server {{ listen 127.0.0.1:{outer}; {location.replace("8050", str(inner))} }}
        }}"""
    )
    url = f"http://127.0.0.1:{outer}/reproscope"
    command = [NGINX, "-p", tmp_path, "-c", "nginx.conf", "-e", "nginx.log"]
    with subprocess.Popen(command) as nginx:
        try:
            with Server(tmp_path / "data", "--public-url", url, port=inner) as server:
                eventually(lambda: answers(outer))
                yield server
        finally:
            nginx.terminate()


def test_a_member_signs_in_and_shares_and_a_guest_only_looks(proxied, visit, tmp_path):
    member, requests = visit(proxied.url), []
    member.page.on("request", lambda request: requests.append(request))
    page = member.open("")
    page.get_by_label("Access key").fill("a guess")
    member.click("Sign in")
    expect(page.get_by_text("not this server's key")).to_be_visible()
    page.get_by_label("Access key").fill(proxied.key)
    page.keyboard.press("Enter")

    page.get_by_role("link", name="Library").click()
    rows = "".join(f"g{n}{f',{n}.125' * 20}\n" for n in range(45_000))
    (tmp_path / "large.csv").write_text("gene" + "".join(f",s{n}" for n in range(20)) + "\n" + rows)
    assert (tmp_path / "large.csv").stat().st_size > 2**23  # more than one piece
    (tmp_path / "export.zip").write_bytes(Study("tables").archive())

    def drop(name):
        with page.expect_file_chooser() as chooser:
            page.locator(".drop").click()
        chooser.value.set_files(tmp_path / name)

    drop("large.csv")
    expect(page.locator(".listing")).to_contain_text("45,000 features")
    page.get_by_role("link", name="Results", exact=True).click()
    expect(page.locator("h1")).to_have_text("Results")
    drop("export.zip")
    member.finished()
    member.click("Share")
    expect(page.get_by_role("dialog")).to_contain_text("cannot fetch the input files")
    member.click("Copy link")
    link = page.evaluate("navigator.clipboard.readText()")
    assert link.startswith(f"{proxied.url}/r/")
    assert all(request.url.startswith(proxied.url) for request in requests)
    assert not any(request.headers.get("referer") for request in requests)

    guest = visit(proxied.url)
    guest.open(link)
    guest.finished()
    assert guest.page.locator(".summary").inner_text() == page.locator(".summary").inner_text()
    assert guest.download(guest.card("Estimates").get_by_text("CSV")).read_text().count("\n") == 2
    expect(guest.page.get_by_role("button", name="Rename or delete")).to_have_count(0)
    assert guest.context.request.get(f"{link}/analysis.zip").status == 403
    assert member.context.request.get(f"{link}/analysis.zip").status == 200
    assert guest.context.request.get(f"{proxied.url}/health").json() == {"status": "ok"}
    expect(guest.open("/library").get_by_label("Access key")).to_be_visible()
    for log in proxied.log, tmp_path / "access.log":
        assert link.rpartition("/")[2] not in log.read_text()
