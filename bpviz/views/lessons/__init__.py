"""Lessons: how does it work? The open lesson has its own experiment, and does not change the viewer's."""

from collections.abc import Callable, Mapping

import numpy as np

from bpviz.equations.display import Display
from bpviz.errors import InputError
from bpviz.experiments.experiment import Experiment
from bpviz.experiments.moment import START
from bpviz.experiments.uploads import UPLOADED
from bpviz.lessons.lesson import Lesson, link_of, words_in
from bpviz.lessons.library import Library
from bpviz.text import Message, t
from bpviz.validation import one_of, quote
from bpviz.views.common.controls import controls
from bpviz.views.common.packet import Packet
from bpviz.views.common.page import Handler, change_settings
from bpviz.views.common.request import Request
from bpviz.views.common.state import Action, ExperimentState
from bpviz.views.lessons.one_weight import dragged, weight_scene
from bpviz.views.pages import PAGES
from bpviz.views.step import step_scene


class Reading:
    """The open lesson and variant. `library` is called for each page, so that a lecturer sees their edits."""

    def __init__(self, state: ExperimentState, library: Callable[[], Library]) -> None:
        self.state, self.library = state, library
        self.name = self.variant = ""
        self._opened: dict[str, str] = {}

    @property
    def lesson(self) -> Lesson:
        """The open lesson."""
        return self._library.lessons[self.name]

    def refresh(self) -> None:
        """Open the first lesson if none is open, or reopen one whose file has changed. Call it before each page."""
        self._library = self.library()
        if self.name not in self._library.lessons:
            self.follow({})
        elif self._opened and self._opened != link_of(self.lesson, self.variant):
            self.follow({"lesson": self.name})

    def follow(self, link: Mapping[str, str]) -> None:
        """Open the lesson that a link names. The link's other parameters override the lesson's own."""
        self._library, problems = self.library(), []
        self.name, self.variant = next(iter(self._library.lessons)), ""
        if link.get("dataset", "").strip().lower() in UPLOADED:
            link, problems = {"lesson": link.get("lesson", "")}, [Message("error.own_data_gone")]
        try:
            if (name := link.get("lesson") or self.name) not in self._library.lessons:
                raise InputError("lesson_unknown", value=quote(name))
            self.name = name
            if variants := self.lesson["variants"]:
                self.variant = next(iter(variants))
                self.variant = one_of("variant", link.get("variant", self.variant), variants)
        except InputError as error:
            problems.append(error.message)
        self._opened = link_of(self.lesson, self.variant)
        self.state.open(self._opened | dict(link))
        self.state.problems += problems

    def apply(self, action: Action) -> None:
        """Apply an action. Switching the variant keeps the reader's settings, except those that the variants set."""
        if "variant" in action:
            free = set(self.lesson["controls"]).difference(*self.lesson["variants"].values())
            kept = {name: text for name, text in self.link().items() if name in free}
            self.follow({"lesson": self.name, "variant": action["variant"], **kept})
        elif "lesson" in action:
            self.follow({"lesson": action["lesson"]})
        elif "reset" in action:
            self.follow(self._opening_link())
        else:
            page = PAGES.get(self.lesson["page"])
            (page.apply if page else change_settings)(self.state, action)

    def link(self) -> dict[str, str]:
        """The lesson's name, and the parameters that differ from its opening state."""
        given, now = link_of(self.lesson, self.variant), self.state.experiment.texts | self.state.moment
        opening = START | given | Experiment(given).texts
        return self._opening_link() | {name: text for name, text in now.items() if text != opening[name]}

    def display(self, chosen: Display) -> Display:
        """The viewer's display choices, with the lesson's notation if it has one."""
        notation = "han-kamber" if self.lesson["page"] == "weight" else self.lesson["notation"]
        return chosen._replace(notation=notation or chosen.notation)

    def prepare(self) -> Handler:
        """Like `Page.prepare`, for the lesson's page with the lesson's text added."""
        lesson, state = self.lesson, self.state
        own_run = state.experiment.key == Experiment(link_of(lesson, self.variant)).key
        page = None if lesson["page"] == "weight" else PAGES[lesson["page"]].prepare(state)

        def own_page(request: Request) -> Packet:
            if not page:
                return weight_scene(request.run, lesson, request.display)
            if lesson["printed"] and lesson["page"] == "step" and own_run:
                return step_scene(
                    request.train(max(1, request["epoch"])), request.query, request.display, lesson["printed"]
                )
            return page(request)

        def scene(request: Request) -> Packet:
            try:
                packet, refusal = own_page(request), ""
            except InputError as error:  # a link's settings may not suit that page, but all suit Train
                packet, refusal = PAGES["train"].prepare(state)(request), error.message.render(request.display.lang)
            return packet.join(Packet({"lesson": self._described(request.display) | {"refusal": refusal}}, {}))

        return scene

    def _opening_link(self) -> dict[str, str]:
        return {"lesson": self.name} | ({"variant": self.variant} if self.variant else {})

    def _described(self, display: Display) -> dict[str, object]:
        lesson, (chapters, lessons, faults), lang = self.lesson, self._library, display.lang
        contents = [
            {
                "title": t(f"lessons.chapter.{chapter}", lang),
                "lessons": [{"name": name, "title": words_in(lessons[name], lang)["title"]} for name in names],
            }
            for chapter, names in chapters.items()
        ]
        return {
            **words_in(lesson, lang),
            "name": self.name,
            "variant": self.variant,
            "variants": list(lesson["variants"]),
            "chapters": contents,
            "faults": [fault.render(lang) for fault in faults],
            "hide": lesson["hide"],
            "reveal": lesson["reveal"],
            "controls": [control._asdict() for control in controls(self.state, lesson["controls"], display)],
            "changed": self.state.experiment.texts != Experiment(link_of(lesson, self.variant)).texts,
            "otherNotation": bool(lesson["printed"]) and not lesson["notation"] and display.notation != "han-kamber",
            "printedErrors": sorted((int(float(epoch)), text) for epoch, text in lesson["printed_errors"].items()),
        }


def _dragged(request: Request) -> Packet:
    return dragged(
        request.run, request.query["drag"], float(request.query["value"]), request.query.get("lines", "").split("\n")
    )


def _mean_errors(request: Request) -> Packet:
    """The mean of |T − O| at each requested epoch that has been trained."""
    epochs = list(map(int, request.query["epochs"].split(",")[:20]))
    run = request.train(max(epochs))
    residuals = [
        run.data.y - run.network_at(epoch).predict(run.data.x) for epoch in sorted(epochs) if epoch <= run.epochs
    ]
    finished = bool(run.stop_reason) or len(residuals) == len(epochs)
    return Packet({"finished": finished}, {"errors": np.array([np.abs(residual).mean() for residual in residuals])})


REQUESTS = {"dragged": _dragged, "mean_errors": _mean_errors}
