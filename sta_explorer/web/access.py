"""Who may reach the server, and who is asking."""

import hashlib
import re
import secrets
from pathlib import Path
from urllib.parse import quote, urlencode, urlsplit

from flask import Flask, Response, abort, g, redirect, request
from werkzeug.wrappers import Response as AnyResponse

from sta_explorer.data.drafts import replacing
from sta_explorer.service.state.folders import is_loopback

PERSON_COOKIE = "sta_person"
PERSON_PATTERN = re.compile(r"[0-9a-f]{32}")
COOKIELESS_PERSON = "anonymous"
COOKIE_SECONDS = 400 * 24 * 3600  # The longest that browsers allow.

# Dash and Plotly need inline code; the policy's job is that nothing leaves this server.
CONTENT_POLICY = (
    "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'self'"
)


def stored_token(state_dir: Path) -> str:
    path = state_dir / "token"
    if not path.exists():
        with replacing(path) as file:
            file.write(secrets.token_urlsafe(24).encode())
        path.chmod(0o600)
    return path.read_text().strip()


def guard(server: Flask, token: str | None) -> None:
    """Without a token, serve this machine alone. With one, serve whoever shows it."""

    @server.before_request
    def admit() -> AnyResponse | None:
        if request.endpoint == "routes.healthz":
            return None
        _refuse_other_sites(needs_loopback=token is None)
        person = request.cookies.get(PERSON_COOKIE, "")
        g.person = person if PERSON_PATTERN.fullmatch(person) else COOKIELESS_PERSON
        g.token = token
        return _check_token(token) if token else None

    server.after_request(_finish_response)


def _refuse_other_sites(*, needs_loopback: bool) -> None:
    # A name that merely resolves to this machine is how another site would get in.
    if needs_loopback and not is_loopback(urlsplit(f"//{request.host}").hostname):
        abort(403, "This server answers only to localhost.")
    origin = request.headers.get("Origin")
    if origin and origin.partition("://")[2] != request.host:
        abort(403, "Requests from other web sites are refused.")
    # Another site's images and scripts name no origin. Its links may still open a page.
    is_foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    if is_foreign and request.headers.get("Sec-Fetch-Dest") != "document":
        abort(403, "Requests from other web sites are refused.")


def _check_token(token: str) -> AnyResponse | None:
    # Cookies ignore ports, so two servers on one machine need two names.
    cookie = f"sta_token_{hashlib.sha256(token.encode()).hexdigest()[:8]}"

    def matches(offered: str | None) -> bool:
        return secrets.compare_digest((offered or "").encode(), token.encode())

    if matches(request.args.get("token")):
        if request.blueprint:
            return None
        rest = urlencode({k: v for k, v in request.args.items() if k != "token"})
        response = redirect(f"./{quote(request.path.rpartition('/')[2])}?{rest}")
        _set_cookie(response, cookie, token)
        return response
    bearer = request.authorization.token if request.authorization else None
    if not matches(request.cookies.get(cookie)) and not matches(bearer):
        abort(401, "Open the link with a token that the server printed when it started.")
    return None


def _finish_response(response: Response) -> Response:
    response.headers["Content-Security-Policy"] = CONTENT_POLICY
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "same-origin"
    # Only pages name a person, so that a script stays the same person from call to call.
    if response.mimetype == "text/html" and response.status_code == 200 and not request.blueprint:
        person = g.person if g.person != COOKIELESS_PERSON else secrets.token_hex(16)
        _set_cookie(response, PERSON_COOKIE, person)
    return response


def _set_cookie(response: AnyResponse, name: str, value: str) -> None:
    path = f"{request.script_root}/"  # Behind a proxy, other apps share the host.
    response.set_cookie(name, value, COOKIE_SECONDS, path=path, httponly=True, samesite="Lax")
