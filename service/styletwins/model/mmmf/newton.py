"""The one solver: damped Newton steps on each row of one side, with the other side fixed.

For a row w with prior mean m and variance s, and labels j with partners p_j, it minimises

    J(w) = Σ_j weight_j Σ_r h(T_jr (θ_jr − x_j))  +  Σ_k (w_k − m_k)² / 2s_k  +  Σ_k τ_k w_k² / 2

where h is the smooth hinge, x_j the score, and τ_k = Σ_j weight_j Var(p_jk) the cost of leaning on
partners that are themselves uncertain. A signal has one threshold at 0 and a score without biases.
Steps come from conjugate gradients, so a row costs its labels times the width, however few.
"""

import numpy as np
from numba import njit, types
from numpy.typing import NDArray

from styletwins.model.arrays import Floats, Longs
from styletwins.model.mmmf.labels import LABEL, SIGNAL, Labels
from styletwins.model.mmmf.ladders import LADDER
from styletwins.model.mmmf.layout import BIAS, EVIDENCE, MAX_EVIDENCE, WIDTH, records
from styletwins.model.signatures import LONGS, TABLE

_ZERO, _HALF, _ONE = np.float32(0), np.float32(0.5), np.float32(1)
_SETTLED = 1e-3  # a step that promises to lower J by less is the last
_HALVINGS = 12
_OUT, _INT = types.float32[:, ::1], types.int64

# Helpers allocate nothing, so they need not count references.
_helper = njit(fastmath=True, error_model="numpy", forceinline=True, _nrt=False)


@_helper
def _dot(left: Floats, right: Floats) -> np.float32:
    total = _ZERO
    for k in range(len(left)):
        total += left[k] * right[k]
    return total


@_helper
def _add(target: Floats, amount: np.float32, source: Floats) -> None:
    for k in range(len(source)):
        target[k] += amount * source[k]


@_helper
def _hinges(
    labels: Labels,
    ladders: NDArray[np.void],
    partners: Floats,
    design: Floats,
    row: Floats,
    slopes: Floats,
    bends: Floats,
    gradient: Floats,
    diagonal: Floats,
    cross: Floats,
) -> float:
    """Return the labels' loss, with its derivatives in each score and in the row.

    Of the Hessian, it gives the diagonal and the block that joins offsets to other columns.
    """
    total = 0.0
    is_user = len(row) > WIDTH
    gradient[:] = diagonal[:] = 0
    cross[:] = 0
    for j in range(len(labels)):
        label, inputs = labels[j], design[j]
        ladder, partner = ladders[label["ladder"]], partners[np.uint32(label["partner"])]
        is_rating = label["ladder"] != SIGNAL
        score = _dot(inputs, row) + partner[BIAS] * inputs[BIAS]
        weight = label["weight"] * ladder["weight"]
        loss = slope = bend = _ZERO
        for r in range(ladder["size"]):
            knot = np.uint32(ladder["knots"][r])
            offset = np.uint32(WIDTH + knot)
            cut = ladder["cuts"][r] + inputs[BIAS] * (row[offset] if is_user else partner[offset])
            side = np.float32(2 * (r >= label["level"]) - 1)
            short = _ONE - side * (cut - score)
            pull = min(max(short, _ZERO), _ONE)
            curved = weight * np.float32((short > _ZERO) & (short <= _ONE))
            loss += pull * (short - _HALF * pull)
            slope += weight * side * pull
            bend += curved
            if is_user and is_rating:
                gradient[offset] -= weight * side * pull
                if curved:
                    diagonal[offset] += curved
                    _add(cross[knot], -curved, inputs)
        total += weight * loss
        slopes[j], bends[j] = slope, bend
        for k in range(len(inputs)):
            gradient[k] += slope * inputs[k]
            diagonal[k] += bend * inputs[k] * inputs[k]
    return total


@_helper
def _newton_step(
    design: Floats, bends: Floats, cross: Floats, work: Floats, iterations: int
) -> np.float32:
    """Solve H step = −gradient by preconditioned conjugate gradients; return −gradient·step."""
    gradient, diagonal, stiffness, free, step = work[0], work[1], work[2], work[3], work[4]
    residual, direction, product, scaling = work[5], work[6], work[7], work[8]
    for k in range(len(step)):
        scaling[k] = free[k] / (diagonal[k] + stiffness[k])
        residual[k] = -gradient[k]
        step[k] = direction[k] = 0
    first = previous = _ONE
    for iteration in range(iterations):
        size = _ZERO
        for k in range(len(step)):
            size += residual[k] * scaling[k] * residual[k]
        first = first if iteration else size
        if size <= 1e-3 * first + 1e-12:
            break
        for k in range(len(step)):
            direction[k] = scaling[k] * residual[k] + size / previous * direction[k]
            product[k] = stiffness[k] * direction[k]
        previous = size
        for j in range(len(bends)):
            _add(product, bends[j] * _dot(design[j], direction), design[j])
        for knot in range(len(cross)):
            along = direction[WIDTH + knot]
            product[WIDTH + knot] += diagonal[WIDTH + knot] * along + _dot(cross[knot], direction)
            _add(product, along, cross[knot])
        length = size / _dot(direction, product)
        _add(step, length, direction)
        _add(residual, -length, product)
    return -_dot(gradient, step)


@njit(
    (records(LABEL), LONGS, records(LADDER), TABLE, TABLE, TABLE, TABLE, _OUT, _INT, _INT),
    cache=True,
    nogil=True,
    fastmath=True,
    error_model="numpy",
)
def solve_rows(
    labels: Labels,
    starts: Longs,
    ladders: NDArray[np.void],
    partners: Floats,
    doubt: Floats,
    means: Floats,
    variances: Floats,
    rows: Floats,
    steps: int,
    iterations: int,
) -> tuple[Floats, Floats]:
    """Improve `rows` in place by at most `steps` steps of at most `iterations` iterations.

    Row i has the labels from starts[i] to starts[i + 1], and the prior means[i] (0 for offsets)
    and variances[i], or the only `variances`; a column of variance 0 stays as it is. A partner of
    evidence e has the variance doubt[0] / (1 + e doubt[1]). Each row's evidence is set.

    Returns the loss's slope in each label's score, and the sum over rows of the diagonal of the
    Hessian without the prior.
    """
    width = rows.shape[1]
    longest = 0
    for i in range(len(rows)):
        longest = max(longest, starts[i + 1] - starts[i])
    design = np.empty((longest, doubt.shape[1]), np.float32)
    all_slopes = np.empty(starts[-1] - starts[0], np.float32)
    all_bends = np.empty(longest, np.float32)
    cross = np.empty((width - WIDTH, doubt.shape[1]), np.float32)
    work = np.zeros((13, width), np.float32)
    gradient, diagonal, stiffness, free, step = work[0], work[1], work[2], work[3], work[4]
    precision, blur, mean, curvatures = work[9], work[10], work[11], work[12]
    for i in range(len(rows)):
        own, row = labels[starts[i] : starts[i + 1]], rows[i]
        slopes, bends = all_slopes[starts[i] - starts[0] :], all_bends[: len(own)]
        for k in range(width if i < len(variances) else 0):
            free[k] = variances[i, k] > 0
            precision[k] = _ONE / variances[i, k] if free[k] else _ONE
        for k in range(WIDTH):
            mean[k] = means[i, k]
        blur[:] = 0
        evidence = 0.0
        for j in range(len(own)):
            partner, weight, inputs = partners[own[j]["partner"]], own[j]["weight"], design[j]
            known = partner[EVIDENCE]
            for k in range(len(inputs)):
                inputs[k] = partner[k]
                blur[k] += weight * doubt[0, k] / (_ONE + known * doubt[1, k])
            inputs[BIAS], inputs[EVIDENCE] = own[j]["ladder"] != SIGNAL, 0
            evidence += weight
        blur[BIAS] = 0
        taken = halvings = 0
        best = 1e30
        while True:
            cost = _hinges(
                own, ladders, partners, design, row, slopes, bends, gradient, diagonal, cross
            )
            for k in range(width):
                away = free[k] * (row[k] - mean[k])
                cost += _HALF * (precision[k] * away * away + blur[k] * row[k] * row[k])
                gradient[k] += precision[k] * away + blur[k] * row[k]
                stiffness[k] = precision[k] + blur[k]
            if cost > best and halvings < _HALVINGS:
                halvings += 1
                _add(row, np.float32(-(0.5**halvings)), step)
                continue
            if taken == steps:
                break
            promise = _newton_step(design, bends, cross, work, iterations)
            _add(row, _ONE, step)
            if promise < _SETTLED:
                break
            best, taken, halvings = cost, taken + 1, 0
        row[EVIDENCE] = min(evidence, MAX_EVIDENCE)
        for k in range(width):
            curvatures[k] += diagonal[k] + blur[k]
    return all_slopes, curvatures


def derivatives(
    labels: Labels, starts: Longs, ladders: NDArray[np.void], partners: Floats, rows: Floats
) -> tuple[Floats, Floats]:
    """What `solve_rows` returns, for the loss alone and the rows as they are."""
    no_doubt, no_prior = np.zeros((2, WIDTH), np.float32), np.zeros_like(rows[:1])
    return solve_rows(
        labels, starts, ladders, partners, no_doubt, rows, no_prior, rows.copy(), 0, 0
    )
