"""The four protocols, each made of trials that split, fit and judge."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from styletwins.domain.errors import InvalidInputError
from styletwins.domain.times import UNKNOWN_TIME
from styletwins.evaluation import lists, ratings, twins
from styletwins.evaluation.metrics import Estimate, Tally
from styletwins.evaluation.model import Method, Model, Task
from styletwins.evaluation.signals import is_rating
from styletwins.evaluation.splits import Split, random_split, time_split, timeless_split, user_split
from styletwins.recommender.dataset import Dataset

MIN_EVENTS = 20
# A figure from fewer observations than this gets a warning.
FEW_OBSERVATIONS = 100


@dataclass(frozen=True)
class Trial:
    split: Callable[..., Split]  # of a dataset and `seed`
    judges: Mapping[Task, Callable[[Model, Split, int, Tally], None]]

    def tasks_of(self, method: Method) -> Task:
        return method.tasks & Task(sum(task.value for task in self.judges))

    def run(self, dataset: Dataset, method: Method, seeds: int) -> dict[str, Estimate]:
        tally, tasks = Tally(), self.tasks_of(method)
        for seed in range(seeds):
            split = self.split(dataset, seed=seed)
            if len(split.past.dataset.events):
                model = method.fit(split.past, tasks)
                for task in tasks:
                    self.judges[task](model, split, seed, tally)
        return tally.estimates()


HOLDOUT_RATINGS = Trial(
    partial(random_split, share=0.1),
    {Task.RATINGS: ratings.judge_holdout, Task.TWINS: twins.judge_twins},
)
HOLDOUT_LISTS = Trial(partial(timeless_split, share=0.2), {Task.LISTS: lists.judge_holdout})
WEAK_STRONG = Trial(user_split, {Task.RATINGS: ratings.judge_weak_strong})
NEWCOMER = Trial(user_split, {Task.RATINGS: ratings.judge_newcomers})
REPLAY = Trial(time_split, {Task.LISTS: lists.judge_replay})

PROTOCOLS = {
    "holdout": (HOLDOUT_RATINGS, HOLDOUT_LISTS),
    "weak-strong": (WEAK_STRONG,),
    "newcomer": (NEWCOMER,),
    "replay": (REPLAY,),
}


@dataclass(frozen=True)
class Report:
    protocol: str
    seeds: int
    data: dict[str, int]
    models: dict[str, dict[str, Estimate]]
    notes: list[str]


def evaluate(
    dataset: Dataset,
    protocol: str,
    methods: Mapping[str, Method],
    seeds: int,
    progress: Callable[[str], None] = lambda name: None,
) -> Report:
    """Measure every method that can take part, all on the same splits."""
    if len(dataset.events) < MIN_EVENTS:
        raise InvalidInputError(
            f"{len(dataset.events)} events are too few to evaluate; it takes at least {MIN_EVENTS}"
        )
    n_ratings = int(is_rating(dataset.events).sum())
    trials = [trial for trial in PROTOCOLS[protocol] if n_ratings or Task.LISTS in trial.judges]
    if not trials:
        raise InvalidInputError(
            f"{protocol} predicts ratings, and there are none; use holdout or replay"
        )
    entrants = {
        name: method
        for name, method in methods.items()
        if any(trial.tasks_of(method) for trial in trials)
        and (n_ratings or not method.needs_ratings)
    }
    if not entrants:
        raise InvalidInputError(f"none of {', '.join(methods)} can run {protocol} on these events")

    models: dict[str, dict[str, Estimate]] = {name: {} for name in entrants}
    for name, method in entrants.items():
        progress(name)
        for trial in trials:
            if trial.tasks_of(method):
                models[name] |= trial.run(dataset, method, seeds)
    if not any(models.values()):
        raise InvalidInputError(
            f"{protocol} found nothing to test: lists need liked events, "
            "and rating tests need several users with two ratings or more"
        )
    data = {
        "events": len(dataset.events),
        "ratings": n_ratings,
        "users": dataset.n_users,
        "items": dataset.n_items,
    }
    return Report(protocol, seeds, data, models, _notes(dataset, protocol, n_ratings, models))


def _notes(
    dataset: Dataset, protocol: str, n_ratings: int, models: dict[str, dict[str, Estimate]]
) -> list[str]:
    notes, times = [], dataset.events["at"]
    if not n_ratings:
        notes.append("There are no ratings, so only lists are judged.")
    if protocol == "replay" and times.min() == times.max():
        notes.append("The events have no times that differ, so they are replayed in random order.")
    elif protocol == "replay" and times.min() == UNKNOWN_TIME:
        notes.append("Events with no time count as the oldest.")
    if protocol == "holdout" and times.min() < times.max():
        notes.append("Lists are judged without the events' times; replay judges them in order.")
    if protocol != "replay" and len(dataset.scales) > 1:
        notes.append("There are several scales; RMSE is in units of the commonest.")
    sizes = [figure.n for figures in models.values() for figure in figures.values()]
    if max(sizes) < FEW_OBSERVATIONS:
        notes.append("So little is held out that these figures and their intervals are rough.")
    return notes
