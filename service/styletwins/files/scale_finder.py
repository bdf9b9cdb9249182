"""The scale that a file's ratings are on."""

from collections.abc import Mapping

from styletwins.domain.errors import InvalidInputError
from styletwins.domain.scales import DEFAULT_SCALE, Scale, parse_scale

# By their top, and within that the plainest first.
_USUAL = {
    1: "0..1 -1..1",
    5: "1..5 0.5..5/0.5 0..5 0..5/0.5 -2..2 -5..5 0..5/0.25",
    7: "1..7",
    10: "2..10/2 1..10 0..10 0.5..10/0.5 0..10/0.5 -10..10",
    20: "0..20",
    100: "20..100/20 10..100/10 0..100/10 0..100/5",
}
_RARE_TOPS = (1, 7)
_ENOUGH_TO_TELL = 20


def find_scale(counts: Mapping[float, int]) -> Scale:
    """Return the usual scale that holds most ratings. A few slips, as a 55, do not stretch it."""
    total = sum(counts.values())
    if not total:
        return DEFAULT_SCALE
    for slips in (max(total // 20, total > 5), total // 4):
        for top, written in _USUAL.items():
            scales = (scale for scale in map(parse_scale, written.split()) if _suits(scale, counts))
            held = {scale: _held(scale, counts) for scale in scales}
            if max(held.values(), default=0) >= total - slips and _stops_at(top, counts):
                return max(held, key=held.__getitem__)
    raise InvalidInputError(
        f"its ratings, {len(counts):,} different ones from {min(counts):g} to {max(counts):g}, fit "
        "no usual scale; give --scale LOW..HIGH/STEP, or --map rating= with --type to ignore them"
    )


def _suits(scale: Scale, counts: Mapping[float, int]) -> bool:
    """A scale that reaches below zero must be seen to, since -1 often stands for no rating."""
    return scale.low >= 0 or counts.get(scale.low, 0) > sum(counts.values()) // 100


def _stops_at(top: int, counts: Mapping[float, int]) -> bool:
    """A few ratings that never pass a rare top do not show that their scale ends there."""
    if top not in _RARE_TOPS:
        return True
    telling = sum(counts.values()) >= _ENOUGH_TO_TELL or (top == 1 and min(counts) <= 0)
    return telling and not any(top < rating <= 10 for rating in counts)


def _held(scale: Scale, counts: Mapping[float, int]) -> int:
    return sum(counts.get(scale.rating_of(level), 0) for level in range(scale.levels))
