"""Predicted ratings for pairs of user and item."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from styletwins.domain.scales import Scale
from styletwins.engine.shop import Shop
from styletwins.store.keys import digest_of

_USERS_AT_ONCE = 500


def predict(shop: Shop, pairs: Sequence[tuple[str, str]], scale: Scale) -> list[dict[str, Any]]:
    """An unknown user or item gets the prediction for an average one, with `known` false."""
    positions_of = defaultdict(list)
    for position, (user, _) in enumerate(pairs):
        positions_of[user].append(position)
    users = list(positions_of)
    predictions: list[dict[str, Any]] = [{"user": user, "item": item} for user, item in pairs]
    for start in range(0, len(users), _USERS_AT_ONCE):
        some = users[start : start + _USERS_AT_ONCE]
        view, states = shop.read([digest_of(user) for user in some])
        for user, state in zip(some, states, strict=True):
            shopper, positions = shop.shopper_of(view, state), positions_of[user]
            rows = shopper.view.places_of([pairs[position][1] for position in positions])
            recommender = shopper.view.model.recommender
            columns = recommender.predict(
                shopper.profile, rows, scale, shopper.scales, shopper.history
            )
            known = (rows >= 0) & bool(shopper.digest)
            outcomes = zip(positions, *(c.tolist() for c in (known, *columns)), strict=True)
            for position, is_known, level, expected, like in outcomes:
                predictions[position].update(
                    rating=scale.rating_of(level),
                    expected=round(expected, 4),
                    like=round(like, 4),
                    known=is_known,
                )
    return predictions
