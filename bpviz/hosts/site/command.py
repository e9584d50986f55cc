"""`bpviz site DIR`."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from bpviz.errors import InputError
from bpviz.hosts.site.contents import site_files
from bpviz.hosts.site.folder import write_site
from bpviz.lessons.library import with_folder
from bpviz.text import t


def lessons_folder(text: str) -> Path:
    """Check the value of `--lessons`, and return it as a folder."""
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(t("launcher.lessons_invalid", text=text))
    return Path(text).resolve()


def main(arguments: Sequence[str]) -> None:
    """Write the site, or exit with status 1 and the cause. A faulty lesson stops it before anything is written."""
    parser = argparse.ArgumentParser(prog="bpviz site", description=t("site_command.description"), allow_abbrev=False)
    parser.add_argument("folder", type=Path, metavar="DIR", help=t("site_command.folder_help"))
    parser.add_argument("--lessons", type=lessons_folder, metavar="DIR", help=t("launcher.lessons_help"))
    options = parser.parse_args(arguments)
    library = with_folder(options.lessons)
    if library.faults:
        sys.exit("\n".join([*(fault.render() for fault in library.faults), t("site_command.faulty_lessons")]))
    try:
        write_site(options.folder, lambda: site_files(library))
    except InputError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(t("site_command.unwritable", cause=error))
    print(t("site_command.written", folder=options.folder))
