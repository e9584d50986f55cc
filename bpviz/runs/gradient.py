"""The cost and gradient of a network on a data set."""

from bpviz.data.dataset import Dataset
from bpviz.engine import backprop
from bpviz.engine.arrays import Array, allow_overflow
from bpviz.engine.network import Network
from bpviz.errors import InputError
from bpviz.runs.config import L2, fitting_loss


@allow_overflow()
def cost_and_gradient(net: Network, data: Dataset, loss: str = "squared", l2: float = 0.0) -> tuple[float, Array]:
    """The cost J over the training rows, and dJ by each parameter, in the order of `net.unroll()`."""
    fitting = fitting_loss(net, data, loss)
    if net.has_steps:
        raise InputError("no_slope")
    return backprop.cost_and_gradient(net, net.forward(data.x), data.y, fitting, L2.check(l2) / len(data.x))
