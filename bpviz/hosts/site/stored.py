"""The pages that the site stores, so that a link shows its first picture while Python loads."""

import math
from collections.abc import Iterator

from bpviz.experiments.presets import DEFAULT_DATASET, PRESETS
from bpviz.hosts.site.tab import Tab
from bpviz.lessons.library import Library
from bpviz.text import LANGUAGES

MAX_SECONDS = 5  # of training for one lesson, which may open at a late epoch


def openings(library: Library) -> dict[str, tuple[str, dict[str, str]]]:
    """The page and the link of each built-in data set and each lesson, by a key. A page's default comes first."""
    datasets = dict.fromkeys([DEFAULT_DATASET, *PRESETS])
    return {
        **{f"train {name}": ("train", {"dataset": name}) for name in datasets},
        **{f"lessons {name}": ("lessons", {"lesson": name}) for name in library.lessons},
    }


def stored_files(library: Library) -> Iterator[tuple[str, bytes]]:
    """Each opening's page under its index, with its Layers view or hidden space; and the default run's responses."""
    for lang in LANGUAGES:
        tab = Tab(library, lang)
        for number, (page, link) in enumerate(openings(library).values()):
            tab.session.open(page, link)
            state = tab.session.page_state
            token, limit = tab.service.open(state.experiment), state.experiment.config.epochs
            run = tab.service.train(token, int(state.moment["epoch"]) if number else limit, MAX_SECONDS)
            # The random token means nothing to the worker.
            yield f"stored/{lang}/{number}", tab.open(page, link).replace(token.encode(), b"-" * len(token))
            query, hidden = tab.session.scene_query(), len(run.start.layers) - 2
            if query["view"] == "layers" or (query["view"] == "space" and hidden):
                query |= {"epochs": str(run.epochs), "layer": str(min(int(query["layer"] or hidden), hidden))}
                yield f"stored/{lang}/{number}.view", tab.service.respond(token, limit, "view", query)
            if number == 0:
                query |= {"after": "0"}
                for name in ("more", "findings"):
                    yield f"stored/{lang}/{name}", tab.service.respond(token, limit, name, query, math.inf)
                for chart in ("cost", "accuracy"):
                    yield (
                        f"stored/{lang}/{chart}",
                        tab.service.respond(token, limit, "figure", query | {"chart": chart}),
                    )
            tab.service.leave(state.experiment)
