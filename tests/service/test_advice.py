import gc
import math
import weakref
from itertools import islice

import pytest

import bpviz
from benchmarks.advice import advice_for, failing_runs, plain_cost, press, settings_of, trained
from bpviz.data.tables.options import Reading
from bpviz.data.tables.plan import make_plan
from bpviz.data.tables.table import Table
from bpviz.experiments.experiment import Experiment
from bpviz.experiments.settings import SETTINGS
from bpviz.experiments.uploaded_run import UploadedRun
from bpviz.experiments.uploaded_table import UploadedTable
from bpviz.health import advice
from bpviz.health.changes import CHANGES, candidates, changed, replaces_given
from bpviz.health.findings import short_powers
from bpviz.service.service import Service
from bpviz.text import catalogue
from tests.packets import unpack

TWINS = "dataset=xor init=typed w=1,1;1,1|1;1"
REPLACES = "replaces the initial weights or centres that you gave"


def advised(link, epoch=None):
    return advice_for(settings_of(link), epoch)[0]


def asker(service, experiment, seconds):
    token, limit = service.open(experiment), experiment.config.epochs
    service.train(token, limit, math.inf)
    return lambda: unpack(service.respond(token, limit, "advice", {"lang": "en", "notation": "ng"}, seconds))[0]


@pytest.mark.slow
def test_one_press_halves_the_cost_of_the_benchmarks_first_runs_and_never_raises_it():
    """Which runs fail, and so are drawn, depends on how the processor rounds. Some draw three that no offer mends."""
    costs = [press(link)[:3] for link in islice(failing_runs(0), 20)]
    assert sum(after < before / 2 for before, _, after in costs) >= 17
    assert all(after <= before for before, _, after in costs)


def test_the_table_names_only_settings_and_findings_that_exist():
    assert {change.setting for change in CHANGES} <= SETTINGS.keys()
    assert {f"finding.{name}.title" for change in CHANGES for name in change.findings.split()} <= catalogue().keys()


@pytest.mark.parametrize(
    ("link", "label"),
    [
        ("dataset=xor l2=0.01", "L2 penalty λ: 0.0001"),
        ("method=rbf width=10", "Width: automatic"),
        ("method=annealing temperature=1", "Starting temperature: 0.0001"),
        ("dataset=xor mistake=sign_flipped", "Planted mistake: None"),
        ("dataset=blobs method=cg init=zeros hidden=5 activation=tanh", "Initial weights: Scaled by layer size"),
    ],
)
def test_the_offer_is_the_change_that_helps_and_no_other(link, label):
    assert advised(link)["offer"]["label"] == f"Try “{label}”"


def likely(link, found):
    experiment = Experiment(settings_of(link))
    trials = [Experiment(texts).texts for texts in candidates(experiment, [found])[0]]
    return [" ".join(f"{name}={texts[name]}" for name in changed(experiment.texts, texts)) for texts in trials]


@pytest.mark.parametrize(
    ("link", "found", "change"),
    [
        ("", "unfinished", "momentum=0.9"),
        ("", "vanishing", "method=adam rate=0.01"),
        ("momentum=0.99", "swinging", "momentum=0.9"),
        ("", "overfitting", "dropout=0.5"),
        ("dropout=0.5", "cut_off", "dropout=0.1"),
        ("l1=1", "penalised_l1", "l1=0.01"),
        ("activation=relu", "fading", "init=he"),
        ("activation=tanh,relu", "dead", "activation=tanh,leaky_relu"),
        ("hidden=4,4,4 activation=tanh,relu,tanh", "fading", "hidden=4,4 activation=tanh,relu"),
        ("method=rbf centers=3,2", "plateau", "centers=12,8"),
    ],
)
def test_a_finding_has_its_likely_changes(link, found, change):
    assert change in likely(link, found)


def test_hes_weights_are_for_relus_and_counts_of_centres_are_no_given_centres():
    assert "init=he" not in likely("", "plateau")
    old = Experiment({"method": "rbf", "centers": "12,6"}).texts
    assert not replaces_given(old, old | {"centers": "12"})


def test_costs_are_compared_without_the_penalty_and_the_new_curves_end_is_given_too():
    settings, answer = settings_of("dataset=xor l2=0.01"), advised("dataset=xor l2=0.01")
    old, new = trained(settings), trained(settings | answer["offer"]["settings"])
    before, after = plain_cost(old, "squared"), plain_cost(new, "squared")
    assert short_powers(f"was {after:.3g} instead of {before:.3g}. ") in answer["words"]
    assert short_powers(f"chart will show {new.cost[-1]:.3g}.") in answer["words"]


def test_costs_are_compared_by_the_viewers_loss_when_the_offer_has_another():
    settings = settings_of("dataset=and init=typed w=-10;-10 theta=-10")
    answer = advice_for(settings)[0]
    new = trained(settings | answer["offer"]["settings"])
    assert new.config.loss == "cross_entropy"
    assert short_powers(f"was {plain_cost(new, 'squared'):.3g} instead of") in answer["words"]


def test_typed_weights_and_centres_are_replaced_only_by_an_offer_that_says_so():
    kept = advised("dataset=xor init=typed w=2,-2;-2,2|2;2 theta=-1,-1|-1 rate=0.001")
    assert kept["offer"]["settings"]["init"] == "typed"
    assert not {"w", "theta", "hidden", "x", "y", "dataset", "upload_key"} & kept["offer"]["settings"].keys()
    assert REPLACES not in kept["words"]
    assert REPLACES in advised(TWINS)["words"]
    assert REPLACES in advised("method=rbf centers=9,9;8,8")["words"]


def test_a_table_is_tried_at_its_own_starting_values_and_its_key_stays_on_the_server():
    table = Table("".join(f"{n % 7},{n % 11},{'ab'[n % 7 > 3]}\n" for n in range(60)).encode(), Reading())
    upload = UploadedTable(table, make_plan(table), {"rate": "0.37", "epochs": "100"})
    answer = advice_for(upload.settings | {"rate": "1e-7"})[0]
    assert answer["offer"]["label"] == "Try “Learning rate: 0.37”"
    assert upload.key not in str(answer)


def test_if_nothing_helps_it_says_so(monkeypatch):
    monkeypatch.setattr(advice, "MAX_TRIALS", 12)
    answer = advised("dataset=typed x=0;0;1;1 y=0;1;0;1 epochs=30")
    assert (answer["offer"], answer["words"]) == (None, "Changes tried: 12. None of them clearly helps.")


def test_a_run_too_large_to_try_gets_no_offer():
    data = bpviz.load_dataset("digits")
    upload = UploadedRun(bpviz.train(data, bpviz.Config(hidden=(450,), epochs=0)))
    answer = advice_for(upload.settings)[0]
    assert answer["offer"] is None
    assert "too large" in answer["words"]


@pytest.mark.slow
def test_a_trial_that_was_cut_short_is_offered_with_its_limit():
    answer = advised("dataset=xor hidden= epochs=1000000", epoch=500)
    assert f"Epoch limit: {answer['offer']['settings']['epochs']}”" in answer["offer"]["label"]


def test_a_sound_run_that_was_stopped_is_told_to_go_on():
    assert advised("dataset=xor", epoch=2)["offer"] == {"label": "Continue the training", "settings": {}}


def test_the_answer_is_the_same_in_the_smallest_pieces_and_when_a_trial_is_dropped_to_make_room():
    experiment, service, held = Experiment({"dataset": "xor", "epochs": "10"}), Service(), []
    ask = asker(service, experiment, 0)
    while not (answer := ask())["finished"]:
        held.append(len(service.cache.entries))
        if len(held) == 5:
            service.cache.remove(list(service.cache.entries)[1])
    assert len(held) > 400  # an update at a time
    assert max(held) == 2  # and one trial, which the cache counts
    assert len(service.cache.entries) == 1
    assert answer == asker(Service(), experiment, math.inf)()


def test_a_search_keeps_no_upload_alive_and_leaves_a_saved_run_as_it_was():
    upload = UploadedRun(trained({"dataset": "xor", "epochs": "10"}))
    service, recording = Service(), upload.recording
    assert asker(service, Experiment(upload.settings), math.inf)()["offer"]
    assert recording.history.last.epoch == 10
    upload = weakref.ref(upload)
    gc.collect()
    assert upload() is None
