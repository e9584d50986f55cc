"""Writes the site, and never over a file that it did not write itself."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from bpviz.errors import InputError

LISTING = "bpviz-site.txt"  # of the files that were written


def write_site(folder: Path, make: Callable[[], Mapping[str, bytes]]) -> None:
    """Write the files into a folder that is new, empty or an earlier site. Other files, such as `.git`, stay."""
    listing = folder / LISTING
    if folder.exists() and not listing.is_file() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError("site_folder", folder=folder)
    listed = listing.read_text("utf-8").splitlines() if listing.exists() else []
    earlier = [name for name in listed if folder.resolve() in (folder / name).resolve().parents]
    contents = make()
    for name in contents.keys() - earlier:
        if (folder / name).exists():
            raise InputError("site_file", file=folder / name)
    folder.mkdir(parents=True, exist_ok=True)
    listing.write_text("\n".join(sorted({*earlier, *contents})), "utf-8")  # so an interrupted build can be repeated
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    for name in earlier - contents.keys():
        (folder / name).unlink(missing_ok=True)
        with suppress(OSError):  # a folder that is not empty stays
            for parent in Path(name).parents[:-1]:
                (folder / parent).rmdir()
    listing.write_text("\n".join(sorted(contents)), "utf-8")
