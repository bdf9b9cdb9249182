"""Training the interest part: a sampled softmax over what each user touched next.

    logit(item) = x D · v_item + b_item + log(the item's share of its era's touches)
    v_item      = free_item + [standing_item, features_item] G

With popularity given, the vectors learn only what sets one user apart from their contemporaries.
An item's standing is how common and how old it is in the era; both are 0 for a new item.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from styletwins.model.arrays import Floats, Longs, as_stored
from styletwins.model.interest import kernels
from styletwins.model.interest.kernels import CUT, USER, Batch
from styletwins.model.interest.layout import ITEM_BIASES, ITEM_VECTORS, MIXING, N_HABITS, READING
from styletwins.model.interest.negatives import Negatives
from styletwins.model.touches import Touches

_BATCH = 256
_LEAST_BATCHES = 8  # an epoch, so that a small shop gets steps enough
_NEGATIVES = 900
_SHARE = 0.5  # of the possible queries, in an epoch
_RATE, _BIAS_RATE, _DECAY = 2.5, 0.3, 0.02
_MOST_OWED = 32  # steps of decay
_FIRST_SQUARES = 200.0  # damps Adagrad's first steps, which would fit rare items to noise
_DENSE_RATE, _DENSE_DECAY = 0.002, 0.1
_DROPOUT = 0.2
_BLIND = 0.15  # the share of items seen by their features alone, so that G serves new items
_ANONYMOUS = 0.5  # the share of users seen without attributes, so that D serves guests
_ERA_TOUCHES, _MOST_ERAS, _ERA_SMOOTHING = 10_000, 24, 0.3
_N_STANDING, _STANDING_SCALE = 2, 0.4


class Era(NamedTuple):
    offsets: Floats
    standing: Floats
    negatives: Negatives


class Slopes(NamedTuple):
    table: Floats
    biases: Floats
    mixing: Floats


class InterestTrainer:
    def __init__(
        self,
        touches: Touches,
        starts: Longs,
        item_features: Floats,
        user_features: Floats,
        width: int,
        rng: np.random.Generator,
    ) -> None:
        # Each epoch shuffles touches at equal times.
        self._touches = Touches(touches.items.copy(), touches.at, touches.pulls.copy())
        self._starts, self._rng = starts, rng
        self._item_features, self._user_features = item_features, user_features
        n_items, n_features = item_features.shape
        self._free = rng.standard_normal((n_items, width), np.float32) * np.float32(0.03)
        self._biases = np.zeros((n_items, 1), np.float32)
        self._squares = np.full((2, n_items), _FIRST_SQUARES, np.float32)
        self._touched = np.zeros(n_items, bool)
        self._standing: Floats = np.zeros((n_items, _N_STANDING), np.float32)  # in the latest era
        self._steps, self._last_steps = 0, np.zeros(n_items, np.int64)
        self._slot_of = np.full(n_items, -1, np.int32)
        # G and D start out as "like finds like", and decay back to it.
        self._reading = _Adam(np.eye(_N_STANDING + n_features, width, dtype=np.float32))
        mixing = np.zeros((2 * width + N_HABITS + user_features.shape[1], width), np.float32)
        mixing[: 2 * width] = 0.5 * np.tile(np.eye(width), (2, 1))
        self._mixing = _Adam(mixing)

    def run(self, ends: Longs, n_queries: int, most_epochs: int, pace: float = 1.0) -> None:
        """Train on each user's touches before `ends`, slowing from `pace` to a stop."""
        bounds, eras = self._eras(ends)
        possible = kernels.count_spans(self._touches.at, self._starts, ends)
        if not possible or not n_queries:
            return
        epochs = min(int(np.ceil(n_queries / (_SHARE * possible))), most_epochs)
        share = min(n_queries / (epochs * possible), _SHARE)
        size = int(np.clip(share * possible / _LEAST_BATCHES, 16, _BATCH))
        for epoch in range(epochs):
            seed = int(self._rng.integers(2**31))
            spans = kernels.draw_spans(*self._touches, self._starts, ends, share, seed)
            era_of = np.searchsorted(bounds, self._touches.at[spans[:, CUT]])
            batches = []
            for place, era in enumerate(eras):
                own = self._rng.permutation(np.flatnonzero(era_of == place))
                if len(own):
                    batches += [(era, part) for part in np.array_split(own, -(-len(own) // size))]
            for done, place in enumerate(self._rng.permutation(len(batches)).tolist()):
                era, part = batches[place]
                left = 1 - (epoch + done / len(batches)) / epochs
                self._step(spans[part], era, pace * min(2 * left, 1))

    def arrays(self) -> dict[str, NDArray[Any]]:
        by_standing, by_feature = np.split(self._reading.weights, [_N_STANDING])
        vectors = self._item_features @ by_feature
        vectors += self._standing @ by_standing
        vectors[self._touched] += self._free[self._touched]
        return {
            ITEM_VECTORS: as_stored(vectors),
            ITEM_BIASES: self._biases[:, 0] * self._touched,
            READING: by_feature.copy(),
            MIXING: self._mixing.weights.copy(),
        }

    def _eras(self, ends: Longs) -> tuple[Longs, list[Era]]:
        """Cut time into eras of about equal numbers of touches; return the last time of each."""
        lengths = np.column_stack([ends - self._starts[:-1], self._starts[1:] - ends]).ravel()
        known = np.repeat(np.tile([True, False], len(ends)), lengths)
        at, items = self._touches.at[known], self._touches.items[known]
        if not len(at):
            return at, []
        totals = np.bincount(items, minlength=len(self._free))
        self._touched = totals > 0
        n_eras = int(np.clip(len(at) // _ERA_TOUCHES, 1, _MOST_ERAS))
        bounds = np.unique(np.quantile(at, np.arange(1, n_eras + 1) / n_eras, method="higher"))
        eras, ages = [], np.zeros(len(totals))
        for after, last in zip([at.min() - 1, *bounds], bounds, strict=False):
            own = np.bincount(items[(at > after) & (at <= last)], minlength=len(totals))
            counts = own + _ERA_SMOOTHING * (totals + 0.5) * own.sum() / len(at)
            offsets = np.log(counts / counts.sum()).astype(np.float32)
            ages += (ages > 0) | (own > 0)
            standing = np.column_stack([4 * own / own[own > 0].mean(), ages])
            self._standing = np.log1p(standing, dtype=np.float32) * np.float32(_STANDING_SCALE)
            eras.append(Era(offsets, self._standing, Negatives(counts, _NEGATIVES)))
        return bounds, eras

    def _step(self, spans: Longs, era: Era, pace: float) -> None:
        rng, width = self._rng, self._free.shape[1]
        negatives, log_weights = era.negatives.draw(rng)
        batch = Batch(*kernels.gather(*self._touches, spans, negatives, self._slot_of))
        rows = batch.rows
        table, features = self._free.take(rows, axis=0), self._item_features.take(rows, axis=0)
        blind = np.flatnonzero((rng.random(len(rows)) < _BLIND) & features.any(axis=1))
        table[blind] = 0
        features = np.hstack([era.standing.take(rows, axis=0), features])
        table += features @ self._reading.weights
        kept = (rng.random((len(spans), 2 * width), np.float32) >= _DROPOUT).astype(np.float32)
        _, slopes = loss_and_slopes(
            batch,
            table,
            self._biases[rows, 0] + era.offsets[rows],
            self._mixing.weights,
            self._user_features[spans[:, USER]] * (rng.random((len(spans), 1)) >= _ANONYMOUS),
            log_weights,
            kept / (1 - _DROPOUT),
        )
        self._mixing.step(slopes.mixing, pace)
        self._reading.step(features.T @ slopes.table, pace)
        slopes.table[blind] = 0
        # Rows decay for the steps that they sat out too, or rare items would hardly decay.
        self._steps += 1
        owed = np.minimum(self._steps - self._last_steps[rows], _MOST_OWED)
        self._last_steps[rows], decays = self._steps, _DECAY * owed.astype(np.float32)
        kernels.adagrad(self._free, self._squares[0], rows, slopes.table, decays, _RATE * pace)
        biases = slopes.biases[:, None]
        kernels.adagrad(self._biases, self._squares[1], rows, biases, decays, _BIAS_RATE * pace)


def loss_and_slopes(
    batch: Batch,
    table: Floats,
    biases: Floats,
    mixing: Floats,
    user_features: Floats,
    log_weights: Floats,
    kept: Floats,
) -> tuple[float, Slopes]:
    """The batch's loss and its gradient. `kept` scales the two sums, for dropout."""
    n_sums, negatives = kept.shape[1], table[: len(log_weights)]
    inputs = np.hstack([np.zeros_like(kept), batch.habits, user_features])
    kernels.exchange(batch, table, inputs, False)
    inputs[:, :n_sums] *= kept
    queries = inputs @ mixing
    odds = queries @ negatives.T
    odds += biases[: len(negatives)] + log_weights
    # Clipping also keeps the products below clear of subnormal numbers, which are slow.
    np.exp(np.clip(odds, -40, 40, out=odds), out=odds)
    by_query, by_table, by_bias = map(np.zeros_like, (queries, table, biases))
    loss = kernels.contrast(batch, queries, table, biases, odds, by_query, by_table, by_bias)
    by_query += odds @ negatives
    by_table[: len(negatives)] += odds.T @ queries
    by_bias[: len(negatives)] += odds.sum(axis=0)
    kernels.exchange(batch, by_table, by_query @ mixing[:n_sums].T * kept, True)
    return loss, Slopes(by_table, by_bias, inputs.T @ by_query)


class _Adam:
    """Adam (Kingma and Ba, 2015), with decay toward the first weights."""

    def __init__(self, weights: Floats) -> None:
        self.weights, self._origin = weights, weights.copy()
        self._mean, self._square = np.zeros_like(weights), np.zeros_like(weights)
        self._steps = 0

    def step(self, slopes: Floats, pace: float) -> None:
        self._steps += 1
        self._mean += 0.1 * (slopes - self._mean)
        self._square += 0.01 * (slopes * slopes - self._square)
        unbias = (1 - 0.99**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        direction = unbias * self._mean / (np.sqrt(self._square) + 1e-4)
        direction += _DENSE_DECAY * (self.weights - self._origin)
        self.weights -= _DENSE_RATE * pace * direction
