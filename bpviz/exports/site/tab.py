"""One tab of the static site. This runs in its worker, and does what Streamlit's pages do in the dashboard."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from bpviz.engine.methods.base import METHODS
from bpviz.errors import InputError
from bpviz.experiments.presets import DEFAULT_DATASET
from bpviz.experiments.settings import Texts, starting_values
from bpviz.explain.display import Display
from bpviz.explain.lessons.library import Library
from bpviz.explain.notation import NOTATIONS
from bpviz.exports.downloads import DOWNLOADS
from bpviz.service.packet import Packet
from bpviz.service.pages.controls import groups
from bpviz.service.pages.lessons import Reading
from bpviz.service.pages.scenes import grant, page_scene
from bpviz.service.pages.state import ExperimentState
from bpviz.service.scene import strings
from bpviz.service.service import Service
from bpviz.text import LANGUAGES, Message, t
from bpviz.validation import one_of

PAGES = ("train", "step", "compare", "check", "lessons")
CHOICES = {"notation": tuple(NOTATIONS), "lang": LANGUAGES}
SLICE = 0.012  # seconds; a changed setting waits for the answer that is under way
BUDGET = 400_000_000  # bytes, which a phone's browser can spare


class SiteState(ExperimentState):
    """There is no SciPy in the browser, so Adam stands in for its optimisers."""

    replaced = False

    def open(self, link: Mapping[str, str]) -> None:
        """No upload will ever arrive here, so a link that needs one opens the default run, and says why."""
        super().open(link)
        if self.awaited:
            super().open({})
            self.note(Message("error.needs_dashboard"))

    def offers(self, name: str, choice: str) -> bool:
        """Nothing that needs SciPy."""
        return super().offers(name, choice) and not (name == "method" and METHODS[choice].needs_scipy)

    def _adopt(self, values: Texts) -> bool:
        dataset = values.get("dataset", DEFAULT_DATASET)
        method = values.get("method") or starting_values(dataset)["method"]
        adam = (
            {}
            if self.offers("method", method)
            else {"method": "adam", "rate": starting_values(dataset, "adam")["rate"]}
        )
        self.replaced = bool(adam) or (dataset, method) == ("digits", "adam")
        if adam and dataset == "digits" and values.get("epochs") in (None, starting_values(dataset)["epochs"]):
            adam["epochs"] = "20"  # each takes about a second here
        self.draft.texts |= adam
        return super()._adopt({**values, **adam})


class Tab:
    """Each of its public methods answers one kind of message. All but `report` and `ask` give the page anew."""

    def __init__(self, library: Library, lang: str) -> None:
        self.service = Service(DOWNLOADS)
        self.service.cache.budget = BUDGET
        self.own = SiteState(self.service)
        self.reading = Reading(SiteState(self.service), lambda: library)
        self.page, self.presenting = "train", False
        self.display = self._usual = Display(lang)

    @property
    def state(self) -> ExperimentState:
        """That of the page on screen."""
        return self.reading.state if self.page == "lessons" else self.own

    def open(self, page: str, link: Mapping[str, str], own: Mapping[str, str] | None = None) -> bytes:
        """Follow a URL. `own` is the link of the viewer's own experiment, from before a reload."""
        self.page, self.presenting, self.display = one_of("page", page, PAGES), False, self._usual
        if own and page == "lessons":
            self.own.open(own)
        (self.reading.follow if page == "lessons" else self.own.open)(link)
        return self.choose(link)

    def choose(self, choices: Mapping[str, str]) -> bytes:
        """Another language, notation or view."""
        self.presenting = choices.get("present", "on" * self.presenting) == "on"
        for name in CHOICES.keys() & choices.keys():
            try:
                self.display = self.display._replace(**{name: one_of(name, choices[name], CHOICES[name])})
            except InputError as error:
                self.state.note(error.message)
        return self._packet()

    def turn(self, page: str) -> bytes:
        """Another page, as it was left."""
        self.page = one_of("page", page, PAGES)
        return self._packet()

    def wish(self, wish: Mapping[str, Any]) -> bytes:
        """What the player or the form asks for."""
        if wish.get("page") == "lessons":
            self.reading.follow(wish.get("link", {}))
        elif "page" in wish:
            self.own.take_over(self.state, wish)
        elif self.page == "lessons":
            self.reading.grant(wish)
        else:
            grant(self.own, wish)
        return self.turn(wish.get("page", self.page))

    def report(self, moment: Mapping[str, object]) -> bytes:
        """Where the player stands. The answer has the link that leads there."""
        self.state.hear(moment)
        return Packet(self._links(), {}).to_bytes()

    def catch_up(self) -> bytes:
        """Train as far as the stored run, which the viewer may have played meanwhile."""
        self.state.reach(self.state.experiment.config.epochs * (self.page == "train"))
        return self.report({})

    def ask(self, token: str, limit: int, question: str, query: Mapping[str, object]) -> bytes:
        """One of the player's questions."""
        return self.service.answer(token, limit, question, {name: str(value) for name, value in query.items()}, SLICE)

    def _links(self) -> dict[str, object]:
        display = {name: value for name, value in self.display._asdict().items() if value != getattr(self._usual, name)}
        link = self.reading.link() if self.page == "lessons" else self.own.link()
        link |= display | ({"present": "on"} if self.presenting else {})
        return {"page": self.page, "link": link, "own": self.own.link()}

    def _packet(self) -> bytes:
        state, lang, scene, notes = self.state, self.display.lang, Packet({}, {}), []
        try:
            scene = self._scene()
        except InputError as error:
            notes.append(error.message)
        if isinstance(state, SiteState) and state.replaced:
            notes.append(Message("site.by_adam"))
        notes += state.notices(self.page)
        problems = [*state.problems, Message("app.kept")] if state.problems else []
        form = (
            [] if self.page == "lessons" or (self.page == "check" and state.practising) else groups(state, self.display)
        )
        shell = {
            **self._links(),
            "part": state.moment["part"],
            "presenting": self.presenting,
            "display": self.display._asdict(),
            "pages": [(name, t(f"page.{name}", lang)) for name in PAGES],
            "choices": {name: [(one, t(f"{name}.{one}", lang)) for one in all_] for name, all_ in CHOICES.items()},
            "groups": [(name, title, [one._asdict() for one in controls]) for name, title, controls in form],
            "problems": " ".join(problem.render(lang) for problem in problems),
            "notes": " ".join(note.render(lang) for note in notes),
            "text": strings("site.", lang) | {key: t(key, lang) for key in _BORROWED},
            "linkText": strings("link.", lang),
        }
        return scene.join(Packet({"shell": shell}, {})).to_bytes()

    def _scene(self) -> Packet:
        lessons = self.page == "lessons"
        if lessons:
            self.reading.refresh()
        state, display = self.state, self.reading.display(self.display) if lessons else self.display
        if self.page == "check" and state.moment["part"] == "code":
            raise InputError("needs_dashboard")
        job = self.reading.scene() if lessons else page_scene(self.page, state)
        token, limit = self.service.open(state.experiment), state.experiment.config.epochs
        with self.service.request(token, limit, {**state.moment, **display._asdict()}, SLICE / 12) as request:
            packet = job(request)
        return Packet({"run": [token, limit]}, {}).join(state.present(packet, f"{self.page} {token} {limit}", display))


_BORROWED = (
    "tools.present",
    "lang.label",
    "notation.label",
    *(f"diagnose.page.{key}" for key in ("part", "gradient", "hand")),
)


def serve(library: str, lang: str) -> Callable[[str], bytes]:
    """For the worker: a function from a message, which is a method's name and its arguments as JSON, to the answer."""
    chapters, lessons = json.loads(library)
    tab = Tab(Library(chapters, lessons, []), lang)

    def answer(message: str) -> bytes:
        name, *arguments = json.loads(message)
        packet: bytes = getattr(tab, name)(*arguments)
        return packet

    return answer
