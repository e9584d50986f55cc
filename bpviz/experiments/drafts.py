"""What the controls currently hold. Settings that a change overwrites are kept, and return if it is undone."""

from contextlib import suppress

from bpviz.errors import InputError
from bpviz.experiments.experiment import Experiment
from bpviz.experiments.presets import METHOD_PRESETS, method_preset
from bpviz.experiments.settings import SETTINGS, Texts, starting_values
from bpviz.experiments.uploads import UPLOADED

OWN_DATA = ("points", "typed", *UPLOADED)


class Draft:
    """The text of every control, valid or not. Its attributes are plain values, so that a browser can store them."""

    def __init__(self, texts: Texts) -> None:
        self.texts = dict(texts)
        self.chosen: list[str] = []  # the settings that the viewer has set, and not a preset, a link or a lesson
        self.set_aside: dict[str, dict[str, str]] = {}  # settings to restore later, by topic

    def change(self, changes: Texts, shown: Experiment) -> None:
        """Apply a viewer's changes, and adjust the settings that depend on them.

        A new data set resets all settings to its starting values, and a new method sets those that it needs. `shown` is
        the experiment on screen.
        """
        changed = {name: text for name, text in changes.items() if text != self.texts[name]}
        if "dataset" in changed:
            self.texts, self.chosen = starting_values(changed["dataset"]), []
        elif "method" in changed:
            self._switch_method(changed["method"], shown)
        if "init" in changed:
            self.set_aside.pop(self._key("layers"), None)
            if changed["init"] == "typed":
                self.texts |= self.set_aside.get("weights", {})
        elif "hidden" in changed:
            self._resize(changed["hidden"])
        self.texts |= changes
        self._fit_activations()
        if "moved" not in changes:
            self._fit_moves(shown)
        self.chosen = list(dict.fromkeys([*self.chosen, *changed]))

    def remember(self, experiment: Experiment) -> None:
        """Keep the experiment's own data and typed weights, so that the viewer can choose them again later."""
        texts = experiment.texts
        if texts["dataset"] in OWN_DATA:
            self.set_aside[texts["dataset"]] = experiment.link()
        if texts["init"] == "typed":
            self.set_aside["weights"] = {name: texts[name] for name in ("w", "theta")}

    def offers(self, name: str, choice: str) -> bool:
        """Whether a menu should offer a choice. Some choices need data or weights that the viewer has given."""
        if choice == self.texts[name] or choice not in ("typed", *UPLOADED):
            return True
        if name == "dataset":
            return choice in self.set_aside
        return "weights" in self.set_aside if choice == "typed" else choice == self.texts["dataset"]

    def _key(self, topic: str) -> str:
        """A key into `set_aside` that is specific to the present data set or upload."""
        return f"{topic} {self.texts['dataset']} {self.texts['upload_key'][:8]}"

    def _switch_method(self, new: str, shown: Experiment) -> None:
        """Undo the old method's preset and apply the new one's, keeping the viewer's values for each."""
        old = self.texts["method"]
        usual = starting_values(self.texts["dataset"], new) | (shown.upload.settings if shown.upload else {})
        self.set_aside[self._key(f"with {old}")] = {name: self.texts[name] for name in METHOD_PRESETS[old]}
        self.texts |= self.set_aside.get(
            self._key(f"before {old}"), {name: usual[name] for name in METHOD_PRESETS[old]}
        )
        self.set_aside[self._key(f"before {new}")] = {name: self.texts[name] for name in METHOD_PRESETS[new]}
        self.texts |= self.set_aside.get(self._key(f"with {new}"), method_preset(self.texts["dataset"], new))

    def _resize(self, hidden: str) -> None:
        """Typed or saved weights fit only their own layers: use random ones for others, and restore them later."""
        if self.texts["init"] in ("typed", "saved"):
            self.set_aside[self._key("layers")] = {name: self.texts[name] for name in ("hidden", "init", "w", "theta")}
            self.texts["init"] = "scaled"
        given = self.set_aside.get(self._key("layers"), {})
        with suppress(InputError):
            if given.get("hidden") == SETTINGS["hidden"].clean(hidden):
                self.texts |= given

    def _fit_moves(self, shown: Experiment) -> None:
        """Weights that were moved by hand belong to one run. Clear them if the settings now give another."""
        moves, self.texts["moved"] = shown.texts["moved"], ""
        with suppress(InputError):
            if moves and Experiment(self.texts | {"moved": moves}).key == shown.key:
                self.texts["moved"] = moves

    def _fit_activations(self) -> None:
        """Give a list of activations one entry for each hidden layer. A new layer repeats the last."""
        names = self.texts["activation"].split(",")
        with suppress(InputError):
            count = max(1, len(SETTINGS["hidden"].read(self.texts["hidden"])))
            if len(names) > 1 and SETTINGS["activation"].applies(self.texts):
                self.texts["activation"] = ",".join((names + names[-1:] * count)[:count])
