"""Peers that predict ratings: Surprise's SVD, and cmfrec with implicit and side features."""

from collections.abc import Sequence

import click
import cmfrec
import numpy as np
import pandas as pd
import surprise
from scipy import sparse

from styletwins.evaluation.matrices import Ratings, rated_items
from styletwins.evaluation.model import Model, Shopper, Values
from styletwins.evaluation.signals import HIGHEST_STARS, LOWEST_STARS
from styletwins.model.arrays import Floats, Rows
from styletwins.model.features import Features, Record, fit_features
from styletwins.recommender.dataset import Dataset


class SurpriseSvd(Model):
    """Has no fold-in, so it takes part only where every history was trained on."""

    def __init__(self, dataset: Dataset, reg_all: float, n_epochs: int, n_factors: int) -> None:
        ratings = Ratings.of(dataset)
        frame = pd.DataFrame({"user": ratings.users, "item": ratings.items, "stars": ratings.stars})
        reader = surprise.Reader(rating_scale=(LOWEST_STARS, HIGHEST_STARS))
        self._trainset = surprise.Dataset.load_from_df(frame, reader).build_full_trainset()
        self._svd = surprise.SVD(
            n_factors, n_epochs, init_std_dev=0.02, lr_all=0.007, reg_all=reg_all, random_state=0
        )
        self.fit()

    def fit(self) -> None:
        self._svd.fit(self._trainset)

    def stars(self, shopper: Shopper, rows: Rows) -> Values:
        if shopper.row is None:
            raise click.ClickException("Surprise cannot fold in a new user")
        return np.array([self._svd.predict(shopper.row, row).est for row in rows.tolist()])


class Cmfrec(Model):
    """Reads descriptions and attributes through our features, with the weight `w_side`."""

    def __init__(
        self,
        dataset: Dataset,
        ridge: float,
        bias_ridge: float,
        w_implicit: float,
        k: int,
        w_side: float = 0,
        niter: int = 10,
        threads: int = 1,
    ) -> None:
        ratings = Ratings.of(dataset)
        self._scales = dataset.scales
        self._matrix = sparse.coo_matrix(
            (ratings.stars, (ratings.users, ratings.items)), ratings.shape
        )
        sides = {"U": dataset.attributes, "I": dataset.items} if w_side else {}
        self._sides = {name: _features(records) for name, records in sides.items()}
        self._cmf = cmfrec.CMF(
            k=k,
            lambda_=np.array([bias_ridge] * 2 + [ridge] * 4),
            add_implicit_features=True,
            w_implicit=w_implicit,
            w_user=w_side or 1,
            w_item=w_side or 1,
            niter=niter,
            use_float=True,
            verbose=False,
            random_state=1,
            nthreads=threads,
        )
        self.fit()

    def fit(self) -> None:
        self._cmf.fit(self._matrix, **self._sides)

    def stars(self, shopper: Shopper, rows: Rows) -> Values:
        cmf = self._cmf
        stars = cmf.glob_mean_ + cmf.item_bias_[rows]
        rated, given = rated_items(shopper.history, self._scales)
        if shopper.row is not None:
            vector, bias = cmf.A_[shopper.row], cmf.user_bias_[shopper.row]
        elif len(rated):
            vector, bias = cmf.factors_warm(X_col=rated, X_val=given, return_bias=True)
        else:
            return stars
        return stars + bias + cmf.B_[rows] @ vector


def _features(records: Sequence[Record]) -> Floats | None:
    features = Features(fit_features(records)).transform(records)
    return features if features.size else None
