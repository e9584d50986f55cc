"""The settings as controls that any host can draw. Values and choices are text, in the form that a link uses."""

from collections.abc import Iterable
from typing import NamedTuple

from bpviz.data.encoding import DERIVED
from bpviz.equations.display import Display, choice_name
from bpviz.errors import InputError
from bpviz.experiments.settings import SETTINGS, SWITCH, Setting
from bpviz.text import t
from bpviz.validation import Range
from bpviz.views.common.state import ExperimentState

FOLDED = ("data", "network", "training", "stopping")
_RATES = [float(f"{digit}e{power}") for power in range(-9, 3) for digit in (1, 2, 5)]


class Control(NamedTuple):
    """A setting's control. Numbers are typed as text, so that an invalid one stays in its box beside our message."""

    name: str  # of the setting
    key: str  # one setting may have a control for each layer
    kind: str  # text, switch, slider, menu, buttons or several
    label: str
    help: str
    value: str
    choices: tuple[tuple[str, str], ...] = ()  # each with its name
    empty: str = ""  # what an empty box means
    bounds: tuple[float, ...] = ()  # a slider's ends and its step
    steps: tuple[tuple[str, str], ...] = ()  # the next round value down and up, each with its button's name


def controls(state: ExperimentState, names: Iterable[str], display: Display) -> list[Control]:
    """The controls of the named settings, leaving out those that do not apply to the experiment."""
    applying = (SETTINGS[name] for name in names if SETTINGS[name].applies(state.draft.texts))
    return [control for setting in applying for control in _controls(state, setting, display)]


def groups(state: ExperimentState, display: Display) -> list[tuple[str, str, list[Control]]]:
    """The name, the title and the controls of each group: first the main one, then the collapsible ones."""
    method, found = state.draft.texts["method"], []
    for group in ("main", *FOLDED):
        title = t(f"group.{group}", display.lang)
        if group == SETTINGS["method"].group and method != SETTINGS["method"].default:
            title = t("setting.phrase", display.lang, name=title, value=choice_name("method", method, display))
        if own := controls(state, (name for name, one in SETTINGS.items() if one.group == group), display):
            found.append((group, title, own))
    return found


def control_of(setting: Setting, value: str, display: Display, offered: Iterable[str] = ()) -> Control:
    """One control. `offered` are its choices, if it has any."""
    name, accepts, lang = setting.name, setting.accepts, display.lang
    control = Control(name, name, "text", t(f"setting.{name}.label", lang), t(f"setting.{name}.help", lang), value)
    if accepts == SWITCH:
        return control._replace(kind="switch")
    if isinstance(accepts, Range) and setting.slider_step:
        bounds = map(int if accepts.whole else float, (accepts.low, accepts.high, setting.slider_step))
        return control._replace(kind="slider", bounds=tuple(bounds))
    if name == "derived" or isinstance(accepts, tuple):
        kind = {"derived": "several", "update": "buttons", "reduce": "buttons"}.get(name, "menu")
        choices = DERIVED if name == "derived" else offered
        return control._replace(kind=kind, choices=tuple((one, choice_name(name, one, display)) for one in choices))
    if name == "rate":
        labels = (t(f"setting.rate.{way}", lang) for way in ("lower", "raise"))
        return control._replace(steps=tuple(zip(neighbouring_rates(value), labels, strict=True)))
    return control._replace(empty=t(f"setting.{setting.empty}", lang) if setting.empty else "")


def neighbouring_rates(text: str) -> tuple[str, str]:
    """The next learning rates below and above one, in the series 1, 2, 5, 10. An invalid one counts as the default."""
    setting = SETTINGS["rate"]
    try:
        rate = float(setting.clean(text))
    except InputError:
        rate = float(setting.default)
    lower = max((one for one in _RATES if one < rate), default=rate)
    higher = min((one for one in _RATES if one > rate), default=rate)
    return setting.clean(repr(lower)), setting.clean(repr(higher))


def _controls(state: ExperimentState, setting: Setting, display: Display) -> list[Control]:
    """A setting's controls. A per-layer setting has one menu for all layers, whose last choice adds one for each."""
    name, text = setting.name, state.draft.texts[setting.name]
    choices = setting.accepts if isinstance(setting.accepts, tuple) else ()
    control = control_of(setting, text, display, [choice for choice in choices if state.offers(name, choice)])
    given, layers = text.split(","), len(state.experiment.config.hidden)
    if not setting.per_layer or max(layers, len(given)) < 2:
        return [control]
    each = (text if len(given) > 1 else ",".join(given * layers), t(f"setting.{name}.each", display.lang))
    menus = [
        control._replace(
            key=f"{name}.{n}",
            label=t("layer.hidden", display.lang, n=n + 1),
            help="",
            choices=tuple((",".join([*given[:n], one, *given[n + 1 :]]), label) for one, label in control.choices),
        )
        for n in range(len(given) if len(given) > 1 else 0)
    ]
    return [control._replace(choices=(*control.choices, each)), *menus]


def setting_phrase(name: str, value: str, display: Display) -> str:
    """A setting and its value, as the controls write them."""
    accepts, lang = SETTINGS[name].accepts, display.lang
    if accepts == SWITCH or not value:
        value = t(f"setting.{value or SETTINGS[name].empty or 'none'}", lang)
    elif isinstance(accepts, tuple):
        value = ", ".join(choice_name(name, choice, display) for choice in value.split(","))
    return t("setting.phrase", lang, name=t(f"setting.{name}.label", lang), value=value)
