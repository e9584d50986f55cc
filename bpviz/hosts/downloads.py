"""The player's requests whose responses are files."""

import io

from bpviz.engine.arrays import allow_overflow
from bpviz.equations.table_files import FORMATS
from bpviz.equations.tables import Tables
from bpviz.experiments.typed import read_moves
from bpviz.exports.csv_files import curves_csv, network_csv
from bpviz.exports.script import readable_script
from bpviz.hosts.offline.page import page_at
from bpviz.runs import storage
from bpviz.views.common.request import Request
from bpviz.views.step import requested_working, table_refusal, table_style
from bpviz.views.train.dragged_weights import network_on_screen


@allow_overflow()
def _tables(request: Request) -> bytes:
    if refusal := table_refusal(request.run):
        raise refusal
    tables = Tables(requested_working(request))
    return FORMATS[request.query["format"]](tables, *table_style(request)).encode()


def _file(request: Request) -> bytes:
    """The file of the `kind` that is asked for. It is of the moment on screen, with any dragged weights."""
    run, kind = request.run, request.query["kind"]
    if kind == "html":
        return page_at(run, request.display, request.query).encode()
    if kind == "curves":
        return curves_csv(run).encode("utf-8-sig")
    if kind == "run":
        dragged = [number for _, *pairs in read_moves(request.query.get("dragged", "")) for number in pairs]
        storage.write(run, file := io.BytesIO(), request["epoch"], dragged)
        return file.getvalue()
    epoch, net = network_on_screen(run, request.query)
    if kind == "weights":
        return network_csv(net, run.data).encode("utf-8-sig")
    return readable_script(net, run.data, epoch, dragged=bool(request.query.get("dragged"))).encode()


DOWNLOADS = {"tables": _tables, "file": _file}
