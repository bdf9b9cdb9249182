"""Taste: would this user like this item? Fast MMMF with fitted priors (docs/ratings-model.md).

Training, in `mmmf.fitting` (which imports scipy):

    fit = fit_taste(events, starts, scales, item_features, user_features, TasteSettings())
    fit.arrays    named "item.taste*" (float32, a row an item, rounded through float16), "taste.*"
    fit.meta      {"taste": {"rmse", "bias_rmse", ...}}; None where too little can be held out
    fit.users     float32[n_users, user_width]: each user's vector

Features are float32[n, d], and d may be 0. `PLAIN`, `ZERO_PRIOR_MEANS` and `LIGHT` are ready-made
settings. `fit_taste(..., like=fit.meta)` starts from that fit's regularisation and keeps its
calibration, so it holds nothing out; with `LIGHT` that makes a cheap model of a subset.

Serving, with numpy and numba only:

    taste = Taste(arrays, meta)                      cheap; refers to the arrays, changes none
    user = taste.solve(history, scales, features)    float32[user_width]; features may be None
    weights, offset = taste.liked_terms(user)        logit P(liked) = items[row] @ weights + offset
    taste.predict(user, rows, scale, history, scales)    (levels, expected rating, P(liked))
    taste.twin_vector(user or users)                 dot products are similarities in [-1, 1]
    taste.embedding(rows)                            unit rows, for items of similar taste
    taste.shares(history, scales, features, rows)    [event, row]: shares of logit P(liked)
    taste.item_priors(features)                      rows of the item table for untrained items
    taste.refresh_items(trained, places, events, users, scales)    new rows; users stay fixed

The item table is `arrays[ITEM_TABLE]`. Its owner writes priors and refreshed rows into it, and
makes a new `Taste` after growing the "item." tables. A row of zeros is a valid unknown item, and
events on rows beyond the table are ignored. `layout` names its columns.
"""

from styletwins.model.mmmf.settings import LIGHT, PLAIN, ZERO_PRIOR_MEANS, TasteSettings
from styletwins.model.mmmf.taste import Taste

__all__ = ["LIGHT", "PLAIN", "ZERO_PRIOR_MEANS", "Taste", "TasteSettings"]
