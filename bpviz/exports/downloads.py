"""The player's questions whose answers are files."""

import io

from bpviz.engine.arrays import allow_overflow
from bpviz.experiments.typed import read_moves
from bpviz.explain.step.table_files import FORMATS
from bpviz.explain.step.tables import Tables
from bpviz.exports.csv_files import curves_csv, network_csv
from bpviz.exports.page import page_at
from bpviz.exports.script import readable_script
from bpviz.runs import storage
from bpviz.service.moving import network_on_screen
from bpviz.service.questions import Request
from bpviz.service.steps import table_refusal, working_at


@allow_overflow()
def _tables(ask: Request) -> bytes:
    if refusal := table_refusal(ask.run):
        raise refusal
    tables = Tables(working_at(ask.run, ask.position, ask.display))
    return FORMATS[ask.query["format"]](tables, *ask.table_style).encode()


def _file(ask: Request) -> bytes:
    """Each is of the moment on screen, with any weights that are dragged."""
    run, kind = ask.run, ask.query["kind"]
    if kind == "html":
        return page_at(run, ask.display, ask.query).encode()
    if kind == "curves":
        return curves_csv(run).encode("utf-8-sig")
    if kind == "run":
        dragged = [number for _, *pairs in read_moves(ask.query.get("dragged", "")) for number in pairs]
        storage.write(run, file := io.BytesIO(), ask["epoch"], dragged)
        return file.getvalue()
    epoch, net = network_on_screen(run, ask.query)
    if kind == "weights":
        return network_csv(net, run.data).encode("utf-8-sig")
    return readable_script(net, run.data, epoch, dragged=bool(ask.query.get("dragged"))).encode()


DOWNLOADS = {"tables": _tables, "file": _file}
