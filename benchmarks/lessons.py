"""Reading a lesson of unclosed delimiters, beside one of ordinary Markdown: `python -m benchmarks.lessons`.

Each is read at two sizes. Linear time makes the larger take 4 times as long, and quadratic time 16 times.
"""

from time import process_time

from bpviz.lessons.library import read_lesson

SIZE = 99_000
ORDINARY = "The weight $w_{ij}$ moves **against** its gradient.\n\n"
UNCLOSED = (r"\(", r"\[ ", r"\[=", "<!--", "$$ x\n\n", "$x ", "`x``", "*x ", "[", "![", "[x](")


def seconds(piece, size):
    text = "---\ntitle: T\n---\n" + piece * (size // len(piece))
    start = process_time()
    read_lesson(text)
    return process_time() - start


def main():
    seconds(ORDINARY, 1000)  # imports the parser
    ordinary = seconds(ORDINARY, SIZE)
    print(f"99 kB of ordinary Markdown: {ordinary:.2f} s")
    print(f"{'99 kB of':14}{'seconds':>8}{'/ ordinary':>12}{'/ a quarter':>13}")
    for piece in UNCLOSED:
        whole, quarter = seconds(piece, SIZE), seconds(piece, SIZE // 4)
        print(f"{piece!r:14}{whole:8.2f}{whole / ordinary:12.1f}{whole / quarter:13.1f}")


if __name__ == "__main__":
    main()
