"""The sparse steps of training the interest part. Only a training imports them."""

from typing import NamedTuple

import numpy as np
from numba import njit

from styletwins.model.arrays import Floats, Longs, Rows
from styletwins.model.interest.context import weigh
from styletwins.model.interest.layout import LONG, N_HABITS, NEWEST, SHORT
from styletwins.model.signatures import VECTORISED

USER, FIRST, CUT, END = range(4)  # the columns of a span
_AHEAD = 4  # how many touches after a cut are its targets
_FADING = 0.7  # each counts this much of the one before
_MOST_TARGETS = 200
_CUTS_PER_TIE = 4


class Batch(NamedTuple):
    """Queries over a small table of items, whose first rows are the shared negatives."""

    rows: Rows  # the item row of each row of the table
    habits: Floats
    starts: Longs  # query b owns entries starts[b] : starts[b + 1], its targets from cuts[b] on
    cuts: Longs
    slots: Rows  # each entry's row in the table; -1 if it plays no part
    weights: Floats  # [2, entries]: in the short and long sums; for a target, in the loss


@njit(cache=True, nogil=True)
def gather(
    items: Rows,
    at: Longs,
    pulls: Floats,
    spans: Longs,
    negatives: Rows,
    slot_of: Rows,
) -> tuple[Rows, Floats, Longs, Longs, Rows, Floats]:
    """Lay out a Batch. In a span (user, first, cut, end), touches before the cut predict the rest.

    `slot_of` is scratch by item row, all -1 before and after.
    """
    n = len(spans)
    starts, cuts = np.zeros(n + 1, np.int64), np.zeros(n, np.int64)
    for query in range(n):
        cuts[query] = starts[query] + min(spans[query, CUT] - spans[query, FIRST], NEWEST)
        starts[query + 1] = cuts[query] + spans[query, END] - spans[query, CUT]
    slots, weights = np.empty(starts[n], np.int32), np.zeros((2, starts[n]), np.float32)
    rows, n_rows = np.empty(len(negatives) + starts[n], np.int32), len(negatives)
    habits = np.empty((n, N_HABITS), np.float32)
    for slot in range(n_rows):
        rows[slot], slot_of[negatives[slot]] = negatives[slot], slot
    for query in range(n):
        cut = spans[query, CUT]
        first = cut - (cuts[query] - starts[query])
        sums, own_habits = weigh(at[first:cut], pulls[first:cut])
        for habit in range(N_HABITS):
            habits[query, habit] = own_habits[habit]
        nearness, total = 1.0, 0.0
        for place in range(first, spans[query, END]):
            entry = starts[query] + place - first
            if place < cut:
                weights[0, entry] = sums[SHORT, place - first]
                weights[1, entry] = sums[LONG, place - first]
            else:
                if place > cut and at[place] != at[place - 1]:
                    nearness *= _FADING
                weights[1, entry] = nearness * max(pulls[place], 0.0)
                total += weights[1, entry]
            item = items[place]
            if slot_of[item] < 0 and weights[1, entry] > 0:
                rows[n_rows], slot_of[item] = item, n_rows
                n_rows += 1
            slots[entry] = slot_of[item]
        for entry in range(cuts[query], starts[query + 1]):
            weights[1, entry] /= np.sqrt(max(total, 1.0))
    for slot in range(n_rows):
        slot_of[rows[slot]] = -1
    return rows[:n_rows], habits, starts, cuts, slots, weights


@njit(cache=True, nogil=True, fastmath=VECTORISED)
def exchange(batch: Batch, table: Floats, inputs: Floats, backward: bool) -> None:
    """Add the table's rows into each query's two sums, or their slopes back into the table."""
    width = table.shape[1]
    for query in range(len(batch.cuts)):
        for channel in range(2):
            total = inputs[query, channel * width : (channel + 1) * width]
            for entry in range(batch.starts[query], batch.cuts[query]):
                weight = batch.weights[channel, entry]
                if weight > 0:
                    vector = table[batch.slots[entry]]
                    source, sink = (total, vector) if backward else (vector, total)
                    for d in range(width):
                        sink[d] += weight * source[d]


@njit(cache=True, nogil=True, fastmath=VECTORISED)
def contrast(
    batch: Batch,
    queries: Floats,
    table: Floats,
    biases: Floats,
    odds: Floats,
    query_slopes: Floats,
    table_slopes: Floats,
    bias_slopes: Floats,
) -> float:
    """Return Σ w log(1 + Z / e^s) over the targets, and add the targets' part of its gradient.

    `odds` [queries, negatives] holds the terms of Z, of which the user's own items are dropped.
    It is left holding the slope at each negative's score.
    """
    loss = 0.0
    for query in range(len(queries)):
        own, vector = odds[query], queries[query]
        for entry in range(batch.starts[query], batch.starts[query + 1]):
            if 0 <= batch.slots[entry] < len(own):
                own[batch.slots[entry]] = 0
        rivals = np.float32(1e-20)
        for slot in range(len(own)):
            rivals += own[slot]
        share = 0.0
        for entry in range(batch.cuts[query], batch.starts[query + 1]):
            slot, weight = batch.slots[entry], batch.weights[1, entry]
            if weight > 0:
                score = biases[slot]
                for d in range(len(vector)):
                    score += vector[d] * table[slot, d]
                total = rivals + np.exp(min(np.float64(score), 60.0))
                loss += weight * (np.log(total) - score)
                share += weight / total
                slope = np.float32(-weight * rivals / total)
                bias_slopes[slot] += slope
                for d in range(len(vector)):
                    query_slopes[query, d] += slope * table[slot, d]
                for d in range(len(vector)):
                    table_slopes[slot, d] += slope * vector[d]
        for slot in range(len(own)):
            own[slot] *= np.float32(share)
    return loss


@njit(cache=True, nogil=True, fastmath=VECTORISED)
def adagrad(
    table: Floats, squares: Floats, rows: Rows, slopes: Floats, decays: Floats, rate: float
) -> None:
    """One step of row-wise Adagrad with weight decay, on the given rows."""
    for slot, row in enumerate(rows):
        vector, slope, square = table[row], slopes[slot], np.float32(0)
        for d in range(len(vector)):
            slope[d] += decays[slot] * vector[d]
            square += slope[d] * slope[d]
        squares[row] += square
        step = np.float32(rate / np.sqrt(squares[row]))
        for d in range(len(vector)):
            vector[d] -= step * slope[d]


@njit(cache=True, nogil=True)
def count_spans(at: Longs, starts: Longs, ends: Longs) -> int:
    """The number of possible queries."""
    count = 0
    for user in range(len(ends)):
        for place in range(starts[user], ends[user]):
            count += place - _CUTS_PER_TIE < starts[user] or at[place - _CUTS_PER_TIE] != at[place]
    return count


@njit(cache=True, nogil=True)
def draw_spans(
    items: Rows, at: Longs, pulls: Floats, starts: Longs, ends: Longs, share: float, seed: int
) -> Longs:
    """Shuffle touches at equal times in place, and draw a `share` of the possible queries.

    Touches at one time can stand in for each other, so all those after a cut are its targets, and
    a few cuts do for a large group.
    """
    np.random.seed(seed)
    spans, n = np.empty((len(items), 4), np.int64), 0  # rows that stay unused take no memory
    for user in range(len(ends)):
        start = starts[user]
        while start < ends[user]:
            end = start + 1
            while end < ends[user] and at[end] == at[start]:
                other = np.random.randint(start, end + 1)
                items[end], items[other] = items[other], items[end]
                pulls[end], pulls[other] = pulls[other], pulls[end]
                end += 1
            size = end - start
            for _ in range(int(share * min(size, _CUTS_PER_TIE) + np.random.random())):
                cut = start + int(size * np.random.random() ** (0.6 if size > 8 else 1.0))
                last = min(max(end, cut + _AHEAD), cut + _MOST_TARGETS, ends[user])
                spans[n, USER], spans[n, FIRST] = user, starts[user]
                spans[n, CUT], spans[n, END] = cut, last
                n += 1
            start = end
    return spans[:n]
