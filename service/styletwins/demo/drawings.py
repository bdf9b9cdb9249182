"""A garment's picture, as a small SVG in a data: URI."""

from urllib.parse import quote

from styletwins.demo.garments import Garment

# A pattern is a tile's width, its height, and what is drawn on the cloth in the colour {ink}.
_PATTERNS = {
    "striped": (7, 7, "<path d='M0 2h7' stroke='{ink}' stroke-width='2.4'/>"),
    "pinstriped": (4, 4, "<path d='M2 0v4' stroke='{ink}' stroke-width='.3'/>"),
    "checked": (10, 10, "<path d='M0 5h10M5 0v10' stroke='{ink}' stroke-width='3' opacity='.35'/>"),
    "dotted": (8, 8, "<path d='M2 2h0M6 6h0' stroke='{ink}' stroke-width='2.2'/>"),
    "sequinned": (5, 7, "<path d='M1 1h0M3.5 4.5h0' stroke='{ink}' stroke-width='1'/>"),
    "zigzag": (8, 8, "<path d='M0 5l4-3 4 3' stroke='{ink}' fill='none'/>"),
    "floral": (
        14,
        14,
        "<path d='M4 2h0M6 4h0M4 6h0M2 4h0M11 11h0' stroke='{ink}' stroke-width='2.3'/>",
    ),
    "colour-block": (100, 100, "<path d='M0 44h100v11H0z' fill='{ink}' opacity='.85'/>"),
}


def draw(garment: Garment, colour: str, pattern: str, backdrop: str) -> str:
    light = sum(_channels(colour)) > 480
    ink = _mix(colour, "#2b3566", 0.55) if light else _mix(colour, "#fff6e3", 0.8)
    line = _mix(colour, "#ffffff", 0.25) if sum(_channels(colour)) < 200 else _shade(colour, 0.4)
    trim = _shade(colour, 0.16) if light else _mix(colour, "#ffffff", 0.4)
    cloth, tile = colour, ""
    if pattern in _PATTERNS:
        width, height, motif = _PATTERNS[pattern]
        cloth = "url(#p)"
        tile = (
            f"<pattern id='p' width='{width}' height='{height}' patternUnits='userSpaceOnUse'>"
            f"<path d='M0 0h100v100H0z' fill='{colour}'/>{motif.format(ink=ink)}</pattern>"
        )
    trimming = f"<path d='{garment.trim}' fill='{trim}'/>" if garment.trim else ""
    svg = (
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 100 100' stroke-linecap='round' "
        f"stroke-linejoin='round'>{tile}<path d='M0 0h100v100H0z' fill='{backdrop}'/>"
        f"<g stroke='{line}' stroke-width='.8'><path d='{garment.outline}' fill='{cloth}'/>"
        f"{trimming}<path d='{garment.seams}' fill='none'/></g></svg>"
    )
    return "data:image/svg+xml," + quote(svg, safe="/:=' ()")


def _channels(colour: str) -> bytes:
    return bytes.fromhex(colour[1:])


def _mix(colour: str, other: str, share: float) -> str:
    pairs = zip(_channels(colour), _channels(other), strict=True)
    return "#" + bytes(round(a + share * (b - a)) for a, b in pairs).hex()


def _shade(colour: str, share: float) -> str:
    return _mix(colour, "#000000", share)
