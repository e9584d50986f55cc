"""Estimates of a run's memory and time, made from its shapes before any training."""

from bpviz.engine.network import Network
from bpviz.errors import InputError
from bpviz.runs.recording import Recording

WORK_PER_SECOND = 5e9  # multiplications, on one core
MAX_SIGNALS = 6_000_000  # rows times units, of one run or of the runs of one comparison together
_CALL_OVERHEAD = 1e5  # of NumPy's calls for one layer of one batch, counted in multiplications
_SEARCH_VECTORS = 40  # about what SciPy's L-BFGS keeps, each as long as the parameters


def work_per_row(net: Network) -> int:
    """The approximate work of one row's forward pass, in multiplications. An activation counts as 100."""
    # An RBF network's distances are slow, because BLAS does not compute them.
    distances = 20 * sum(centers.size for centers in net.weights[:-1]) if net.is_radial else 0
    return distances + sum(weights.size for weights in net.weights) + 100 * sum(net.layers[1:])


def epoch_seconds(recording: Recording) -> float:
    """The approximate time that it takes to train or replay one epoch."""
    net, rows, method = recording.start, len(recording.data.x), recording.method
    extras = len(method.state_names) + (4 if recording.config.dropout else 0)  # further calls in each update
    per_update = (len(net.weights) + extras / 6) * _CALL_OVERHEAD + 10 * (1 + extras) * len(net.parameters)
    calls = max(len(method.batches(rows)), method.passes // 2) * per_update
    return (method.passes * rows * work_per_row(net) + calls) / WORK_PER_SECOND


def signal_count(recording: Recording) -> int:
    """Rows times units: how many outputs a pass over all rows computes."""
    return (len(recording.data.x) + len(recording.data.held_x)) * sum(recording.start.layers[1:])


def memory_bytes(recording: Recording, epochs: int) -> int:
    """A recording's memory at that many epochs. Its cached forward pass counts; its data, often shared, does not."""
    search = 0 if recording.method.replayable else _SEARCH_VECTORS * recording.start.parameters.nbytes
    return recording.history.bytes_for(epochs) + 16 * signal_count(recording) + search


def check_signals(count: int) -> None:
    """Raise an `InputError` if this number of rows times units is past the limit."""
    if count > MAX_SIGNALS:
        raise InputError("too_many_signals", count=count, limit=MAX_SIGNALS)
