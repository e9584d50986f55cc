"""How long `bpviz.plot` takes on long and on large runs, and the size of the offline page.

Run `python -m benchmarks.plots` from the top of the checkout.
"""

from time import perf_counter

import bpviz
from tests.driving import run_of

RUNS = {
    "moons, 100,000 epochs": {"dataset": "moons", "update": "epoch", "epochs": 100_000},
    "the default run": {},
    "the digits": {"dataset": "digits"},
}


def main():
    for name, link in RUNS.items():  # the first figure of all also imports Plotly
        began = perf_counter()
        run = run_of(**link)
        print(f"{name}: trained in {perf_counter() - began:.2f} s")
        for plot in (getattr(bpviz.plot, one) for one in sorted(bpviz.plot.__all__, key=lambda one: one != "cost")):
            if plot is not bpviz.plot.decision_surface or run.data.given_inputs <= 2:
                began = perf_counter()
                plot(run)
                print(f"  plot.{plot.__name__}: {perf_counter() - began:.2f} s")
        began = perf_counter()
        print(f"  to_html: {len(bpviz.to_html(run)) / 1e6:.2f} MB in {perf_counter() - began:.1f} s")


if __name__ == "__main__":
    main()
