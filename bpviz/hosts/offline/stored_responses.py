"""The responses that an exported page stores in place of a server: Train for the whole run, and Step for one update."""

import math
import re
from collections.abc import Mapping
from functools import partial

import numpy as np

from bpviz.engine.arrays import allow_overflow
from bpviz.equations.chain import chain_rule
from bpviz.equations.display import Display
from bpviz.experiments.moment import MOMENT, START
from bpviz.figures.history import unit_history, weight_history
from bpviz.figures.options import Options, with_skipped_epochs
from bpviz.hosts.offline.compression import rounded
from bpviz.runs.run import Run
from bpviz.service.measurements import MeasurementCache
from bpviz.text import t
from bpviz.views import train
from bpviz.views.common.drawing import Drawing, unit_drawing
from bpviz.views.common.frames import chosen_row
from bpviz.views.common.packet import Packet, figure_packet
from bpviz.views.common.request import Request
from bpviz.views.common.results import Offer
from bpviz.views.pages import REQUESTS
from bpviz.views.step import Position, step_packet, step_scene, working_at
from bpviz.views.train.charts import TRAIN_CHARTS, placed_charts

ROWS = 8  # that can be chosen
MEMBERS = 4  # of a larger batch, only the first row, the chosen one and the last


def stored_responses(run: Run, display: Display, opening: Mapping[str, str]) -> dict[str, Packet]:
    """The packets by name. `opening` has the `page` and the moment to open at, and the data's `name`."""
    moment = START | {name: text for name, text in opening.items() if name in MOMENT and _fits(name, text)}
    moment |= {"epoch": str(min(int(moment["epoch"]), run.epochs)), "stop": ""}
    page = opening.get("page", "train")
    # The two pages may draw different units, so a selection belongs to one of them.
    of_train, of_step = (moment | ({} if page == one else {"select": ""}) for one in ("train", "step"))
    header: dict[str, object] = {
        "id": "file",
        "display": display._asdict(),
        "about": {"name": opening.get("name", "")},
        "opens": page,
    }
    steps, rows = _step(run, display, of_step)
    if page == "step" and steps:
        of_train["row"] = str(steps["step"].header["step"]["row"])
    packets = _train(run, display, of_train, rows) | steps
    packets |= _figures(run, display, packets["scene"].header["stride"])
    header["hasStep"] = bool(steps)
    for name, own in (("scene", of_train), ("step", of_step)):
        if name in packets:
            packets[name] = Packet(header | {"moment": own}, {}).join(packets[name])
    return packets


def _fits(name: str, text: str) -> bool:
    return bool(re.fullmatch(MOMENT[name][1], text))


def _train(run: Run, display: Display, moment: Mapping[str, str], stepped: list[int]) -> dict[str, Packet]:
    row = chosen_row(run.data, moment["row"])
    offer = Offer(ROWS, (row if isinstance(row, int) else 0, *stepped))

    def request(**query: str) -> Request:
        return Request(run, {**moment, **display._asdict(), "row": str(row), **query}, offer=offer)

    def respond(name: str, **query: str) -> Packet:
        return REQUESTS[name](request(**query))

    scene, frames = train.scene(request()), respond("more", after="0")
    epochs = ",".join(map(str, sorted({*scene.header["epochs"], *frames.header["epochs"]})))
    packets = {"scene": scene, "more": frames, "findings": respond("findings")}
    dragged_at, _, pairs = moment["dragged"].partition(",")
    for one in dict.fromkeys([row, *scene.header["result"]["offered"]]):
        packets[f"row{one}"] = respond("row", row=str(one), epochs=epochs)
        if pairs:
            packets[f"moved{one}"] = respond("moved", row=str(one), epoch=dragged_at, moved=pairs, place="0")
    for view, layer in [("layers", 0), *(("space", layer) for layer in range(1, len(run.start.weights)))]:
        packets[f"{view}{layer}"] = respond("view", view=view, layer=str(layer), epochs=epochs)
        if pairs:
            packets[f"{view}{layer}moved"] = respond(
                "view", view=view, layer=str(layer), epochs=dragged_at, moved=pairs
            )
    return packets


def _figures(run: Run, display: Display, stride: int) -> dict[str, Packet]:
    """Train's charts. A history is stored without its values, which the page takes from its frames."""
    options = Options(display, measure=partial(MeasurementCache().measure, deadline=math.inf))
    names = [chart["name"] for chart in placed_charts(run, display)]
    packets = {f"figure.{name}": figure_packet(TRAIN_CHARTS[name].figure(run, options)) for name in names}
    for name in (name for name in names if TRAIN_CHARTS[name].place == "layers"):
        arrays = packets[f"figure.{name}"].arrays
        arrays |= {key: rounded(array) for key, array in arrays.items()}
    unmeasured = Options(display, measure=lambda _name, epochs, _measurement: np.zeros((len(epochs), 2)))
    drawing, histories = Drawing(run.start.layers, run.data.images), {}
    for n, place in enumerate(drawing.edge_places()):
        histories[f"e{n}"] = weight_history(run, *place, unmeasured)
    for n, (layer, unit) in enumerate(drawing.unit_places()):
        histories[f"u{n}"] = unit_history(run, layer, unit, run.data.row(0), unmeasured)
        histories[f"u{n} all"] = unit_history(run, layer, unit, None, unmeasured)
    for figure in histories.values():
        for trace in figure["data"]:
            trace.update({"x": [], "y": []}, **(with_skipped_epochs(trace["line"]["color"]) if stride > 1 else {}))
    return packets | {"histories": Packet({"figures": histories}, {})}


@allow_overflow()
def _step(run: Run, display: Display, moment: Mapping[str, str]) -> tuple[dict[str, Packet], list[int]]:
    """Step's packets for one update, and the rows of the data that they show."""
    scene = step_scene(run, moment, display)
    if not (step := scene.header["step"]):
        return {}, []
    size, drawing = step["members"], unit_drawing(run)
    held = list(range(size)) if size <= MEMBERS else sorted({0, step["member"], size - 1})
    notice = {"notice": t("files.one_update" if size <= MEMBERS else "files.some_rows", display.lang)}
    packets, rows = {"step": Packet({**scene.header, **notice, "held": held}, scene.arrays)}, []
    for member in held:
        position = Position(step["epoch"], step["update"], member)
        for results in ("filled", "blank"):
            packet = step_packet(run, position, display, int(moment["digits"]), results == "blank")
            packets[f"step{member}{results}"] = Packet({**packet.header, **notice}, packet.arrays)
        work = working_at(run, position, display)
        rules = [chain_rule(work, *place, drawing.shown) for place in drawing.edge_places()]
        packets[f"chains{member}"] = Packet({"rules": rules}, {})
        rows.append(int(work.step.rows[member]))
        del work  # it holds the signals of the whole batch, and the next packet makes its own
    return packets, rows
