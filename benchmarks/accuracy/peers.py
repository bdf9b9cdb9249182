"""The outside peers, and their tuning on validation data cut from the training part."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from benchmarks.accuracy.list_peers import Ease, ImplicitAls
from benchmarks.accuracy.rating_peers import Cmfrec, SurpriseSvd
from styletwins.evaluation.model import Method, Model, Task
from styletwins.evaluation.protocols import Trial
from styletwins.recommender.dataset import Dataset

Settings = dict[str, Any]


@dataclass(frozen=True)
class Peer:
    build: Callable[..., Model]
    tasks: Task
    grid: dict[str, tuple[float, ...]]

    def method(self, settings: Settings) -> Method:
        return Method(lambda past, tasks: self.build(past.dataset, **settings), self.tasks)

    def tune(self, dataset: Dataset, trial: Trial, metric: str) -> Settings:
        """Run the trial again inside the first split's training part, and climb the grid."""
        training = trial.split(dataset, seed=0).past.dataset
        sign = 1 if self.tasks == Task.LISTS else -1

        def quality(settings: Settings) -> float:
            return sign * trial.run(training, self.method(settings), seeds=1)[metric].value

        return climb(self.grid, quality)


def climb(grid: dict[str, tuple[float, ...]], quality: Callable[[Settings], float]) -> Settings:
    """From the middle of the grid, step along one axis at a time until no step is better."""

    def settings_at(point: tuple[int, ...]) -> Settings:
        return {name: grid[name][place] for name, place in zip(grid, point, strict=True)}

    quality_at = cache(lambda point: quality(settings_at(point)))
    point, before = tuple(len(values) // 2 for values in grid.values()), None
    while point != before:
        before = point
        for axis, values in enumerate(grid.values()):
            for step in (-1, 1):
                while 0 <= point[axis] + step < len(values):
                    moved = (*point[:axis], point[axis] + step, *point[axis + 1 :])
                    if quality_at(moved) <= quality_at(point):
                        break
                    point = moved
    return settings_at(point)


PEERS = {
    "implicit-als": Peer(
        ImplicitAls,
        Task.LISTS,
        {
            "regularization": (0.3, 3, 10, 30, 60, 120, 300),
            "alpha": (1, 2, 4, 10, 30),
            "factors": (4, 16, 32, 64, 128),
            "unliked": (0, 0.5, 1),
        },
    ),
    "ease": Peer(
        Ease,
        Task.LISTS,
        {"regularization": (10, 30, 100, 300, 1000, 3000, 10_000), "unliked": (0, 0.5, 1)},
    ),
    "surprise": Peer(
        SurpriseSvd,
        Task.RATINGS,
        {
            "reg_all": (0.02, 0.035, 0.05, 0.08, 0.12, 0.2),
            "n_epochs": (10, 20, 40, 80),
            "n_factors": (10, 50, 100),
        },
    ),
    "cmfrec": Peer(
        Cmfrec,
        Task.RATINGS,
        {
            "ridge": (5, 8, 12, 18, 27, 40, 80),
            "bias_ridge": (1, 2, 5, 12, 30),
            "w_implicit": (0.1, 0.25, 0.5, 1, 2, 4, 8),
            "k": (25, 50),
            "w_side": (0, 3, 10, 30),
        },
    ),
}
