"""The lesson that a viewer is reading. It has an experiment of its own, so theirs is left alone."""

from collections.abc import Callable, Mapping
from typing import Any

from bpviz.errors import InputError
from bpviz.experiments.experiment import Experiment
from bpviz.experiments.moment import START
from bpviz.experiments.uploads import UPLOADED
from bpviz.explain.display import Display
from bpviz.explain.lessons.lesson import Lesson, link_of, words_in
from bpviz.explain.lessons.library import Library
from bpviz.service.dragging import weight_scene
from bpviz.service.packet import Packet
from bpviz.service.pages.controls import controls
from bpviz.service.pages.scenes import Scene, grant, page_scene
from bpviz.service.pages.state import ExperimentState
from bpviz.service.questions import Request
from bpviz.service.scene import step_scene
from bpviz.text import Message, t
from bpviz.validation import one_of, quote


class Reading:
    """`library` is asked anew for each page, so a lecturer sees their edits."""

    def __init__(self, state: ExperimentState, library: Callable[[], Library]) -> None:
        self.state, self.library = state, library
        self.name = self.variant = ""
        self._opened: dict[str, str] = {}

    @property
    def lesson(self) -> Lesson:
        """The one that is open."""
        return self._library.lessons[self.name]

    def refresh(self) -> None:
        """Call this before a page is drawn. It opens the first lesson if none is open, or a changed file anew."""
        self._library = self.library()
        if self.name not in self._library.lessons:
            self.follow({})
        elif self._opened and self._opened != link_of(self.lesson, self.variant):
            self.follow({"lesson": self.name})

    def follow(self, link: Mapping[str, str]) -> None:
        """Open a lesson. The link's other parameters go on top of the lesson's own."""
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

    def grant(self, wish: Mapping[str, Any]) -> None:
        """Another variant keeps what the reader has set, unless it is about that very setting."""
        if "variant" in wish:
            free = set(self.lesson["controls"]).difference(*self.lesson["variants"].values())
            kept = {name: text for name, text in self.link().items() if name in free}
            self.follow({"lesson": self.name, "variant": wish["variant"], **kept})
        elif "lesson" in wish:
            self.follow({"lesson": wish["lesson"]})
        elif "reset" in wish:
            self.follow(self._opening_link())
        else:
            grant(self.state, wish)

    def link(self) -> dict[str, str]:
        """The lesson's name, and whatever differs from how it opens."""
        given, now = link_of(self.lesson, self.variant), self.state.experiment.texts | self.state.moment
        opening = START | given | Experiment(given).texts
        return self._opening_link() | {name: text for name, text in now.items() if text != opening[name]}

    def display(self, chosen: Display) -> Display:
        """A lesson may be written in one notation."""
        notation = "han-kamber" if self.lesson["page"] == "weight" else self.lesson["notation"]
        return chosen._replace(notation=notation or chosen.notation)

    def scene(self) -> Scene:
        """The lesson's page, with its words."""
        lesson, state = self.lesson, self.state
        own_run = state.experiment.key == Experiment(link_of(lesson, self.variant)).key
        page = None if lesson["page"] == "weight" else page_scene(lesson["page"], state)

        def own_page(ask: Request) -> Packet:
            if not page:
                return weight_scene(ask.run, lesson, ask.display)
            if lesson["printed"] and lesson["page"] == "step" and own_run:
                return step_scene(ask.train(max(1, ask["epoch"])), ask.query, ask.display, lesson["printed"])
            return page(ask)

        def scene(ask: Request) -> Packet:
            try:
                packet, refusal = own_page(ask), ""
            except InputError as error:  # a link's settings may not suit that page, but all suit Train
                packet, refusal = page_scene("train", state)(ask), error.message.render(ask.display.lang)
            return packet.join(Packet({"lesson": self._described(ask.display) | {"refusal": refusal}}, {}))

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
