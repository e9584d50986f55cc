"""Time and memory of reading a table, at 10,000 and 100,000 rows. Run: python -m benchmarks.tables"""

import resource
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd

import bpviz


def write(path, rows):
    """An id, ten numbers (one with gaps), two categories and a class."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(rows, 10)).round(4)).add_prefix("measure ")
    table.insert(0, "id", range(rows))
    table.loc[::20, "measure 3"] = np.nan
    table["town"], table["size"] = random.choice(["Köln", "Lyon", "西安"], rows), random.choice(["S", "M", "L"], rows)
    table["class"] = np.where(table["measure 0"] * table["measure 1"] > 0, "same", "opposite")
    (table.to_excel if path.suffix == ".xlsx" else table.to_csv)(path, index=False)


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024  # Linux counts in kB


def measure(path, small):
    bpviz.read_table(small)  # so that imports are not counted
    before, start = peak_megabytes(), perf_counter()
    try:
        outcome = repr(bpviz.read_table(path))
    except bpviz.InputError as error:
        outcome = str(error)
    return perf_counter() - start, peak_megabytes() - before, outcome


def in_new_process(function, *arguments):
    """A process's peak memory never falls, so each measurement needs its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def report(path, small):
    seconds, memory, outcome = in_new_process(measure, path, small)
    print(f"{path.name:14} {path.stat().st_size / 1e6:5.1f} MB {seconds:6.2f} s {memory:5.0f} MB more   {outcome}")


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for suffix in ("csv", "xlsx"):
            write(small := folder / f"small.{suffix}", 50)
            for rows in (10_000, 100_000):
                in_new_process(write, path := folder / f"{rows}.{suffix}", rows)
                report(path, small)
        (path := folder / "too-long.csv").write_text("a,b\n" + "1,2\n" * 4_000_000)
        report(path, folder / "small.csv")


if __name__ == "__main__":
    main()
