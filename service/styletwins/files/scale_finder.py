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
    slips = max(total // 20, total > 5)
    for top, written in _USUAL.items():
        if top in _RARE_TOPS and not _stops_at(top, counts):
            continue
        held = {scale: _held(scale, counts) for scale in map(parse_scale, written.split())}
        # Below zero, a few slips are likelier than a scale that is hardly used.
        if sum(count for rating, count in counts.items() if rating < 0) <= total // 100:
            held = {scale: count for scale, count in held.items() if scale.low >= 0}
        if max(held.values()) >= total - slips:
            return max(held, key=held.__getitem__)
    raise InvalidInputError(
        f"its ratings, {len(counts):,} different ones from {min(counts):g} to {max(counts):g}, fit "
        "no usual scale; give --scale LOW..HIGH/STEP, or --map rating= with --type to ignore them"
    )


def _stops_at(top: int, counts: Mapping[float, int]) -> bool:
    """Whether ratings that never pass `top` show that their scale ends there."""
    telling = sum(counts.values()) >= _ENOUGH_TO_TELL or (top == 1 and min(counts) <= 0)
    return telling and not any(top < rating <= 10 for rating in counts)


def _held(scale: Scale, counts: Mapping[float, int]) -> int:
    return sum(counts.get(scale.rating_of(level), 0) for level in range(scale.levels))
