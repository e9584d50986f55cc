"""A saved run as an experiment of the dashboard."""

from bpviz.data.dataset import Dataset
from bpviz.experiments.conversion import values_from
from bpviz.experiments.typed import write_value
from bpviz.experiments.uploads import Upload
from bpviz.runs.run import Run


class UploadedRun(Upload):
    """A saved run. With its own settings it shows its stored history; with others it retrains from its start."""

    def __init__(self, run: Run, key: str = "") -> None:
        opening = run.epochs if run.recording.saved_at is None else run.recording.saved_at
        nbytes = run.data.nbytes + run.recording.history.bytes_for(run.epochs)
        nbytes += run.recording.log.nbytes if run.recording.log else 0
        dragged = write_value([opening, *run.recording.saved_dragged]) if run.recording.saved_dragged else ""
        texts = {name: write_value(value) for name, value in values_from(run.config).items()}
        texts |= {"dataset": "saved", "init": "saved", "epoch": str(opening), "dragged": dragged}
        super().__init__(texts, nbytes, key)
        self._data, self.recording = run.data, run.recording

    def dataset(self, *_: object, **__: object) -> Dataset:
        """The data as it was saved. Its split and its scaling cannot be changed."""
        return self._data
