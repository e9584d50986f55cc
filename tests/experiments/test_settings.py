"""Settings as they are typed, or arrive in a URL."""

import pytest

import bpviz
from bpviz.data.builtin import DATASETS
from bpviz.experiments.conversion import config_from, values_from
from bpviz.experiments.experiment import Experiment
from bpviz.experiments.settings import SETTINGS, read_hidden, starting_values


@pytest.mark.parametrize(
    "text", ["4,4", " 4 , 4 ", "4 4", "4-4", "4 - 4", "4，4", "４、４", "4;4", "4x4", "[4, 4]", "(4, 4,)", "4\t4"]
)
def test_layer_sizes_are_read_however_people_write_them(text):
    assert read_hidden(text) == (4, 4)


@pytest.mark.parametrize("text", ["", " ", "0", "None", "[]"])
def test_nothing_means_no_hidden_layer(text):
    assert read_hidden(text) == ()


@pytest.mark.parametrize(
    ("name", "text", "clean"),
    [
        ("rate", " 0.50 ", "0.5"),
        ("rate", "0,5", "0.5"),
        ("rate", "０．５", "0.5"),
        ("rate", "1e-3", "0.001"),
        ("epochs", "10,000", "10000"),
        ("epochs", "1e3", "1000"),
        ("l2", "-0", "0"),
        ("activation", " ReLU", "relu"),
        ("stop_change", " ", ""),
    ],
)
def test_each_value_has_one_clean_form(name, text, clean):
    assert SETTINGS[name].clean(text) == clean


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("hidden", "4,,x", "“x” in “4,,x”"),
        ("hidden", "4,,4", "“4,,4”"),
        ("hidden", "4.5", "“4.5”"),
        ("hidden", "NaN", "“NaN”"),
        ("hidden", "-4", "1 to 512, not “-4”"),
        ("hidden", "4,0", "1 to 512, not “0”"),
        ("hidden", "1000000", "1 to 512, not “1000000”"),
        ("hidden", "1,024", "“1,024”"),
        ("hidden", "2 " * 11, "limit is 10"),
        pytest.param("hidden", "9" * 5000, "9…", id="5000 digits"),
        ("rate", "-1", "learning rate.*“-1”"),
        ("rate", "NaN", "learning rate.*“NaN”"),
        ("rate", "", "learning rate"),
        ("rate", "1,000", "learning rate"),  # one, or a thousand?
        ("epochs", "2.5", "epochs.*whole"),
        ("epochs", "1e999", "1,000,000"),
        ("dataset", "mnist", "data set.*“mnist”"),
        ("data_seed", "-1", "data seed"),
    ],
)
def test_bad_text_is_refused_with_the_cause(name, text, cause):
    with pytest.raises(bpviz.InputError, match=cause):
        Experiment({name: text})


@pytest.mark.parametrize("name", [name for name in SETTINGS if name != "upload_key"])  # which nobody types
@pytest.mark.parametrize("text", ["{x}", "nan", "-inf"])
def test_every_setting_can_say_what_is_wrong(name, text):
    with pytest.raises(bpviz.InputError) as refusal:
        SETTINGS[name].clean(text)
    assert text in str(refusal.value)


@pytest.mark.parametrize("dataset", DATASETS)
def test_starting_values_are_clean(dataset):
    values = starting_values(dataset)
    assert {name: SETTINGS[name].clean(text) for name, text in values.items()} == values


def test_settings_become_the_config_that_they_describe():
    text = (
        "hidden=3,2 rate=0.1 batch_size=7 activation=relu output=softmax biases=frozen init=epsilon epsilon=0.3 seed=4 "
        "loss=cross_entropy l2=2 reduce=sum shuffle=off epochs=9 stop_change=0.01 stop_error=0 samples=50 test_share=0"
    )
    experiment = Experiment(dict(pair.split("=") for pair in text.split()))
    config = bpviz.Config(
        hidden=(3, 2),
        activation="relu",
        output="softmax",
        loss="cross_entropy",
        l2=2,
        epochs=9,
        seed=4,
        shuffle=False,
        train_biases=False,
        epsilon=0.3,
        method=bpviz.Descent(0.1, 7, "sum"),
        stop_change=0.01,
        stop_error=0,
    )
    assert experiment.config == config
    assert experiment.recording().data.y.shape == (50, 2)
    assert Experiment(experiment.link()).texts == experiment.texts


@pytest.mark.parametrize(("update", "batch_size"), [("case", 1), ("batch", 5), ("epoch", None)])
def test_update_modes_differ_only_in_batch_size(update, batch_size):
    assert Experiment({"update": update, "batch_size": "5"}).config.method.batch_size == batch_size


def test_a_setting_that_does_not_apply_is_ignored():
    assert Experiment({"dataset": "xor", "noise": "x", "lang": "zh"}).key == Experiment({"dataset": "xor"}).key


def test_only_the_epoch_limit_can_differ_within_one_training():
    assert Experiment({"epochs": "7"}).key == Experiment({}).key != Experiment({"seed": "7"}).key


def test_a_configs_values_come_back_as_the_same_config():
    method = bpviz.Descent(0.1, 7, "sum", 0.5)
    config = bpviz.Config(
        (4,), "relu", "softmax", "cross_entropy", 2, 9, 4, False, False, method, True, None, 0.01, 0.1, 0.2, 3
    )
    assert config_from(Experiment({"hidden": "4"}).values | values_from(config)) == config
