"""Tells a visitor who came by an unknown host name why the dashboard does not open.

The guard itself is Streamlit's: it refuses their websocket, and leaves an empty page.
"""

import json
from fnmatch import fnmatchcase
from html import escape
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import HTMLResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from streamlit import config
from streamlit.web.server.server_util import is_url_from_allowed_origins

from bpviz.text import t

_PAGE = """<!doctype html>
<html lang="{lang}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>bpviz</title>
<body style="color-scheme: light dark; background: Canvas; color: CanvasText; font: 16px/1.5 system-ui, sans-serif;
  max-width: 46em; margin: 3em auto; padding: 0 1em; white-space: pre-line; overflow-wrap: anywhere">{words}</body>
</html>
"""


def trust_allowed_hosts() -> None:
    """Accept the allowed hosts as origins too, since a proxy may replace the browser's Host header."""
    origins = [*config.get_option("server.corsAllowedOrigins"), *config.get_option("server.allowedHosts")]
    config.set_option("server.corsAllowedOrigins", origins)


def explain_refusals(app: ASGIApp) -> ASGIApp:
    """Middleware that responds to an unknown host name with a page of explanation."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        try:
            refusal = _refusal(scope) if scope["type"] == "http" else None
        except ValueError:  # a header holds no address
            refusal = Response(status_code=400)
        await (refusal or app)(scope, receive, send)

    return guarded


def _refusal(scope: Scope) -> Response | None:
    headers = Headers(scope=scope)
    host, lang = headers.get("host", ""), "zh" if headers.get("accept-language", "").startswith("zh") else "en"
    if "text/html" in headers.get("accept", ""):
        name, allowed = (urlsplit(f"//{host}").hostname or "").rstrip("."), config.get_option("server.allowedHosts")
        if allowed and not any(fnmatchcase(name, one.strip().lower().rstrip(".")) for one in allowed):
            return HTMLResponse(_page(name, lang), 403)
    # If a proxy has replaced the Host header, the public name first shows when the page asks for its script.
    origin = headers.get("referer", "") if "/static/js/" in scope["path"] else ""
    if origin and urlsplit(origin).netloc != host and not is_url_from_allowed_origins(origin):
        script = f"document.documentElement.innerHTML = {json.dumps(_page(urlsplit(origin).hostname or '', lang))};"
        return Response(script, media_type="text/javascript", headers={"Cache-Control": "no-store"})
    return None


def _page(name: str, lang: str) -> str:
    return _PAGE.format(lang=lang, words=escape(t("launcher.unknown_host", lang, name=name)))
