"""The interface between a page and the service."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from bpviz.figures.style import Figure
from bpviz.views.common.packet import Packet
from bpviz.views.common.request import Request
from bpviz.views.common.state import Action, ExperimentState, settings_of

Handler = Callable[[Request], Packet]


def change_settings(state: ExperimentState, action: Action) -> None:
    """Apply an action's `settings`, and then go to the moment that it has under `afterwards`."""
    state.change(settings_of(action))
    state.move(action.get("afterwards", {}))


class Page(NamedTuple):
    """A scene is the first packet that the player gets, with all that it needs to draw the page.

    `prepare` may train for long, so a host calls it where waiting does no harm. It returns a quick function that makes
    the scene.
    """

    prepare: Callable[[ExperimentState], Handler]
    requests: Mapping[str, Handler]  # what the player can fetch after the scene, by name
    charts: Mapping[str, Callable[[Request], Figure]] = {}  # by name
    apply: Callable[[ExperimentState, Action], None] = change_settings
