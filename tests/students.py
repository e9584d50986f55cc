"""Students' programs, in matrix and in loop style. They share no code with bpviz."""

import math

import numpy as np


def g(z):
    return 1 / (1 + np.exp(-z))


def matrix_style(*bugs, dtype=np.float64):
    def fn(params, layers, x, y, lam):
        n, h, k = layers
        params, x, y, m = params.astype(dtype), x.astype(dtype), y.astype(dtype), len(x)
        order = "C" if "reshape_by_rows" in bugs else "F"
        T1 = params[: h * (n + 1)].reshape(h, n + 1, order=order)
        T2 = params[h * (n + 1) :].reshape(k, h + 1, order=order)
        A1 = np.insert(x, 0, 0 if "zero_bias_unit" in bugs else 1, axis=1)
        Z2 = A1 @ T1.T
        A2 = np.insert(np.tanh(Z2) if "tanh" in bugs else g(Z2), 0, 1, axis=1)
        A3 = g(A2 @ T2.T)
        J = -(y * np.log(A3) + (1 - y) * np.log(1 - A3)).sum() / m
        J += lam / (2 * m) * ((T1[:, 1:] ** 2).sum() + (T2[:, 1:] ** 2).sum())
        d3 = y - A3 if "sign_flipped" in bugs else A3 - y
        d3 = d3 * A3 * (1 - A3) if "extra_output_derivative" in bugs else d3
        d2 = d3 @ (T2[:, :-1] if "wrong_bias_column" in bugs else T2[:, 1:])
        s = g(g(Z2)) if "derivative_of_activation" in bugs else Z2 if "slope_of_z" in bugs else g(Z2)
        if "derivative_missing" not in bugs:
            d2 = d2 * s * (1 + s if "slope_plus" in bugs else 1 - s)
        grads = []
        for T, d, A in ((T1, d2, A1), (T2, d3, A2)):
            D = d[-1:].T @ A[-1:] if "last_row_only" in bugs else d.T @ A
            D = D if "average_missing" in bugs else D / (m - 1 if "m_minus_one" in bugs else m)
            D = D / m if "average_twice" in bugs else D
            P = T * (lam if "regularization_unscaled" in bugs else lam / m)
            P = P / 2 if "half_penalty" in bugs else -P if "penalty_subtracted" in bugs else P
            if "bias_regularized" not in bugs:
                P[:, 0] = 0
            if "regularization_missing" not in bugs and not ("one_penalty" in bugs and T is T1):
                D = D + P
            if "bias_gradient_missing" in bugs:
                D[:, 0] = 0
            grads.append(D.ravel("C" if "unroll_order" in bugs else "F"))
        return J, np.concatenate(grads[::-1] if "layers_swapped" in bugs else grads)

    return fn


def loop_style(*bugs):
    def fn(params, layers, x, y, lam):
        n, h, k = layers
        m, J = len(x), 0.0
        first = [[params[i * h + j] for i in range(n + 1)] for j in range(h)]
        second = [[params[h * (n + 1) + i * k + j] for i in range(h + 1)] for j in range(k)]
        sums = {}
        for row, target in zip(x, y, strict=True):
            a1 = [1, *row]
            a2 = [1, *(g(sum(w * a for w, a in zip(ws, a1, strict=True))) for ws in first)]
            a3 = [g(sum(w * a for w, a in zip(ws, a2, strict=True))) for ws in second]
            d3, d2 = [], []
            for a, t in zip(a3, target, strict=True):
                J -= math.log(a if t else 1 - a) / m
                miss = t - a if "sign_flipped" in bugs else a - t
                d3.append(miss * a * (1 - a) if "extra_output_derivative" in bugs else miss)
            for j in range(h):
                back = sum(d3[o] * second[o][j if "wrong_bias_column" in bugs else j + 1] for o in range(k))
                a = g(a2[j + 1]) if "derivative_of_activation" in bugs else a2[j + 1]
                d2.append(back if "derivative_missing" in bugs else back * a * (1 - a))
            for layer, (ds, inputs) in enumerate(((d2, a1), (d3, a2))):
                for j, i in np.ndindex(len(ds), len(inputs)):
                    sums[layer, j, i] = sums.get((layer, j, i), 0) + ds[j] * inputs[i]
        gradient = []
        for layer, j, i in sorted(sums, key=lambda at: at if "unroll_order" in bugs else (at[0], at[2], at[1])):
            w = (first, second)[layer][j][i]
            J += lam / (2 * m) * w * w if i else 0
            value = sums[layer, j, i] / (1 if "average_missing" in bugs else m * m if "average_twice" in bugs else m)
            if (i or "bias_regularized" in bugs) and "regularization_missing" not in bugs:
                value += lam * w if "regularization_unscaled" in bugs else lam * w / m
            gradient.append(0.0 if not i and "bias_gradient_missing" in bugs else value)
        return J, gradient

    return fn
