"""A student with a pencil, who rounds every product and result, and multiplies in whatever order comes to mind."""

import itertools
import math

from bpviz.exercises.recomputed import Slot


def work_by_hand(step, data, rate, decimals, random):
    """The values that they write down for the last row of an update of a sigmoid network with squared error."""

    def cut(value):
        return round(float(value), decimals)

    def product(*factors):
        result, *rest = random.sample(factors, len(factors))
        for factor in rest:
            result = cut(result * factor)
        return result

    weights = [[[cut(w) for w in row] for row in matrix] for matrix in step.before.weights]
    biases = [[cut(b) for b in vector] for vector in step.before.biases]
    sheet, rows = {}, []
    for row in step.rows:
        outputs, errors = [[cut(x) for x in data.x[row]]], {}
        for layer, (w, b) in enumerate(zip(weights, biases, strict=True), 1):
            inputs = [cut(sum(product(o, w[i][j]) for i, o in enumerate(outputs[-1])) + b[j]) for j in range(len(b))]
            outputs.append([cut(1 / cut(1 + math.exp(-value))) for value in inputs])
            sheet |= {Slot("I", layer, j): value for j, value in enumerate(inputs)}
            sheet |= {Slot("O", layer, j): value for j, value in enumerate(outputs[-1])}
        for layer in range(len(weights), 0, -1):
            if layer == len(weights):
                blame = [t - o for t, o in zip(data.y[row], outputs[layer], strict=True)]
            else:
                blame = [sum(map(product, errors[layer + 1], onward)) for onward in weights[layer]]
            errors[layer] = [product(o, 1 - o, b) for o, b in zip(outputs[layer], blame, strict=True)]
            sheet |= {Slot("Err", layer, j): value for j, value in enumerate(errors[layer])}
        rows.append((outputs, errors))
    for layer, (w, b) in enumerate(zip(weights, biases, strict=True), 1):
        for j, i in itertools.product(range(len(b)), [*range(len(w)), None]):
            shares = [(errors[layer][j], 1 if i is None else outputs[layer - 1][i]) for outputs, errors in rows]
            factors = shares[0] if len(rows) == 1 else [cut(sum(product(*s) for s in shares) / len(rows))]
            sheet[Slot("new", layer, j, i)] = (b[j] if i is None else w[i][j]) + product(rate, *factors)
    return {slot: f"{value:.{decimals}f}" for slot, value in sheet.items()}
