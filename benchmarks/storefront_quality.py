"""Measure alerts, reasons and the sign-up quiz on held-out events.

python -m benchmarks.storefront_quality NAME=EVENTS[,ITEMS[,USERS]]...
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import click
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.accuracy.data import Source
from styletwins.domain.events import Events
from styletwins.domain.history import first_touches, seen_rows, settle
from styletwins.evaluation.methods.served import training_set
from styletwins.evaluation.metrics import LIST_LENGTH, Estimate, Tally, ndcg
from styletwins.evaluation.report import format_estimate
from styletwins.evaluation.splits import Split, runs, time_split, user_split
from styletwins.model.arrays import NO_ROWS, Rows
from styletwins.recommender.dataset import Dataset
from styletwins.recommender.profiles import Profile
from styletwins.recommender.recommender import Recommender
from styletwins.recommender.selection import select
from styletwins.recommender.training import train

EXPLAINED_USERS, EXPLAINED_ITEMS = 1_000, 3

FIGURES = {
    "top_precision": "Precision of the top ten",
    "alert_precision": "Precision of alerts",
    "alerted": "Share of users with an alert",
    "named_drop": "Score lost without the first reason",
    "random_drop": "Score lost without another event",
    "named_wins": "Share of cases where the reason costs more",
    "quiz_ndcg": "NDCG@10 after the quiz",
    "popular_ndcg": "NDCG@10 after ten popular items",
    "quiz_gain": "The quiz's gain",
}


class Shop(NamedTuple):
    """A model of a split's past, asked about one user at a time."""

    recommender: Recommender
    past: Dataset

    @classmethod
    def trained_on(cls, split: Split) -> "Shop":
        return cls(Recommender(train(training_set(split.past))), split.past.dataset)

    @property
    def everything(self) -> np.ndarray:
        return np.ones(self.recommender.n_items, bool)

    def profile(self, user: int, history: Events) -> Profile | None:
        return self.recommender.profile(history, self.past.scales, self.past.attributes[user])

    def top(self, profile: Profile | None, exclude: Rows) -> Rows:
        return self.recommender.top(profile, self.everything, exclude, LIST_LENGTH)[0]


def judge_alerts(shop: Shop, split: Split, tally: Tally) -> None:
    """Ask once for each user with a history, and count what they like from then on as hits."""
    liked = defaultdict(list)
    for place in np.flatnonzero(split.verdicts > 0).tolist():
        liked[split.owners[place]].append(place)
    for place, user, history in _first_returns(shop, split):
        wanted = split.events["item"][[later for later in liked[user] if later >= place]]
        profile, seen = shop.profile(user, history), seen_rows(history)
        alerts, _ = shop.recommender.alerts(profile, shop.everything, seen, LIST_LENGTH)
        for name, rows in (("top_precision", shop.top(profile, seen)), ("alert_precision", alerts)):
            tally.add(name, [user] * len(rows), np.isin(rows, wanted))
        tally.add("alerted", [user], [len(alerts) > 0])


def _first_returns(shop: Shop, split: Split) -> Iterator[tuple[int, int, Events]]:
    """Replay the held-out events, pausing at each user's first one that follows another."""
    histories: dict[int, Events] = {}
    asked = set()
    for place, user in enumerate(split.owners.tolist()):
        history = histories[user] if user in histories else shop.past.history(user)
        if len(history) and user not in asked:
            asked.add(user)
            yield place, user, history
        event = split.events[place : place + 1]
        shop.recommender.record(first_touches(history, event), shop.past.scales)
        histories[user] = settle(np.concatenate([history, event], dtype=history.dtype))


def judge_reasons(shop: Shop, tally: Tally) -> None:
    """Take from a history the item named first, or a random other one, and score again."""
    rng, past = np.random.default_rng(0), shop.past
    for user in rng.permutation(np.flatnonzero(np.diff(past.starts) > 1))[:EXPLAINED_USERS]:
        history = past.history(user)
        profile = shop.profile(user, history)
        rows = shop.top(profile, seen_rows(history))[:EXPLAINED_ITEMS]
        reasons = shop.recommender.explain(history, past.scales, past.attributes[user], rows)
        for row, because in zip(rows[:, None], reasons, strict=True):
            if because and len(others := np.setdiff1d(history["item"], because[0][0])):
                named, other = shop.recommender.score(profile, row) - [
                    shop.recommender.score(
                        shop.profile(user, history[history["item"] != gone]), row
                    )[0]
                    for gone in (because[0][0], rng.choice(others))
                ]
                tally.add("named_drop", [user], [named])
                tally.add("random_drop", [user], [other])
                tally.add("named_wins", [user], [named > other])


def judge_quiz(shop: Shop, split: Split, tally: Tally) -> None:
    """New users answer the questions that they have events on.

    Both quizzes' items are left out of both lists, so that the two have the same items to find.
    """
    recommender, everything = shop.recommender, shop.everything
    quiz, _ = recommender.onboarding(None, everything, NO_ROWS, LIST_LENGTH)
    popular, _ = select(recommender.popularity("all_time"), everything, NO_ROWS, LIST_LENGTH)
    asked, now = np.union1d(quiz, popular), split.events["at"].max()
    for user, span in runs(split.owners):
        events = split.events[span]
        wanted = set(events["item"][split.verdicts[span] > 0].tolist()).difference(asked.tolist())
        if wanted and not len(shop.past.history(user)):
            gains = []
            for questions in (quiz, popular):
                answers = events[np.isin(events["item"], questions)]
                answers["at"] = now
                profile = shop.profile(user, settle(answers))
                gains.append(ndcg(shop.top(profile, asked).tolist(), wanted))
            tally.add("quiz_ndcg", [user], gains[:1])
            tally.add("popular_ndcg", [user], gains[1:])
            tally.add("quiz_gain", [user], [gains[0] - gains[1]])


def measure(dataset: Dataset) -> dict[str, Estimate]:
    tally, newest, newcomers = Tally(), time_split(dataset, seed=0), user_split(dataset, seed=0)
    shop = Shop.trained_on(newest)
    judge_reasons(shop, tally)
    judge_alerts(shop, newest, tally)
    judge_quiz(Shop.trained_on(newcomers), newcomers, tally)
    return tally.estimates()


@click.command()
@click.argument("sources", nargs=-1, required=True, type=Source.parse)
def main(sources: Sequence[Source]) -> None:
    """Print a Markdown table. Each source is NAME=EVENTS[,ITEMS[,USERS]]."""
    with threadpool_limits(1):
        columns = [measure(source.dataset) for source in sources]
    click.echo(f"| | {' | '.join(source.name for source in sources)} |")
    click.echo("|---" * (1 + len(sources)) + "|")
    for name, heading in FIGURES.items():
        cells = (format_estimate(each[name]) if name in each else "none" for each in columns)
        click.echo(f"| {heading} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
