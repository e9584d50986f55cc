"""Runs axe-core, whose script is the one argument, over our own markup on every page, in both themes."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tests.harness import launch_browser, open_page, start_server

LINKS = (
    "/?epochs=20",
    "/?epochs=20&select=e3&numbers=on&moved=5,3,1",
    "/?dataset=iris&init=zeros&epochs=30&panel=findings",
    "/?hidden=12,4&epochs=10&view=layers",
    "/?hidden=12,4&epochs=10&view=space",
    "/step?dataset=xor&select=e0",
    "/?dataset=digits&epochs=3&lang=zh",
    "/step?dataset=xor&update=epoch&at=0.3.14",
    "/lessons?lesson=han-kamber&at=0.0.4&notation=ng",
    "/lessons?lesson=slope",
    "/lessons?lesson=xor",
    "/compare?epochs=20",
    "/check?dataset=xor",
    "/check?part=code",
    "/check?part=hand",
    "/check?part=hand&dataset=xor",
)
READY = (
    ".bp-player:not([data-complete=false]) section.bp-card",
    "[data-testid=stMain] :is(textarea, input[type=text])",
)
AUDIT = """async () => (await axe.run(".bp-player, .bp-copy")).violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.slice(0, 3).map((node) => `${id}: ${node.html.slice(0, 140)}`))"""


def main() -> int:
    """Print each serious or critical finding, and fail if there is one."""
    found = []
    with start_server() as url, launch_browser() as browser:
        for theme in ("light", "dark"):
            with open_page(browser, url, color_scheme=theme) as page:
                for link in LINKS:
                    page.goto(link)
                    page.wait_for_selector(READY[link.startswith("/check?part")], timeout=60_000)
                    page.wait_for_timeout(1000)
                    page.add_script_tag(path=sys.argv[1])
                    found += [f"{link} ({theme}) {finding}" for finding in page.evaluate(AUDIT)]
    print("\n".join(found) or "axe-core finds nothing serious.")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main())
