"""Trials of predicted ratings."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from styletwins.domain.events import Events
from styletwins.domain.history import liked_ratings
from styletwins.evaluation.metrics import Tally, calibration_terms, nmae_normaliser
from styletwins.evaluation.model import Model, Shopper
from styletwins.evaluation.signals import is_rating
from styletwins.evaluation.splits import Split, runs
from styletwins.recommender.dataset import Dataset

KNOWN_RATINGS = (0, 1, 3, 5, 15)


class Question(NamedTuple):
    user: int
    shopper: Shopper
    ratings: Events


class Errors(NamedTuple):
    """One entry per predicted rating."""

    users: NDArray[np.int64]
    squared: NDArray[np.float64]  # in units of the commonest scale
    normalised: NDArray[np.float64]
    p_liked: NDArray[np.float64]  # NaN from a model that gives none
    liked: NDArray[np.bool_]


def judge_holdout(model: Model, split: Split, seed: int, tally: Tally) -> None:
    errors = _errors(model, split.past.dataset, _trained_users(split))
    tally.add("rmse", errors.users, errors.squared)
    tally.add("nmae", errors.users, errors.normalised)
    if not np.isnan(errors.p_liked).any():
        tally.add("calibration", errors.users, calibration_terms(errors.p_liked, errors.liked))


def judge_weak_strong(model: Model, split: Split, seed: int, tally: Tally) -> None:
    past = split.past.dataset
    weak = [question for question in _trained_users(split) if len(question.shopper.history)]
    strong = []
    for user, events, ratings in _new_users(split, seed):
        if len(ratings) > 1:
            history = events[events["item"] != events["item"][ratings[0]]]
            shopper = Shopper(history, past.attributes[user])
            strong.append(Question(user, shopper, events[ratings[:1]]))
    for name, questions in {"weak": weak, "strong": strong}.items():
        errors = _errors(model, past, questions)
        tally.add(f"nmae_{name}", errors.users, errors.normalised)
        tally.add(f"rmse_{name}", errors.users, errors.squared)


def judge_newcomers(model: Model, split: Split, seed: int, tally: Tally) -> None:
    """Predict all of a new user's other ratings. Users weigh the same, as in the strong test."""
    past, newcomers = split.past.dataset, list(_new_users(split, seed))
    for known in KNOWN_RATINGS:
        questions = (
            Question(
                user,
                Shopper(events[np.sort(ratings[:known])], past.attributes[user]),
                events[ratings[known:]],
            )
            for user, events, ratings in newcomers
            if len(ratings) > known
        )
        errors = _errors(model, past, questions)
        users, places, counts = np.unique(errors.users, return_inverse=True, return_counts=True)
        tally.add(f"rmse_{known}", users, np.bincount(places, errors.squared) / counts)


def _trained_users(split: Split) -> Iterator[Question]:
    rated = is_rating(split.events)
    ratings = split.events[rated]
    for user, span in runs(split.owners[rated]):
        yield Question(user, Shopper.trained(split.past.dataset, user), ratings[span])


def _new_users(split: Split, seed: int) -> Iterator[tuple[int, Events, NDArray[np.intp]]]:
    """Each user with no past, their events, and the shuffled positions of their ratings."""
    rng = np.random.default_rng(seed)
    for user, span in runs(split.owners):
        if not len(split.past.dataset.history(user)):
            events = split.events[span]
            yield user, events, rng.permutation(np.flatnonzero(is_rating(events)))


def _errors(model: Model, past: Dataset, questions: Iterable[Question]) -> Errors:
    scales = past.scales
    uses = np.bincount(past.events["scale"][is_rating(past.events)], minlength=len(scales))
    unit = scales[int(uses.argmax())]
    parts = [
        Errors(np.empty(0, np.int64), np.empty(0), np.empty(0), np.empty(0), np.empty(0, bool))
    ]
    for user, shopper, asked in questions:
        for scale_row in set(asked["scale"].tolist()):
            scale, ratings = scales[scale_row], asked[asked["scale"] == scale_row]
            levels, expected, p_liked = model.predict(shopper, ratings["item"].copy(), scale)
            truth = ratings["level"].astype(np.float64)
            stretch = (unit.high - unit.low) / (scale.high - scale.low)
            parts.append(
                Errors(
                    np.full(len(truth), user),
                    ((expected - scale.low - scale.step * truth) * stretch) ** 2,
                    np.abs(levels - truth) / nmae_normaliser(scale.levels),
                    np.full(len(truth), np.nan if p_liked is None else p_liked, np.float64),
                    liked_ratings(ratings, scales),
                )
            )
    return Errors(*map(np.concatenate, zip(*parts, strict=True)))
