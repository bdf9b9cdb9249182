"""A small shop with four planted styles, and one item that is full of HTML."""

import random

STYLES = ["Boho", "Goth", "Preppy", "Sporty"]
GARMENTS = ["boots", "coat", "dress", "shirt"]
EACH = 24
SHOPPERS = 160
IMAGE = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 1 1'/%3E"

HTML = "\"'><img src=x onerror=window.injected=1><b id=injected>&amp;#?%"
HTML_ITEM = {
    "id": f"item {HTML}",
    "title": f"Trojan {HTML}",
    "description": HTML,
    "tags": ["Goth", HTML],
    "attributes": {"brand": HTML, "sizes": [HTML], "vegan": False},
    "url": f"javascript:window.injected=1//{HTML}",
    "image": HTML,
}
HTML_USER = f"user {HTML}"


def items():
    described = [
        {
            "id": f"{style}-{number}",
            "title": f"{style} {GARMENTS[number % len(GARMENTS)]} {number}",
            "tags": [style],
            "image": IMAGE,
            "url": f"https://shop.example/{style}-{number}",
        }
        for style in STYLES
        for number in range(EACH)
    ]
    return [*described, HTML_ITEM]


def events():
    """Each shopper loves one style, and dislikes a few things from the others."""
    rng = random.Random(0)
    ratings = []
    for number in range(SHOPPERS):
        loved = STYLES[number % len(STYLES)]
        user = HTML_USER if number == 1 else f"{loved}-fan-{number}"
        for style in STYLES:
            for row in rng.sample(range(EACH), 12 if style == loved else 1):
                rating = rng.choice([4, 5] if style == loved else [1, 2])
                ratings.append({"user": user, "item": f"{style}-{row}", "rating": rating})
        if loved == "Goth":
            ratings.append({"user": user, "item": HTML_ITEM["id"], "rating": 5})
    rng.shuffle(ratings)
    return [{**rating, "at": 1_700_000_000 + 60 * i} for i, rating in enumerate(ratings)]
