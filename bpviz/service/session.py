"""One browser tab's session, for any host: the open page, the language, the experiments, and the link to all that."""

from collections.abc import Callable, Mapping
from typing import Generic, TypeVar

from bpviz.equations.display import Display
from bpviz.equations.notation import NOTATIONS
from bpviz.errors import InputError
from bpviz.lessons.library import Library
from bpviz.text import LANGUAGES, Message
from bpviz.validation import one_of
from bpviz.views.common.page import Handler
from bpviz.views.common.state import Action, ExperimentState
from bpviz.views.lessons import Reading
from bpviz.views.pages import PAGES

PAGE_NAMES = (*PAGES, "lessons")  # the first is the home page
DISPLAY_CHOICES = {"notation": tuple(NOTATIONS), "lang": LANGUAGES}

State = TypeVar("State", bound=ExperimentState)


class Session(Generic[State]):
    """`state` is the viewer's own experiment. A lesson uses `lesson_state` instead, and never changes `state`."""

    def __init__(self, new_state: Callable[[], State], library: Callable[[], Library], browser_lang: str) -> None:
        self.state, self.lesson_state = new_state(), new_state()
        self.reading = Reading(self.lesson_state, library)
        self.page = PAGE_NAMES[0]
        self.display = self._default_display = Display(browser_lang)
        self.presenting = False

    @property
    def in_lesson(self) -> bool:
        """Whether the open page is Lessons."""
        return self.page not in PAGES

    @property
    def page_state(self) -> State:
        """The experiment that the open page shows."""
        return self.lesson_state if self.in_lesson else self.state

    @property
    def page_display(self) -> Display:
        """The viewer's language and notation, unless the open lesson is written in one notation."""
        return self.reading.display(self.display) if self.in_lesson else self.display

    @property
    def has_controls(self) -> bool:
        """Whether the settings are shown beside the open page. Some parts of Check do not depend on them."""
        independent = self.page == "check" and (self.state.practising or self.state.moment["part"] == "code")
        return not self.in_lesson and not independent

    def open(self, page: str, link: Mapping[str, str]) -> None:
        """Open a URL. An invalid parameter is ignored, and reported in the experiment's `problems`."""
        self.navigate(page)
        (self.reading.follow if self.in_lesson else self.state.open)(link)
        self.page_state.problems += self.read_display(link)

    def navigate(self, page: str) -> None:
        """Switch to another page, keeping that page's state."""
        self.page = one_of("page", page, PAGE_NAMES)

    def read_display(self, link: Mapping[str, str]) -> list[Message]:
        """Read the language, the notation and the presentation view from a link. Returns what is wrong with them."""
        self.display, self.presenting, problems = self._default_display, link.get("present") == "on", []
        for name, choices in DISPLAY_CHOICES.items():
            try:
                if name in link:
                    self.display = self.display._replace(**{name: one_of(name, link[name], choices)})
            except InputError as error:
                problems.append(error.message)
        return problems

    def apply(self, action: Action) -> None:
        """Apply an action from the player. An action with a `page` also navigates there."""
        self.page_state.move(action.get("moment", {}))
        if (notation := action.get("link", {}).get("notation")) in NOTATIONS:
            self.display = self.display._replace(notation=notation)
        if action.get("page") == "lessons":
            self.reading.follow(action.get("link", {}))
        elif "page" in action:
            self.state.take_over(self.page_state, action)
        elif self.in_lesson:
            self.reading.apply(action)
        else:
            PAGES[self.page].apply(self.state, action)
        self.navigate(action.get("page", self.page))

    def prepare(self) -> Handler:
        """Do the open page's slow work, and return a quick function that makes its scene from `scene_query`."""
        if not self.in_lesson:
            return PAGES[self.page].prepare(self.state)
        self.reading.refresh()
        return self.reading.prepare()

    def scene_query(self) -> dict[str, str]:
        """The arguments of the request for the open page's scene."""
        return {**self.page_state.moment, **self.page_display._asdict()}

    def display_link(self) -> dict[str, str]:
        """The URL parameters that `read_display` reads, where they are not the defaults."""
        defaults = self._default_display._asdict()
        link = {name: value for name, value in self.display._asdict().items() if value != defaults[name]}
        return link | ({"present": "on"} if self.presenting else {})

    def link(self) -> dict[str, str]:
        """The URL parameters that reproduce what is on screen."""
        return (self.reading.link() if self.in_lesson else self.state.link()) | self.display_link()
