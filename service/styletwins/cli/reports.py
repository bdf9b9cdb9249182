"""The store's status, worded for a terminal."""

from typing import Any

from styletwins.domain.times import now_ms, parse_time

_UNITS = [("d", 86_400), ("h", 3600), ("min", 60)]
_FIGURES = [
    ("NDCG@10", "ndcg", "the trending list", "trending_ndcg"),
    ("RMSE", "rmse", "plain biases", "bias_rmse"),
]


def status_lines(status: dict[str, Any]) -> list[str]:
    worker = status["worker"]
    state = "not running"
    if worker["alive"]:
        state = "training" if status["training"] else "alive"
        state += f", {worker['lag_seconds'] or 0:.1f} s behind"
    return [
        *(f"{name.title():<9}{status[name]:,}" for name in ("users", "items", "events")),
        *(model_lines(status["model"]) if status["model"] else ["Model    none yet"]),
        f"Worker   {state}, {worker['pending']:,} changes pending",
    ]


def model_lines(model: dict[str, Any]) -> list[str]:
    age = _duration((now_ms() - parse_time(model["trained_at"])) / 1000)
    lines = [
        f"Model    generation {model['generation']}, trained {age} ago "
        f"on {model['events']:,} events in {model['seconds']:.1f} s"
    ]
    quality = model["quality"]
    for label, ours, rival, theirs in _FIGURES:
        if quality.get(ours) is not None and quality.get(theirs) is not None:
            lines.append(
                f"{label:<9}{quality[ours]:.3f} on held-out events; {rival}: {quality[theirs]:.3f}"
            )
    return lines


def _duration(seconds: float) -> str:
    unit, size = next((entry for entry in _UNITS if seconds >= 2 * entry[1]), ("s", 1))
    return f"{seconds / size:.0f} {unit}"
