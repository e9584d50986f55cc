"""How much memory and time a run takes, reckoned from its shapes before any of it is done."""

from bpviz.engine.network import Network
from bpviz.errors import InputError
from bpviz.runs.recording import Recording

WORK_A_SECOND = 5e9  # multiplications, on one core
MAX_SIGNALS = 6_000_000  # rows times units, of one run or of the runs of one comparison together
_CALLS = 1e5  # what NumPy's calls for one layer of one batch take, however small that is
_SEARCH_VECTORS = 40  # about what SciPy's L-BFGS keeps, each as long as the parameters


def work_per_row(net: Network) -> int:
    """About what a forward pass costs. A unit's activation takes as long as a hundred multiplications."""
    distances = 20 * sum(centers.size for centers in net.weights[:-1]) if net.is_radial else 0  # BLAS does not speed up
    return distances + sum(weights.size for weights in net.weights) + 100 * sum(net.layers[1:])


def epoch_seconds(recording: Recording) -> float:
    """About how long an epoch takes, or its replay."""
    net, rows, method = recording.start, len(recording.data.x), recording.method
    extras = len(method.state_names) + 4 * bool(recording.config.dropout)  # further calls in each update
    each = (len(net.weights) + extras / 6) * _CALLS + 10 * (1 + extras) * len(net.parameters)
    calls = max(len(method.batches(rows)), method.passes // 2) * each
    return (method.passes * rows * work_per_row(net) + calls) / WORK_A_SECOND


def signal_count(recording: Recording) -> int:
    """Rows times units: how many outputs a pass over all rows computes."""
    return (len(recording.data.x) + len(recording.data.held_x)) * sum(recording.start.layers[1:])


def held_bytes(recording: Recording, epochs: int) -> int:
    """What it holds at so many epochs, with its last forward pass, but not its data, which runs may share."""
    search = _SEARCH_VECTORS * recording.start.parameters.nbytes * (not recording.method.replayable)
    return recording.history.bytes_for(epochs) + 16 * signal_count(recording) + search


def check_signals(count: int) -> None:
    """Refuse more rows times units than can be worked on."""
    if count > MAX_SIGNALS:
        raise InputError("too_many_signals", count=count, limit=MAX_SIGNALS)
