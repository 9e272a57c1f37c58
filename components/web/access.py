"""Who may do what. Everything is refused without the key unless it is listed as public."""

import hmac
import ipaddress
import logging
import re
import secrets
import socket
from collections.abc import Container
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from flask import Response, abort, request

from reproscope.components.web.sign_ins import LIFETIME_SECONDS, SignIns
from reproscope.data.errors import InputError
from reproscope.data.store.disk import Disk

log = logging.getLogger(__name__)

_PUBLIC_URL = re.compile(r"https?://([\w.-]+|\[[0-9a-f:]+\])(:\d+)?(/[\w.~-]+)*/*", re.A | re.I)
_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP", "Via")


@dataclass
class Access:
    host: str
    public_url: str | None = None
    key: str | None = None  # None on loopback, where the owner alone is let in
    sign_ins: SignIns | None = None
    owners: Container[tuple[str, int]] = ()  # the addresses that the owner's connections come from
    public_endpoints: set[str] = field(default_factory=set)
    public_callbacks: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, host: str, public_url: str | None, disk: Disk) -> Access:
        if public_url is not None:
            if not _PUBLIC_URL.fullmatch(public_url):
                raise InputError(
                    f"--public-url is “{public_url}”. Give the address that people type, such as "
                    "https://lab.example.org/reproscope"
                )
            public_url = urlsplit(public_url).geturl().rstrip("/")
        if public_url is None and _is_loopback(host):
            return cls(host)
        if not (key := disk.read_own_json("key.json", str)):
            disk.write_json(disk.root / "key.json", key := secrets.token_urlsafe(24))
        return cls(host, public_url, key, SignIns(disk, key))

    @property
    def prefix(self) -> str:
        return urlsplit(self.public_url or "").path

    def has_key(self) -> bool:
        offered = request.headers.get("Authorization", "").removeprefix("Bearer ")
        return self.key is None or self.accepts(offered) or self._cookie_is_valid()

    def accepts(self, offered: object) -> bool:
        return self.key is not None and _same(str(offered).strip(), self.key)

    def sign_in(self, response: Any) -> None:
        if self.sign_ins:
            self._set_cookie(response, self.sign_ins.begin(), LIFETIME_SECONDS)

    def sign_out(self, response: Any) -> None:
        if self.sign_ins:
            self.sign_ins.end(self._cookie())
            self._set_cookie(response, "", 0)

    def _set_cookie(self, response: Any, value: str, seconds: int) -> None:
        response.set_cookie(
            self._cookie_name(),
            value,
            max_age=seconds,
            path=self.prefix + "/",
            httponly=True,
            samesite="Lax",
            secure=(self.public_url or "").startswith("https:"),
        )

    def guard(self) -> None:
        """Runs before every request."""
        if not self._knows_host():
            _refuse(
                400, "Unknown host name. Start ReproScope with --public-url set to this address."
            )
        if self.key is None and any(name in request.headers for name in _PROXY_HEADERS):
            _refuse(403, "Behind a proxy, start ReproScope with --public-url, to give it a key.")
        peer = request.remote_addr, int(request.environ.get("REMOTE_PORT", 0))
        if self.key is None and peer not in self.owners and request.endpoint != "health":
            _refuse(
                403,
                "This ReproScope belongs to another account on this machine. To share it, its "
                "owner can start it with --public-url, which gives it a key.",
            )
        if not self._is_own_origin(request.headers.get("Origin")):
            _refuse(403, "Requests from other sites are refused.")
        if not (self._is_public() or self.has_key()):
            _refuse(403, "This needs the lab's access key.")

    def _is_public(self) -> bool:
        if request.endpoint == "/_dash-update-component":
            body = request.get_json(silent=True)  # Dash picks the callback by this same field
            return isinstance(body, dict) and str(body.get("output")) in self.public_callbacks
        return request.endpoint in self.public_endpoints

    def _knows_host(self) -> bool:
        """A name that is not ours may be another site's, pointed here to read the answers."""
        name = re.sub(r":\d*$", "", request.host.lower()).strip("[]")
        if _is_loopback(name) or self.key is None:
            return _is_loopback(name)
        machine = socket.gethostname().lower()
        known = {
            self.host.lower(),
            machine,
            f"{machine}.local",
            urlsplit(self.public_url or "").hostname,
        }
        return name in known or _address(name) is not None

    def _is_own_origin(self, origin: str | None) -> bool:
        if origin is None:
            return True
        public, direct = _origin(self.public_url or ""), _origin(f"http://{request.host}")
        if public.partition("://")[2] == direct.partition("://")[2]:  # through the proxy
            direct = public
        return _origin(origin) in {public, direct} - {""}

    def _cookie_is_valid(self) -> bool:
        return self.sign_ins is not None and self.sign_ins.holds(self._cookie())

    def _cookie(self) -> str:
        return request.cookies.get(self._cookie_name(), "")

    def _cookie_name(self) -> str:
        assert self.sign_ins
        # Cookies ignore ports, so two servers on one machine need different names.
        return f"reproscope-{self.sign_ins.signed('name')[:8]}"


def protect(response: Response, script_hashes: list[str]) -> Response:
    response.headers.setdefault(
        "Content-Security-Policy",
        f"default-src 'self'; script-src 'self' {' '.join(script_hashes)}; "
        "style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; font-src 'self' data:; "
        "object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    )
    response.headers["Referrer-Policy"] = "no-referrer"
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Cross-Origin-Resource-Policy"] = "same-origin"
    response.headers["X-Robots-Tag"] = "noindex"
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def _same(offered: str, secret: str) -> bool:
    return hmac.compare_digest(offered.encode(errors="replace"), secret.encode())


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def _is_loopback(name: str) -> bool:
    address = _address(name)
    return name == "localhost" or (address is not None and address.is_loopback)


def _origin(url: str) -> str:
    """As browsers spell it: in lower case, with no path and no default port."""
    scheme, _, rest = url.lower().partition("://")
    host = rest.partition("/")[0].removesuffix(":443" if scheme == "https" else ":80")
    return host and f"{scheme}://{host}"


def _refuse(status: int, message: str) -> None:
    # The rule, not the path: a path may hold a link's token.
    log.warning(
        "Refused %s %s from %s: %s", request.method, request.url_rule, request.remote_addr, message
    )
    abort(Response(message, status, mimetype="text/plain"))
