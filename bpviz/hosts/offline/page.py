"""One HTML file that plays a run with no server: the player and the stored responses."""

import json
import re
from collections.abc import Mapping
from functools import cache
from html import escape
from importlib.resources import files

from bpviz.equations.display import Display
from bpviz.hosts import assets
from bpviz.hosts.offline.compression import as_text, packed, packed_packet
from bpviz.hosts.offline.stored_responses import stored_responses
from bpviz.runs.run import Run
from bpviz.validation import require
from bpviz.views.common.notices import loop_notice, planted_notice

_PAGE = """<!doctype html>
<html lang="{lang}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none';
  script-src 'unsafe-inline' data: blob:; style-src 'unsafe-inline'; img-src data: blob:">
<title>bpviz</title>
<!-- bpviz is under the MIT licence. The notices of plotly.js and the built-in data are at the end. -->
<style>
:root {{ --bp-above: {above}px; }}
body {{ margin: 8px; background: #fff; font-family: system-ui, sans-serif; }}
{css}
</style>
<script type="application/json" id="bpviz-run">{packets}</script>
<main>{banner}</main>
<script>{start}</script>
<pre hidden>{notices}</pre>
</html>
"""


@cache
def _modules() -> str:
    """The source of each module that the page needs, by its name in an import map."""
    return packed(json.dumps(assets.inlined_modules("hosts/exported-page.js")).encode())


@cache
def _plotly() -> str:
    return as_text(assets.zipped_plotly())


def to_html(run: Run, lang: str = "en", notation: str = "han-kamber") -> str:
    """Export a run as one HTML page that plays it offline.

    Args:
        run: The run. One that is still training is exported as far as it has got.
        lang: "en" or "zh".
        notation: "han-kamber", "ng" or "modern".

    Returns:
        The page's source. It is ASCII, so any encoding writes it correctly.

    Raises:
        InputError: If `run` is not a `Run`, or the language or notation is unknown.
    """
    require("run", run, Run)
    return page_at(run, Display.checked(lang, notation), {})


def page_at(run: Run, display: Display, opening: Mapping[str, str]) -> str:
    """The exported page, opening at a moment of Train or Step. Users' text is only ever inside its compressed data."""
    run, lang = run if run.stop_reason else Run(run.recording, run.epochs), display.lang
    packets = stored_responses(run, display, opening)
    parts = {name: packed_packet(packet) for name, packet in packets.items()}
    mistake, log = run.config.method.settings().get("mistake"), run.recording.log
    notice = planted_notice(mistake) if mistake else loop_notice(log, "train") if log else None
    banner = f"<p>{escape(notice.render(lang))}</p>" if notice else ""
    css = re.sub(r"[^\0-\x7f]", lambda found: f"\\{ord(found[0]):x} ", assets.stylesheet())
    parts |= {"modules": _modules(), "plotly": _plotly()}
    start = (files("bpviz.hosts.offline") / "page-start.js").read_text("utf-8")
    blanks = {"css": css, "start": start, "packets": json.dumps(parts), "banner": banner}
    page = _PAGE.format(lang=lang, above=70 if banner else 16, notices=escape(assets.notices(), quote=False), **blanks)
    return page.encode("ascii", "xmlcharrefreplace").decode()


def notebook_html(run: Run) -> str:
    """The exported page in an iframe, which isolates its styles and keys from the notebook's."""
    looks = 'title="bpviz" style="width: 100%; height: 640px; border: 0"'
    return f'<iframe {looks} sandbox="allow-scripts allow-downloads" srcdoc="{escape(to_html(run))}"></iframe>'
