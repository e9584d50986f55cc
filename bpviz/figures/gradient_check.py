"""The three charts of a gradient check: all entries, one entry's secant and tangent, and its error against ε."""

from typing import NamedTuple

import numpy as np

from bpviz.engine.arrays import Array, allow_overflow
from bpviz.engine.differences import EPSILON
from bpviz.figures.options import Options
from bpviz.figures.style import FAINT, MUTED, ORANGE, RED, SERIES, Figure, axis, dots, figure, line, log_axis, symbols
from bpviz.runs.gradient_check import Checker, EntryCheck, GradientCheck

# Powers of ten for the error against ε, then even steps that outline the cost.
STEPS = [float(f"{digit}e{power}") for power in range(-12, -1) for digit in (1, 3)] + [n / 10 for n in range(1, 21)]


class Secants(NamedTuple):
    """For each of `STEPS`, the cost to either side of a parameter, and the slope between the two."""

    below: Array
    above: Array
    slope: Array


def examined(checker: Checker, options: Options) -> GradientCheck:
    """Run the whole gradient check, which is slow, through `options.measure`."""
    rows = options.measure("findings", checker.checked.tolist(), checker.examine).tolist()
    return checker.result([EntryCheck(numeric, *map(bool, flags)) for numeric, *flags in rows])


def agreement(checker: Checker, chosen: int, options: Options) -> Figure:
    """Each checked entry's central difference against its gradient. `chosen` is a place in the unrolled vector.

    A point's `customdata` is its place.
    """
    check = examined(checker, options)
    places, backprop, numeric, wrong = check.checked, check.backprop, check.numeric, check.wrong
    labels = np.array([symbol_of(checker, place, options) for place in places])
    x_title, y_title = options.t("backprop"), options.t("numeric")
    hover = f"%{{text}}<br>{x_title} %{{x:.8~g}}<br>{y_title} %{{y:.8~g}}<extra></extra>"
    ends = [backprop.min(), backprop.max()]
    traces = [line(ends, ends, "", FAINT, hoverinfo="skip")]
    for some, colour, size in ((~wrong, SERIES[0], 6), (wrong, RED, 8), (places == chosen, ORANGE, 11)):
        about = {"text": list(map(symbols, labels[some])), "customdata": places[some], "hovertemplate": hover}
        traces.append(dots(backprop[some], numeric[some], "", colour, size, **about))
    return figure(options.t("agreement.title"), traces, xaxis=axis(x_title), yaxis=axis(y_title), showlegend=False)


@allow_overflow()
def secant(checker: Checker, place: int, epsilon: float, options: Options) -> Figure:
    """The cost over one parameter, with backpropagation's gradient as the tangent, and the secant of one of `STEPS`.

    The layout's `meta` has the parameter's symbol.
    """
    below, above, slopes = _secants(checker, place, options)
    value, cost = checker.differences.net.parameters[place], checker.differences.cost
    tangent, step, steps = checker.gradient[place], STEPS.index(epsilon), np.array(STEPS)
    reach, middle = np.array([-steps[-1], steps[-1]]), (below[step] + above[step]) / 2
    tangent_name, secant_name = (
        options.t(key, slope=f"{slope:.6g}".replace("-", "−"))
        for key, slope in (("tangent_slope", tangent), ("secant_slope", slopes[step]))
    )
    y_title, symbol = options.t("cost_j"), symbol_of(checker, place, options)
    unlisted = {"showlegend": False, "hovertemplate": f"{symbols(symbol)} = %{{x}}<br>J = %{{y}}<extra></extra>"}
    of_tangent, of_secant = {"legendgroup": "tangent"}, {"legendgroup": "secant"}
    traces = [
        line(value + np.r_[-steps[::-1], 0, steps], np.r_[below[::-1], cost, above], y_title, MUTED, **unlisted),
        line(value + reach, cost + tangent * reach, tangent_name, SERIES[0], hoverinfo="skip", **of_tangent),
        line(value + reach, middle + slopes[step] * reach, secant_name, ORANGE, "dash", hoverinfo="skip", **of_secant),
        dots([value - epsilon, value + epsilon], [below[step], above[step]], "", ORANGE, 8, **unlisted | of_secant),
        dots([value], [cost], "", SERIES[0], 8, **unlisted | of_tangent),
    ]
    title = symbols(options.t("secant.title", symbol=symbol))
    return figure(title, traces, xaxis=axis(symbols(symbol)), yaxis=axis(y_title), meta={"symbol": symbol})


@allow_overflow()
def difference_error(checker: Checker, place: int, epsilon: float, options: Options) -> Figure:
    """How far one parameter's central difference is from its gradient, for each of `STEPS`."""
    errors, y_title = np.abs(_secants(checker, place, options).slope - checker.gradient[place]), options.t("error")
    hover = f"ε = %{{x}}<br>{y_title} %{{y:.2~g}}<extra></extra>"
    traces = [
        line(STEPS, errors, "", MUTED, mode="lines+markers", marker={"color": MUTED, "size": 4}, hovertemplate=hover),
        dots([epsilon], [errors[STEPS.index(epsilon)]], "", ORANGE, 11, hoverinfo="skip"),
    ]
    x_axis = log_axis("ε", tickvals=[1e-12, 1e-8, EPSILON, 1], showgrid=False)
    y_axis = log_axis(y_title) if (errors > 0).any() else axis(y_title, tickvals=[0])
    return figure(
        options.t("difference_error.title"), traces, xaxis=x_axis, yaxis=y_axis, showlegend=False, hovermode="x"
    )


def symbol_of(checker: Checker, place: int, options: Options) -> str:
    """The symbol of the parameter at an index of the unrolled vector, in our own markup."""
    return options.display.names(checker.differences.net).parameter(*checker.unrolling.entry(place))


def _secants(checker: Checker, place: int, options: Options) -> Secants:
    def both_sides(step: int) -> list[float]:
        found = checker.differences.secant(place, STEPS[step])
        return [found.below, found.above, found.slope]

    return Secants(*options.measure(("secants", place), range(len(STEPS)), both_sides).T)
