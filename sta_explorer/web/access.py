"""Who may reach the server, and who is asking."""

import hashlib
import re
import secrets
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import ClassVar
from urllib.parse import quote, urlencode, urlsplit

from flask import Flask, Response, g, jsonify, make_response, redirect, render_template, request
from werkzeug.exceptions import Forbidden, Unauthorized
from werkzeug.wrappers import Request
from werkzeug.wrappers import Response as AnyResponse

from sta_explorer.components.shared.context import COOKIELESS_PERSON, Invitation
from sta_explorer.service.errors import unless_disk_full
from sta_explorer.service.state.folders import is_loopback
from sta_explorer.service.state.work import PERSON_PATTERN
from sta_explorer.tables.drafts import replacing
from sta_explorer.web.peers import Address, is_own_user

PERSON_COOKIE = "sta_person"
NOTEBOOK_PERSON = "notebook"
COOKIE_SECONDS = 400 * 24 * 3600  # The longest that browsers allow.
PROXY_HEADER = re.compile(r"x-forwarded-.*|forwarded|via|x-real-ip", re.IGNORECASE)

# Dash and Plotly need inline code; the policy's job is that nothing leaves this server.
CONTENT_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:"
NEEDS_TOKEN = "This server needs its token, which it prints when it starts."
OTHER_SITE = (
    "Requests from other web sites are refused. "
    "If this is the server's own page behind a proxy, start it with --public-url."
)


def stored_token(state_dir: Path) -> str:
    """On a full disk, a new one lasts only until the server stops."""
    path = state_dir / "token"
    if path.exists() and (token := path.read_text().strip()):
        return token
    token = secrets.token_urlsafe(24)
    with unless_disk_full(), replacing(path) as file:
        Path(file.name).chmod(0o600)
        file.write(token.encode())
    return token


@dataclass(frozen=True)
class Access:
    invitation: Invitation
    private_address: Address | None = None
    """Where it listens, if the server's own user may do without the token."""

    content_policy: ClassVar[str] = f"{CONTENT_POLICY}; frame-ancestors 'self'"
    only_person: ClassVar[str | None] = None

    @property
    def cookie(self) -> str:
        # Cookies ignore ports, so two servers on one machine need two names.
        return f"sta_token_{hashlib.sha256(self.invitation.token.encode()).hexdigest()[:8]}"

    def check(self, asked: Request) -> None:
        """Without the body, so that a refused upload need not be received."""
        if self._is_from_another_site(asked):
            raise Forbidden(OTHER_SITE)
        bearer = asked.authorization.token if asked.authorization else None
        offered = (asked.args.get("token"), asked.cookies.get(self.cookie), bearer)
        if not any(map(self.is_token, offered)) and self.needs_token(asked):
            raise Unauthorized(NEEDS_TOKEN)

    def needs_token(self, asked: Request) -> bool:
        if self.private_address is None or _is_forwarded(asked):
            return True
        client = asked.remote_addr or "", int(asked.environ.get("REMOTE_PORT", 0))
        return not is_own_user(client, self.private_address)

    def is_token(self, offered: str | None) -> bool:
        return secrets.compare_digest((offered or "").encode(), self.invitation.token.encode())

    def is_https(self, asked: Request) -> bool:
        """The server itself speaks plain HTTP, so this is the word of a proxy or the operator."""
        public = urlsplit(self.invitation.public_url or "")
        return (
            asked.headers.get("X-Forwarded-Proto", "").startswith("https")
            or "proto=https" in asked.headers.get("Forwarded", "").replace('"', "")
            or (public.scheme == "https" and public.netloc in _hosts(asked))
        )

    def _is_from_another_site(self, asked: Request) -> bool:
        # Browsers say so themselves, but only over HTTPS or to localhost.
        if site := asked.headers.get("Sec-Fetch-Site"):
            is_link = asked.method == "GET" and asked.headers.get("Sec-Fetch-Dest") == "document"
            return site not in ("same-origin", "none") and not is_link
        public = self.invitation.public_url
        own = [*_hosts(asked), urlsplit(public).netloc if public else None]
        return asked.origin is not None and asked.origin.rpartition("/")[2] not in own


class NotebookAccess(Access):
    """For a page that a notebook on any origin frames, where cookies may be blocked.

    The token leads every path, and no cookie stands in for it. So a site that does not know the
    token can neither frame the page nor send it a request.
    """

    content_policy = CONTENT_POLICY
    only_person = NOTEBOOK_PERSON

    def check(self, asked: Request) -> None:
        if not self.is_token(asked.environ.get("REQUEST_URI", "").lstrip("/").partition("/")[0]):
            raise Forbidden("This address is not that of an open view. Run its cell again.")


def _hosts(asked: Request) -> list[str]:
    """A proxy may put its own name in Host. Another site's page can set neither header."""
    return [asked.host, *asked.headers.get("X-Forwarded-Host", "").replace(",", " ").split()]


def _is_forwarded(asked: Request) -> bool:
    return (
        any(PROXY_HEADER.fullmatch(name) for name, _ in asked.headers)
        # A name that merely resolves to this machine is also how another site would get in.
        or not is_loopback(urlsplit(f"//{asked.host}").hostname)
        or (asked.origin is not None and asked.origin.rpartition("/")[2] != asked.host)
        # An older nginx adds no header, but speaks a version that no browser does.
        or asked.environ.get("SERVER_PROTOCOL") == "HTTP/1.0"
    )


def guard(server: Flask, access: Access) -> None:
    @server.before_request
    def admit() -> AnyResponse | None:
        if request.endpoint == "routes.healthz":
            return None
        access.check(request)
        if mended := _mended_path():
            return redirect(f"{mended}?{request.query_string.decode('latin-1')}")
        if not request.blueprint and request.path.startswith("/api/"):
            return make_response(jsonify(error="There is no such route for this method."), 404)
        person = request.cookies.get(PERSON_COOKIE, "")
        g.person = person if PERSON_PATTERN.fullmatch(person) else COOKIELESS_PERSON
        g.person = access.only_person or g.person
        g.invitation, g.needs_token = access.invitation, partial(access.needs_token, request)
        g.is_at_the_machine = is_loopback(request.remote_addr) and not _is_forwarded(request)
        if request.blueprint or not access.is_token(request.args.get("token")):
            return None
        response = redirect(f"./{quote(request.path.rpartition('/')[2])}?{urlencode(_view())}")
        set_cookie(response, access, access.cookie, access.invitation.token)
        return response

    @server.errorhandler(Unauthorized)
    def ask_for_token(error: Unauthorized) -> tuple[Response | str, int]:
        if request.blueprint or request.method != "GET":
            return jsonify(error=error.description), 401
        return render_template("join.html", view=_view(), is_wrong="token" in request.args), 401

    @server.after_request
    def finish(response: Response) -> Response:
        response.headers["Content-Security-Policy"] = access.content_policy
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Referrer-Policy"] = "same-origin"
        # Only pages name a person, so that a script stays the same person from call to call.
        is_page = response.mimetype == "text/html" and not request.blueprint
        if is_page and not access.only_person and response.status_code == 200:
            person = g.person if g.person != COOKIELESS_PERSON else secrets.token_hex(16)
            set_cookie(response, access, PERSON_COOKIE, person)
        return response


def _mended_path() -> str | None:
    """A page's addresses are relative, so `/sta` must become `/sta/`, and `/data/` `/data`."""
    if request.script_root and not request.environ["PATH_INFO"]:
        return f"./{quote(request.script_root.rpartition('/')[2], safe='@+')}/"
    page = re.fullmatch(r"/(\w+)/", request.path, re.ASCII)
    return page and f"../{page[1]}"


def _view() -> dict[str, str]:
    return {name: value for name, value in request.args.items() if name != "token"}


def set_cookie(response: AnyResponse, access: Access, name: str, value: str) -> None:
    # With no path, a browser takes the page's own folder: a proxy's other apps never see it.
    is_https = access.is_https(request)
    response.set_cookie(
        name, value, COOKIE_SECONDS, path=None, secure=is_https, httponly=True, samesite="Lax"
    )
