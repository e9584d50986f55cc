"""One tab of the static site. This runs in its worker, and passes the page's messages on to a session."""

import json
from collections.abc import Callable, Mapping

from bpviz.engine.methods.base import METHODS
from bpviz.errors import InputError
from bpviz.experiments.presets import DEFAULT_DATASET
from bpviz.experiments.settings import Texts, starting_values
from bpviz.hosts.downloads import DOWNLOADS
from bpviz.lessons.library import Library
from bpviz.service.service import Service
from bpviz.service.session import DISPLAY_CHOICES, PAGE_NAMES, Session
from bpviz.text import Message, t
from bpviz.views.common.controls import groups
from bpviz.views.common.packet import Packet
from bpviz.views.common.scene import strings
from bpviz.views.common.state import Action, ExperimentState

SLICE = 0.012  # seconds; a changed setting waits for the response that is under way
BUDGET = 400_000_000  # bytes, which a phone's browser can spare


class SiteState(ExperimentState):
    """An experiment on the site. There is no SciPy in the browser, so Adam replaces its optimisers."""

    replaced = False

    def open(self, link: Mapping[str, str]) -> None:
        """No upload will ever arrive here, so a link that needs one opens the default run, and says why."""
        super().open(link)
        if self.awaited:
            super().open({})
            self.note(Message("error.needs_dashboard"))

    def offers(self, name: str, choice: str) -> bool:
        """Whether a control has this choice, which here must not need SciPy."""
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
    """Each public method handles one kind of message. All but `report`, `catch_up` and `respond` return the page."""

    def __init__(self, library: Library, lang: str) -> None:
        self.service = Service(DOWNLOADS)
        self.service.cache.budget = BUDGET
        self.session = Session(lambda: SiteState(self.service), lambda: library, lang)

    def open(self, page: str, link: Mapping[str, str], own: Mapping[str, str] | None = None) -> bytes:
        """Follow a URL. `own` is the link of the viewer's own experiment, from before a reload."""
        if own and page == "lessons":
            self.session.state.open(own)
        self.session.open(page, link)
        return self._page()

    def choose(self, choices: Mapping[str, str]) -> bytes:
        """Change the language, the notation or the presentation view."""
        self.session.read_display({**self.session.display_link(), **choices})
        return self._page()

    def navigate(self, page: str) -> bytes:
        """Go to another page."""
        self.session.navigate(page)
        return self._page()

    def apply(self, action: Action) -> bytes:
        """Do what the viewer asks for in the player or the form."""
        self.session.apply(action)
        return self._page()

    def report(self, moment: Mapping[str, object]) -> bytes:
        """Note the player's moment, and return the link that leads there."""
        self.session.page_state.handle_report(moment)
        return Packet(self._links(), {}).to_bytes()

    def catch_up(self, epoch: int) -> bytes:
        """Train as far as the stored page's run, which is on screen, and which the viewer may have played meanwhile."""
        self.session.page_state.reach(epoch)
        return self.report({})

    def respond(self, token: str, limit: int, name: str, query: Mapping[str, object]) -> bytes:
        """The response to one of the player's requests."""
        return self.service.respond(token, limit, name, {key: str(value) for key, value in query.items()}, SLICE)

    def _links(self) -> dict[str, object]:
        return {"page": self.session.page, "link": self.session.link(), "own": self.session.state.link()}

    def _page(self) -> bytes:
        """The scene, if there is one, and the shell around it."""
        try:
            scene, notes = self._scene(), []
        except InputError as error:
            scene, notes = Packet({}, {}), [error.message]
        return scene.join(Packet({"shell": self._shell(notes)}, {})).to_bytes()

    def _scene(self) -> Packet:
        session, state = self.session, self.session.page_state
        if session.page == "check" and state.moment["part"] == "code":
            raise InputError("needs_dashboard")
        make_scene = session.prepare()
        token, limit = self.service.open(state.experiment), state.experiment.config.epochs
        with self.service.request(token, limit, session.scene_query(), SLICE / 12) as request:
            scene = state.present(make_scene(request), f"{session.page} {token} {limit}", session.page_display)
        return Packet({"run": [token, limit]}, {}).join(scene)

    def _shell(self, notes: list[Message]) -> dict[str, object]:
        """The navigation, the form and the messages."""
        session, state, lang = self.session, self.session.page_state, self.session.display.lang
        notes = [*notes, *([Message("site.by_adam")] if state.replaced else []), *state.notices(session.page)]
        problems = [*state.problems, Message("app.kept")] if state.problems else []
        form = groups(state, session.display) if session.has_controls else []
        return {
            **self._links(),
            "part": state.moment["part"],
            "presenting": session.presenting,
            "display": session.display._asdict(),
            "pages": [(name, t(f"page.{name}", lang)) for name in PAGE_NAMES],
            "choices": {
                name: [(choice, t(f"{name}.{choice}", lang)) for choice in choices]
                for name, choices in DISPLAY_CHOICES.items()
            },
            "groups": [(name, title, [one._asdict() for one in controls]) for name, title, controls in form],
            "problems": " ".join(problem.render(lang) for problem in problems),
            "notes": " ".join(note.render(lang) for note in notes),
            "text": strings("site.", lang) | {key: t(key, lang) for key in _BORROWED},
            "linkText": strings("link.", lang),
        }


_BORROWED = (
    "tools.present",
    "tools.display",
    "lang.label",
    "notation.label",
    *(f"diagnose.page.{key}" for key in ("part", "gradient", "hand")),
)


def serve(library: str, lang: str) -> Callable[[str], bytes]:
    """Return the worker's handler. A message is a JSON list of a `Tab` method's name and its arguments."""
    chapters, lessons = json.loads(library)
    tab = Tab(Library(chapters, lessons, []), lang)

    def handle(message: str) -> bytes:
        name, *arguments = json.loads(message)
        packet: bytes = getattr(tab, name)(*arguments)
        return packet

    return handle
