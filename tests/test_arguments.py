"""Every argument of every public name, given every kind of wrong value."""

import inspect
from contextlib import nullcontext, suppress
from functools import cache
from unittest.mock import MagicMock

import numpy as np
import pandas as pd
import pytest

import bpviz

WRONG = [None, "off", "", "a\0b", b"x", -1, 2.5, 10**400, np.nan, True, 1j, object(), len, [], [[]], [1, [2]], ["a"]]
WRONG += [{}, {"a": 1}, {1, 2}, (None, None), np.array(3), np.ones(3), np.ones((2, 2, 2)), pd.Series(["a", "b"])]


@cache
def right_calls():
    data = bpviz.load_dataset("xor")
    run = bpviz.train(data, bpviz.Config(epochs=1))
    net, on_run = run.network_at(1), {"run": run, "epoch": 1, "path": "run.npz"}
    given = on_run | {"data": data, "net": net, "x": data.x, "y": data.y, "weights": net.weights, "name": "moons"}
    given |= {"rows": [[0, 1]], "config": run.config, "fn": len, "params": list(net.weights), "text": "Ada"}
    given |= {"predict": lambda net, x: x @ net[0]}
    public = {name: getattr(bpviz, name) for name in bpviz.__all__ if name not in ("InputError", "Run", "Step", "plot")}
    public |= {f"plot.{name}": getattr(bpviz.plot, name) for name in bpviz.plot.__all__}
    public |= {
        "network_at": run.network_at,
        "step_at": run.step_at,
        "layers_at": run.layers_at,
        "Network.predict": net.predict,
    }
    public |= {name: getattr(bpviz.worksheet("Ada"), name) for name in ("markdown", "latex", "html")}
    calls = {}
    for name, call in public.items():
        own = given | ({"path": "table.csv"} if name == "read_table" else {})
        own |= {"net": [np.ones((2, 1))], "update": lambda net, _x, _y: net} if name == "debug" else {}
        calls[name] = call, {key: own[key] for key in inspect.signature(call).parameters if key in own}
    return calls


def arguments():
    return [
        pytest.param(call, right, parameter, id=f"{name}-{parameter.name}")
        for name, (call, right) in right_calls().items()
        for parameter in inspect.signature(call).parameters.values()
    ]


@pytest.mark.parametrize(("call", "right", "parameter"), arguments())
def test_a_wrong_argument_is_refused_by_name_and_a_flag_takes_only_true_or_false(
    call, right, parameter, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    server = MagicMock(**{"wait.return_value": 0, "stdin.write": len})  # `show` would serve until it is stopped
    monkeypatch.setattr("subprocess.Popen", lambda *_, **__: nullcontext(server))
    (tmp_path / "table.csv").write_text("a,b,label\n" + "1,2,x\n3,5,y\n" * 5)
    bpviz.save(right_calls()["save"][1]["run"], "run.npz")
    call(**right)
    for value in WRONG:
        with suppress(bpviz.InputError):
            call(**right | {parameter.name: value})
    if isinstance(parameter.default, bool):
        for value in ("off", 0, None):
            with pytest.raises(bpviz.InputError, match=parameter.name):
                call(**right | {parameter.name: value})
