"""The files that are installed with the code."""

from importlib.resources import files


def texts_in(folder: str, suffix: str) -> dict[str, str]:
    """The files of one kind in a folder of the package and below it, by their sorted paths from that folder.

    Hidden files are not ours: macOS leaves a .DS_Store in a folder, and a ._twin beside each file that it copies.
    """
    found: dict[str, str] = {}
    for entry in files("bpviz").joinpath(folder).iterdir():
        if entry.name.startswith("."):
            continue
        if entry.is_dir():
            found |= {f"{entry.name}/{path}": text for path, text in texts_in(f"{folder}/{entry.name}", suffix).items()}
        elif entry.name.endswith(suffix):
            found[entry.name] = entry.read_text("utf-8")
    return dict(sorted(found.items()))
