"""The made-up vocabulary of the demo shop: its styles, and the colours they come in."""

from typing import NamedTuple

COLOURS = {
    "black": "#26262b",
    "charcoal": "#4a4d55",
    "grey": "#a3a7ad",
    "white": "#fbfaf7",
    "cream": "#f1e5cb",
    "sand": "#d9c5a0",
    "camel": "#bf935c",
    "brown": "#75503a",
    "rust": "#b5562f",
    "mustard": "#d6a530",
    "orange": "#ee7d31",
    "coral": "#f2806d",
    "red": "#c8323a",
    "burgundy": "#74233a",
    "blush": "#efc0c0",
    "lilac": "#c1aede",
    "plum": "#5d3566",
    "navy": "#243358",
    "cobalt": "#2c58c4",
    "indigo": "#41608f",
    "sky": "#a5c9e8",
    "teal": "#25807f",
    "mint": "#b2dfc8",
    "lime": "#b9d93f",
    "olive": "#6f7442",
    "forest": "#2d5440",
    "emerald": "#13734f",
    "gold": "#cda84e",
}


class Style(NamedTuple):
    """Lists are comma-separated. A garment is `Name:shape`, with a shape from garments.py."""

    name: str
    mood: str
    price_level: float
    typical_age: int
    backdrop: str
    brands: str
    adjectives: str
    colours: str
    patterns: str
    fabrics: str
    garments: str


STYLES = [
    Style(
        "minimalist", "Clean lines and nothing extra", 1.3, 35, "#ececea",
        "Studio Nollen, Plain Measure", "Essential, Boxy, Column, Pared-Back, Everyday, Seamless",
        "black, white, grey, sand, charcoal, camel", "plain", "cotton, wool, cashmere",
        "Tee:tee, Shirt:shirt, Crew Sweater:sweater, Overcoat:coat, Trousers:trousers, "
        "Shift Dress:dress, Sneakers:sneakers, Tote:bag",
    ),
    Style(
        "bohemian", "Loose, warm and sun-faded", 0.9, 31, "#f6ead9",
        "Saffron Caravan, Dune & Thistle", "Wanderer, Meadow, Festival, Sundown, Artisan, Prairie",
        "rust, mustard, cream, olive, teal, brown", "floral, zigzag, plain", "viscose, cotton",
        "Maxi Dress:gown, Tiered Skirt:skirt, Blouse:blouse, Cardigan:cardigan, Sun Hat:hat, "
        "Ankle Boots:boots, Saddle Bag:bag, Scarf:scarf",
    ),
    Style(
        "streetwear", "Big shapes made for the city", 0.9, 22, "#e6e7ee",
        "Kerbside 88, Lowrise Dept", "Oversized, Skate, Block, Heavyweight, Downtown, Baggy",
        "black, orange, grey, cobalt, white, red", "plain, colour-block", "cotton, fleece, nylon",
        "Hoodie:hoodie, Tee:tee, Bomber Jacket:jacket, Cargo Trousers:trousers, Cap:cap, "
        "Sneakers:sneakers, Shorts:shorts, Backpack:backpack",
    ),
    Style(
        "preppy", "Crisp campus classics", 1.1, 33, "#e7edf2",
        "Quad & Oar, Elmsworth Row", "Varsity, Club, Collegiate, Regatta, Library, Courtside",
        "navy, forest, white, burgundy, sky, camel", "plain, checked, striped", "cotton, wool",
        "Oxford Shirt:shirt, Cable Sweater:sweater, Blazer:blazer, Chinos:trousers, "
        "Pleated Skirt:skirt, Loafers:loafers, Cardigan:cardigan, Scarf:scarf",
    ),
    Style(
        "outdoor", "Built for weather and long walks", 1.2, 41, "#e5ece2",
        "Cairnfell, Tarn Supply", "Trail, Summit, Storm, Ridge, Basecamp, Alpine",
        "olive, forest, rust, charcoal, mustard, teal", "plain, checked, colour-block",
        "nylon, fleece, wool",
        "Rain Jacket:jacket, Parka:coat, Pullover:sweater, Hiking Trousers:trousers, "
        "Hiking Boots:boots, Beanie:beanie, Backpack:backpack, Overshirt:shirt",
    ),
    Style(
        "athletic", "Light, stretchy and quick to dry", 0.8, 27, "#e2f0f1",
        "Splitpace, Kinetta", "Tempo, Sprint, Flex, Aero, Studio, Endurance",
        "black, lime, cobalt, coral, grey, teal", "plain, colour-block", "polyester, nylon",
        "Training Tee:tee, Tank:tank, Joggers:trousers, Running Shorts:shorts, Cap:cap, "
        "Track Jacket:jacket, Trainers:sneakers, Hoodie:hoodie",
    ),
    Style(
        "romantic", "Soft colours and gentle detail", 1.0, 28, "#fbecef",
        "Posy Verlaine, Larkspur Lane", "Petal, Ruffled, Garden, Sweetheart, Ribbon, Dewdrop",
        "blush, lilac, cream, mint, sky, white", "floral, dotted, plain", "silk, cotton, viscose",
        "Wrap Dress:dress, Blouse:blouse, Midi Skirt:skirt, Cardigan:cardigan, Camisole:tank, "
        "Kitten Heels:heels, Mini Bag:bag, Maxi Dress:gown",
    ),
    Style(
        "rock", "Dark, worn-in and loud", 1.0, 29, "#e4e1e4",
        "Feedback Ward, Ninth Rivet", "Backstage, Distressed, Midnight, Riot, Studded, Tour",
        "black, charcoal, burgundy, red, plum", "plain, checked", "denim, cotton",
        "Biker Jacket:jacket, Band Tee:tee, Skinny Jeans:trousers, Combat Boots:boots, "
        "Mini Skirt:skirt, Vest:tank, Beanie:beanie, Overshirt:shirt",
    ),
    Style(
        "tailored", "Sharp enough for the boardroom", 1.7, 45, "#e8e9ed",
        "Ashgrove & Pell, Marchetto Sarto", "Structured, Slim, City, Signature, Executive, Fine",
        "navy, charcoal, grey, white, sky, camel", "plain, pinstriped", "wool, cotton, silk",
        "Blazer:blazer, Dress Shirt:shirt, Suit Trousers:trousers, Trench Coat:coat, "
        "Sheath Dress:dress, Derby Shoes:loafers, Court Heels:heels, Work Bag:bag",
    ),
    Style(
        "coastal", "Easy layers for salt air", 0.9, 47, "#e3f0f7",
        "Slipway Goods, Gull & Groyne", "Harbour, Breezy, Deck, Lagoon, Shoreline, Island",
        "white, navy, sky, sand, coral", "striped, plain", "linen, cotton",
        "Boat Tee:tee, Beach Shirt:shirt, Shorts:shorts, Sundress:dress, Sun Hat:hat, "
        "Boat Shoes:loafers, Beach Bag:bag, Fisherman Sweater:sweater",
    ),
    Style(
        "vintage", "Cut from old patterns", 1.0, 38, "#f3ebdd",
        "Second Reel, Odette Fiftyfour", "Retro, Heritage, Matinee, Sixties, Diner, Archive",
        "mustard, brown, teal, red, cream, indigo", "dotted, checked, zigzag, plain",
        "corduroy, denim, wool",
        "Swing Dress:dress, Circle Skirt:skirt, Flares:trousers, Cardigan:cardigan, "
        "Trucker Jacket:jacket, Brogues:loafers, Felt Hat:hat, Bowling Shirt:shirt",
    ),
    Style(
        "evening", "Made to catch the light", 1.9, 36, "#ede6f0",
        "Maison Velour, Aurelle Noir", "Gala, Starlit, Opera, Draped, Cocktail, Moonlit",
        "black, emerald, gold, burgundy, plum, navy", "plain, sequinned", "silk, velvet, satin",
        "Gown:gown, Party Dress:dress, Dinner Jacket:blazer, Stilettos:heels, Camisole:tank, "
        "Evening Bag:bag, Wrap:scarf, Patent Shoes:loafers",
    ),
]  # fmt: skip


def entries(text: str) -> list[str]:
    return text.split(", ")
