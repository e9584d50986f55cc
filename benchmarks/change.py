"""The player here against the one in another checkout, in turns: its start, playback, dragging and a changed setting.

Run `python -m benchmarks.change OTHER` from the top of the checkout. `git worktree add OTHER COMMIT` makes the other.
"""

import sys
from collections import defaultdict
from contextlib import ExitStack
from statistics import median

from benchmarks.player import FRAME_RATE, RUNS, WATCH_START, change_times, drag_times, settle
from tests.driving import press
from tests.harness import ROOT, launch_browser, open_page, start_server

ROUNDS = 5


def visit(page, link):
    """Each kind of measurement, and its values in one visit with an empty cache."""
    page.add_init_script(WATCH_START)
    page.goto(link)
    settle(page)
    first, longest = page.evaluate("[firstPicture, longest]")
    yield "first picture of the network, ms", [first]
    yield "longest standstill after it, while loading, ms", [longest]
    press(page, "Play")
    yield "playing, frames/s", [page.evaluate(FRAME_RATE)[0]]
    press(page, "Pause")
    yield "dragged weight to its picture, ms", drag_times(page)
    yield "changed setting to its picture, ms", change_times(page)


def main(other):
    with ExitStack() as stack:
        browser = stack.enter_context(launch_browser())
        servers = [stack.enter_context(start_server(cwd=folder)) for folder in (ROOT, other)]
        for url in servers:  # a server's first visitor waits for its imports
            with open_page(browser, url) as page:
                page.goto("/?epochs=1")
                settle(page)
        for name, link in RUNS.items():
            values = defaultdict(lambda: {url: [] for url in servers})
            for turn in range(ROUNDS):
                for url in servers:
                    with open_page(browser, url) as page:
                        # With another seed, no run is in the server's cache.
                        for kind, some in visit(page, f"{link}{'&' if '?' in link else '?'}seed={turn}"):
                            values[kind][url] += some
            print(name)
            for kind, by_server in values.items():
                here, there = by_server.values()
                print(
                    f"  {kind}: median {median(here):.0f} ({min(here):.0f} to {max(here):.0f}) against "
                    f"{median(there):.0f} ({min(there):.0f} to {max(there):.0f}): {median(here) / median(there):.2f}"
                )


if __name__ == "__main__":
    main(sys.argv[1])
