"""The first packet that the player gets: all that stays the same during a run, and a frame to draw at once."""

from bpviz.explain.notation import HanKamber
from bpviz.runs.run import Run
from bpviz.text import catalogue, t
from bpviz.view.frames import Film
from bpviz.view.packet import Packet


def player_text(lang: str) -> dict[str, str]:
    """The strings that the browser shows."""
    return {key.removeprefix("player."): text for key, text in catalogue(lang).items() if key.startswith("player.")}


def _stop_sentences(run: Run, lang: str) -> dict[str, str]:
    config = run.config
    limits = {"change": config.stop_change or 0, "share": config.stop_error or 0, "rate": config.method.rate}
    reasons = ("max_epochs", "weights_settled", "error_rate", "diverged")
    return {reason: t(f"stop.{reason}", lang, **limits) for reason in reasons}


def train_scene(film: Film, epoch: int, row: int, lang: str) -> Packet:
    """The scene of the Train page, with the frames of the start and of an epoch, as far as it is trained."""
    run, start = film.run, film.run.training.start
    header = {
        "view": "train",
        "text": player_text(lang),
        "graph": film.drawing.describe(start, run.data, HanKamber(start.layers), lang),
        "limit": run.config.epochs,
        "stride": film.stride,
        "stops": _stop_sentences(run, lang),
    }
    frames = film.frames(sorted({0, min(epoch, run.epochs)}), row)
    return Packet(header, {}).join(film.result.describe()).join(frames).join(film.progress())
