import pytest

from bpviz.equations.display import Display, choice_name
from bpviz.experiments.presets import PRESETS
from bpviz.experiments.settings import SETTINGS
from bpviz.text import catalogue
from tests.apps import errors, open_app, scene


@pytest.mark.parametrize("dataset", PRESETS)
def test_every_data_set_opens_with_a_frame(dataset):
    app = open_app(dataset=dataset)
    assert not errors(app)
    assert scene(app)[0]["epochs"] == [0]


def test_every_setting_has_a_label_a_line_of_help_and_named_choices():
    for name, setting in SETTINGS.items():
        if setting.group == "typed":
            continue
        choices = setting.accepts if isinstance(setting.accepts, tuple) and "on" not in setting.accepts else ()
        assert {f"setting.{name}.{part}" for part in ("label", "help")} <= catalogue().keys()
        assert all(choice_name(name, choice, Display()) for choice in choices)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("hidden", "4,,x", "“x”"),
        ("hidden", "1000000", "512"),
        ("hidden", "500,500", "200,000"),
        ("rate", "-1", "learning rate"),
        ("rate", "NaN", "learning rate"),
        ("epochs", "1e9", "1,000,000"),
    ],
)
def test_bad_input_is_named_and_the_last_good_run_stays(name, text, cause):
    app = open_app(dataset="xor", hidden="3")
    before = scene(app)[0]["id"]
    app.text_input(f"setting.{name}").set_value(text).run()
    assert cause in errors(app)
    assert scene(app)[0]["id"] == before
    assert app.text_input(f"setting.{name}").value == text
    assert cause in errors(open_app(**{name: text}))


def test_a_bad_parameter_in_a_link_does_not_cost_the_good_ones():
    app = open_app(dataset="moons", hidden="5 3", update="sometimes", epoch="-4")
    assert "“sometimes”" in errors(app)
    assert "“-4”" in errors(app)
    assert [layer["size"] for layer in scene(app)[0]["graph"]["layers"]] == [2, 5, 3, 1]


def test_a_senseless_pair_is_refused_until_either_half_is_changed():
    app = open_app(dataset="sine")
    app.selectbox("setting.loss").set_value("cross_entropy").run()
    assert "linear output" in errors(app)
    app.selectbox("setting.output").set_value("sigmoid").run()
    assert not errors(app)


def test_choosing_a_data_set_brings_its_starting_settings():
    app = open_app(dataset="xor", rate="0.001")
    app.selectbox("setting.dataset").set_value("spiral").run()
    assert app.text_input("setting.rate").value == PRESETS["spiral"]["rate"]


def test_softmax_gives_two_classes_a_unit_each():
    assert scene(open_app(dataset="xor", output="softmax"))[0]["graph"]["layers"][-1]["size"] == 2


def test_a_link_whose_settings_clash_keeps_its_data_set_and_its_values():
    app = open_app(dataset="iris", hidden="512,512", rate="0.1")
    assert "200,000" in errors(app)
    assert scene(app)[0]["result"]["classes"][0] == "setosa"
    app.text_input("setting.hidden").set_value("5").run()
    assert (errors(app), app.query_params["rate"]) in (("", "0.1"), ("", ["0.1"]))


@pytest.mark.parametrize(
    ("link", "advice"),
    [
        ({"dataset": "sine", "rate": "2"}, "from 2."),
        ({"l2": "1000"}, "Lower λ"),
        ({"dataset": "iris", "scale": "off"}, "scale"),
    ],
)
def test_the_advice_on_divergence_fits_its_cause(link, advice):
    assert advice in scene(open_app(**link))[0]["stops"]["diverged"]
