"""The time for 300 sheets and their keys, in all three formats. Run: python -m benchmarks.worksheets"""

from time import perf_counter

import bpviz
from bpviz.exercises.worksheets.sheet import FORMATS, write

SIZES = ("2-2-1", "3-3-2-2", "4-4-4-4", "4-8-1-1-1")  # the last is among the hardest to find numbers for


def main():
    for size in SIZES:
        start = perf_counter()
        sheets = [bpviz.worksheet(f"Student {number}", size) for number in range(300)]
        write(sheets, "html", answers=False)
        first = perf_counter() - start
        for suffix in FORMATS:
            write(sheets, suffix, answers=True)
            if suffix != "html":
                write(sheets, suffix, answers=False)
        print(f"{size:10} {first:5.2f} s for the printable file, {perf_counter() - start:5.2f} s for all six")


if __name__ == "__main__":
    main()
