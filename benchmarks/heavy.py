"""One viewer asks for the most that they can. How long does another wait meanwhile, and how much memory does it take?

Run `python -m benchmarks.heavy`. The heavy viewer is a real Chromium. The other changes the default run's seed once a
second, and is timed from each change to its first trained frames. Each case has a server of its own.
"""

import asyncio
import re
import sys
import threading
from contextlib import ExitStack, contextmanager
from itertools import count
from time import perf_counter, sleep

import numpy as np
import psutil
from playwright.sync_api import expect

from benchmarks.classroom import family
from benchmarks.viewer import Viewer
from tests.driving import player, press_file_action, type_into
from tests.harness import launch_browser, open_page, start_server

DEEP = "dataset=digits&hidden=" + ",".join(["130"] * 8)


def outcome(page):
    """A refusal, if the page shows one."""
    alerts = page.get_by_role("alert").all_inner_texts()
    return f"refused: {alerts[0][:75]}" if alerts else "finished"


def finish(page, link):
    page.goto(link)
    expect(player(page)).to_have_attribute("data-complete", "true")
    return outcome(page)


def idle(_pages):
    sleep(10)
    return ""


def compare_deep(pages):
    return finish(pages[0], f"/compare?{DEEP}&epochs=30&vs=same|l2:0|l2:3|l2:10")


def long_table(pages, hidden):
    page, x = pages[0], np.random.RandomState(0).normal(size=(100_000, 5))
    table = "a,b,c,d,e,label\n" + "".join(
        f"{','.join(map(str, row))},{'xy'[int(row[0] > row[1])]}\n" for row in x.round(3)
    )
    page.goto("/")
    press_file_action(page, "Use my own table")
    page.locator("input[type=file]").set_input_files(
        {"name": "t.csv", "mimeType": "text/csv", "buffer": table.encode()}
    )
    page.get_by_role("button", name="Use this table").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page.get_by_role("textbox", name="Hidden layers", exact=True)).to_have_value("8")  # the table's own
    type_into(page, "Hidden layers", hidden)
    sleep(3)
    expect(player(page)).to_have_attribute("data-complete", "true")
    return outcome(page)


def rbf_slice(pages):
    finish(pages[0], "/compare?dataset=digits&method=rbf&centers=480&epochs=2&vs=same|rate:0.01")
    expect(pages[0].locator(".contourlayer .contour")).to_have_count(1)
    return outcome(pages[0])


def step_tables(pages, hidden):
    pages[0].goto(f"/step?hidden={hidden}&epochs=3")
    tables = pages[0].get_by_role("region", name="This update's tables")
    expect(tables).to_contain_text(re.compile("LaTeX|parameters"))
    if not tables.get_by_role("link").count():
        return "refused: " + tables.get_by_text("parameters").inner_text()
    with pages[0].expect_download() as started:
        tables.get_by_role("link", name="LaTeX").click()
    started.value.path()
    return outcome(pages[0])


def three_large(pages):
    """Each trains, and then saves its page and its run."""
    for seed, page in enumerate(pages):
        page.goto(f"/?{DEEP}&epochs=20&seed={seed}")
    for page in pages:
        expect(player(page)).to_have_attribute("data-complete", "true")
    for page in pages:
        for name in ("plays it offline", "to open again"):
            page.locator(".bp-menu summary").click()
            with page.expect_download() as started:
                page.get_by_role("link", name=name).click()
            started.value.failure()
    return ", ".join(outcome(page).partition(":")[0] for page in pages)


def three_advised(pages):
    for seed, page in enumerate(pages):
        page.goto(f"/?dataset=digits&stop_error=0.95&seed={seed}&panel=findings")
    for page in pages:
        expect(page.get_by_role("button", name="Try “")).to_be_visible()
    return outcome(pages[0])


CASES = {
    "nobody else": idle,
    "Compare, four digits runs of 8 × 130 units": compare_deep,
    "100,000 rows, 512 units": lambda pages: long_table(pages, 512),
    "100,000 rows, 59 units": lambda pages: long_table(pages, 59),
    "Compare's slice, RBF of 480 centres": rbf_slice,
    "Step's tables for 440,440": lambda pages: step_tables(pages, "440,440"),
    "Step's tables for 220,220": lambda pages: step_tables(pages, "220,220"),
    "three viewers of 8 × 130 units": three_large,
    "three viewers get advice on the digits": three_advised,
}


@contextmanager
def other_viewer(url, server):
    """Yields its waits, its errors and the server's resident memory, which fill until the block ends."""
    waits, errors, memory, done = [], [], [], threading.Event()

    async def work():
        async with Viewer(url, {"epochs": 50}, errors) as viewer:
            await viewer.change()
            for seed in count(1):
                waits.append((await viewer.change(seed=seed))[1])
                for _ in range(20):
                    memory.append(sum(one.memory_info().rss for one in family(server)))
                    await asyncio.sleep(0.05)
                if done.is_set():
                    return

    thread = threading.Thread(target=lambda: asyncio.run(work()))
    thread.start()
    while not waits:
        sleep(0.1)
    try:
        yield waits, errors, memory
    finally:
        done.set()
        thread.join()


def main(chosen):
    expect.set_options(timeout=180_000)
    print(f"{'':44}{'seconds':>8}{'peak MB':>9}   the other's wait: median, worst, errors")
    for name, case in CASES.items():
        if chosen and not any(word in name for word in chosen):
            continue
        with start_server() as url, ExitStack() as stack:
            (server,) = psutil.Process().children()
            browser = stack.enter_context(launch_browser())
            pages = [stack.enter_context(open_page(browser, url)) for _ in range(3)]
            for page in pages:
                page.set_default_timeout(180_000)
            with other_viewer(url, server) as (waits, errors, memory):
                began, result = perf_counter(), case(pages)
            figures = f"{max(memory) / 1e6:9.0f}{np.median(waits):9.2f}{max(waits):6.2f}{len(errors):3}"
            print(f"{name:44}{perf_counter() - began:8.0f}{figures}   {result}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
