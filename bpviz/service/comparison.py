"""The Compare page's scene: a Train scene for each run, and what sets the runs apart."""

from collections.abc import Sequence

import numpy as np

from bpviz.experiments.forks import CHANGEABLE, Fork
from bpviz.experiments.settings import SETTINGS
from bpviz.runs.run import Run
from bpviz.service.display import Display
from bpviz.service.findings import setting_phrase
from bpviz.service.packet import Packet
from bpviz.service.scene import scene_of, strings, train_scene
from bpviz.text import t


def _label(fork: Fork, forks: Sequence[Fork], display: Display) -> str:
    """The fork's value of the one setting in which the runs differ or, if there are several, of those it changes."""
    differing = [
        name
        for name in CHANGEABLE
        if len({one.texts[name] for one in forks}) > 1 and any(name in one.changes for one in forks)
    ]
    if len(differing) > 1:
        differing = [name for name in differing if name in fork.changes]
    planted = ["mistake"] * (fork.texts["mistake"] != "none")
    names = [name for name in dict.fromkeys([*differing, *planted]) if SETTINGS[name].applies(fork.texts)]
    same = t("compare.same", display.lang)
    return "; ".join(setting_phrase(name, fork.texts[name], display) for name in names) or same


def compare_scene(forks: Sequence[Fork], runs: Sequence[Run], tokens: Sequence[str], display: Display) -> Packet:
    """Each run's own scene travels whole, as an array of bytes."""
    described = [
        {
            "token": token,
            "label": _label(fork, forks, display),
            "settings": dict(fork.changes),
            "updates": run.updates_per_epoch,
        }
        for fork, run, token in zip(forks, runs, tokens, strict=True)
    ]
    scenes = (train_scene(run, {"epoch": "0", "row": "0"}, display).to_bytes() for run in runs)
    arrays = {f"run{n}": np.frombuffer(scene, np.uint8) for n, scene in enumerate(scenes)}
    header = {
        "runs": described,
        "fork": forks[0].epoch,
        "costsDiffer": len({(run.config.loss, run.config.l2, run.config.l1) for run in runs}) > 1,
        "variant": [list(tokens), forks[0].epoch],
        "text": strings("player.", display.lang),
    }
    return scene_of("compare", runs[0], display).join(Packet(header, arrays))
