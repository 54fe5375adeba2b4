"""Who may ask for what: the Host header, other sites' pages, and tokens."""

import hmac
import ipaddress
import socket
from collections.abc import Mapping
from enum import Enum, auto
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

from flask import Response

from dss.errors import OptionError, Problem
from dss.service.replies import NOTICES_HEADER, STATUSES_HEADER, VERSION_HEADER, Refusal
from dss.service.settings import Settings

Environ = Mapping[str, Any]

_EXPOSED_HEADERS = f"ETag, {VERSION_HEADER}, {NOTICES_HEADER}, {STATUSES_HEADER}"
_PROXY_HEADERS = frozenset({"HTTP_FORWARDED", "HTTP_X_FORWARDED_FOR", "HTTP_X_FORWARDED_HOST", "HTTP_X_REAL_IP"})


class Access(Enum):
    """Each level but ADMIN is open on loopback."""

    PUBLIC = auto()
    DECIDE = auto()
    READ = auto()
    ADMIN = auto()


@lru_cache(1024)
def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


class Gate:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._hosts = {_host_name(host) for host in (*settings.allow_hosts, socket.gethostname())}
        self._origins = {_checked_origin(origin) for origin in settings.allow_origins}
        self._judge_host = lru_cache(256)(self._judge)

    def admit(self, environ: Environ, needed: Access) -> None:
        host = environ.get("HTTP_HOST", "")
        if not self._judge_host(host)[0]:
            raise Refusal(400, "wrong-host", "this service does not answer to that Host", "Name it with --allow-host.")
        # A browser sends this with every POST, PUT and DELETE, even those whose answer the page may not read.
        origin = environ.get("HTTP_ORIGIN")
        if origin is not None and origin not in self._origins and not _is_own(origin, environ):
            detail = "pages on other origins may not use this service"
            raise Refusal(403, "wrong-origin", detail, "Name the origin with --allow-origin.")
        if self.allows(environ, needed):
            return
        if _holds(environ, self._settings.decide_token):
            raise Refusal(403, "forbidden", "the decide token does not allow this", "Use the admin token.")
        token = "a token" if needed is Access.DECIDE else "the admin token"
        names = "DSS_DECIDE_TOKEN or DSS_ADMIN_TOKEN" if needed is Access.DECIDE else "DSS_ADMIN_TOKEN"
        hint = f"Send `Authorization: Bearer TOKEN`, with the server's {names}, or the token that it printed."
        raise Refusal(401, "unauthorized", f"this needs {token}", hint)

    def allows(self, environ: Environ, needed: Access) -> bool:
        if needed is Access.PUBLIC or (needed is not Access.ADMIN and self._is_local(environ)):
            return True
        settings = self._settings
        return (needed is Access.DECIDE and _holds(environ, settings.decide_token)) or _holds(
            environ, settings.admin_token
        )

    def knows(self, environ: Environ) -> bool:
        return _holds(environ, self._settings.admin_token) or _holds(environ, self._settings.decide_token)

    def share(self, environ: Environ, reply: Response) -> None:
        """Let a page on an allowed origin read the reply."""
        reply.headers["Vary"] = "Origin"
        if environ.get("HTTP_ORIGIN") in self._origins:
            reply.headers["Access-Control-Allow-Origin"] = environ["HTTP_ORIGIN"]
            reply.headers["Access-Control-Expose-Headers"] = _EXPOSED_HEADERS
            if environ["REQUEST_METHOD"] == "OPTIONS":
                reply.headers["Access-Control-Allow-Methods"] = reply.headers.get("Allow", "")
                reply.headers["Access-Control-Allow-Headers"] = "Authorization, Content-Type, If-Match, If-None-Match"

    def _is_local(self, environ: Environ) -> bool:
        """A proxy on this machine connects from loopback too, on behalf of anyone."""
        return (
            not self._settings.require_token
            and is_loopback(environ.get("REMOTE_ADDR") or "")
            and self._judge_host(environ.get("HTTP_HOST", ""))[1]
            and environ.keys().isdisjoint(_PROXY_HEADERS)
        )

    def _judge(self, header: str) -> tuple[bool, bool]:
        """Whether the host is allowed, and whether it is local. Only a name, never an address, can be rebound."""
        name = _host_name(header)
        if not header or is_loopback(name):
            return True, True
        try:
            ipaddress.ip_address(name)
        except ValueError:
            return bool(name) and name in self._hosts, False
        return True, False


def _host_name(authority: str) -> str:
    try:
        return (urlsplit(f"//{authority}").hostname or "").removesuffix(".")
    except ValueError:
        return ""


def _is_own(origin: str, environ: Environ) -> bool:
    same_host = origin.partition("://")[2].lower() == environ.get("HTTP_HOST", "?").lower()
    return same_host or environ.get("HTTP_SEC_FETCH_SITE") == "same-origin"


def _checked_origin(text: str) -> str:
    origin = text.lower().removesuffix("/")
    scheme, _, authority = origin.partition("://")
    if scheme not in ("http", "https") or not _host_name(authority) or {"/", "*"} & set(authority):
        raise OptionError(Problem("option", f"{text!r} is not an origin", "Write it as https://app.example.com."))
    return origin


def _holds(environ: Environ, token: str | None) -> bool:
    scheme, _, given = environ.get("HTTP_AUTHORIZATION", "").partition(" ")
    return bool(token and scheme.lower() == "bearer" and given.isascii() and hmac.compare_digest(given.strip(), token))
