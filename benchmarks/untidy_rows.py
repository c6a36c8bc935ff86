"""Tables whose labels are pure noise, with the flaws that make noise look like structure."""

import numpy as np


def coins(rng, x, share=0.5):
    return x, rng.random(len(x)) < share


def correlated(rng, rows):
    common = rng.normal(size=(rows, 1))
    return np.exp(3 * common + 0.3 * rng.normal(size=(rows, 3))) * [1e-6, 1, 1e9]


def sorted_by_label(x, y):
    order = np.argsort(y)
    return x[order], y[order]


def copied(rng, x, y):
    """One row in twenty occurs again."""
    rows = np.append(np.arange(len(y)), rng.integers(len(y), size=len(y) // 20))
    return x[rows], y[rows]


#: Each takes a generator and a number of rows, and returns X and y.
NULLS = {
    "fair coins": lambda rng, rows: coins(rng, rng.random((rows, 2))),
    "biased coins": lambda rng, rows: coins(rng, rng.random((rows, 2)), 0.1),
    "correlated, skewed inputs": lambda rng, rows: coins(rng, correlated(rng, rows)),
    "ties, sorted by label": lambda rng, rows: sorted_by_label(*coins(rng, rng.poisson(0.7, (rows, 2)))),
    "5% copied rows": lambda rng, rows: copied(rng, *coins(rng, rng.random((rows, 2)))),
    "ties and 5% copied rows": lambda rng, rows: copied(rng, *coins(rng, rng.integers(5, size=(rows, 2)))),
    "20 columns": lambda rng, rows: coins(rng, rng.normal(size=(rows, 20)), 0.3),
}
