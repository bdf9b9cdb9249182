"""The kinds of garment, each drawn as SVG paths on a square of 100 by 100."""

from typing import NamedTuple


class Garment(NamedTuple):
    category: str
    price: int
    outline: str  # filled with the cloth
    seams: str  # drawn as lines
    trim: str = ""  # filled with a second colour
    womenswear: bool = False


_LONG_SLEEVED = "L23 23Q19 25 18 31L11 73l9 2 10-36v{0}h40V39l10 36 9-2-7-42q-1-6-5-8L60 17"
_CUFFS = "M12 69l9 2M88 69l-9 2"
_BUTTONS = "M53 38h.5M53 49h.5M53 60h.5M53 71h.5"

GARMENTS = {
    "tee": Garment(
        "tops", 28,
        "M39 19L24 24 11 42l12 8 7-8v41h40V42l7 8 12-8-13-18-15-5q-11 10-22 0z",
        "M36 20q14 14 28 0M13 39l12 8M87 39l-12 8M30 79h40",
    ),
    "tank": Garment(
        "tops", 24,
        "M35 15q1 20-6 26 3 20-1 44h44q-4-24-1-44-7-6-6-26h-5q-1 17-10 17T40 15z",
        "M38 17q0 18 12 18t12-18M29 81h42",
    ),
    "shirt": Garment(
        "tops", 55,
        f"M40 17{_LONG_SLEEVED.format(43)}q-10-3-20 0z",
        f"M50 27v55{_CUFFS}{_BUTTONS}M57 39h8v8h-8z",
        "M41 14l9 12-8 6-5-13zM59 14l-9 12 8 6 5-13z",
    ),
    "blouse": Garment(
        "tops", 52,
        "M40 20l-13 3Q11 28 14 49l13 4 5-10q4 14 3 21l-7 17q22 7 44 0l-7-17q-1-7 3-21l5 10 "
        "13-4q3-21-13-26l-13-3-10 15z",
        "M35 64q15 4 30 0M42 67l-3 15M58 67l3 15M50 68v15M14 45l15 4M86 45l-15 4",
        "M50 36l-8-3v8zl8-3v8z", womenswear=True,
    ),
    "sweater": Garment(
        "knitwear", 75,
        f"M40 17{_LONG_SLEEVED.format(43)}q-10 9-20 0z",
        f"M37 18q13 14 26 0M30 76h40{_CUFFS}M42 33v38M50 35v36M58 33v38",
    ),
    "cardigan": Garment(
        "knitwear", 78,
        f"M40 17{_LONG_SLEEVED.format(46)}L50 42z",
        f"M37 18l13 30 13-30M50 48v37M30 80h40{_CUFFS}M34 64h9v9h-9zM57 64h9v9h-9z"
        "M53 54h.5M53 63h.5M53 72h.5",
    ),
    "hoodie": Garment(
        "tops", 62,
        f"M40 17{_LONG_SLEEVED.format(45)}z",
        f"M46 31v13M54 31v13M40 59h20l5 14H35zM30 79h40{_CUFFS}",
        "M50 32Q32 26 36 16q3-8 14-8t14 8q4 10-14 16z",
    ),
    "jacket": Garment(
        "outerwear", 125,
        f"M40 17{_LONG_SLEEVED.format(39)}z",
        f"M49 26v52M51 26v52M30 73h40M40 54l-4 11M60 54l4 11M56 39h9{_CUFFS}",
        "M40 12h20l3 9-13 6-13-6z",
    ),
    "blazer": Garment(
        "outerwear", 135,
        f"M40 17{_LONG_SLEEVED.format(46)}q-10-3-20 0z",
        "M50 54v20l-5 11M50 74l5 11M34 68h10M56 68h10M53 59h.5M53 67h.5"
        "M40 17l-5 12 5 2-3 4 13 19 13-19-3-4 5-2-5-12",
        "M41 16h18l-9 36z",
    ),
    "coat": Garment(
        "outerwear", 175,
        "M41 10l-15 6q-4 2-5 8l-6 42 8 1 9-34 1 16-6 43h46l-6-43 1-16 9 34 8-1-6-42q-1-6-5-8"
        "l-15-6z",
        "M41 10l-5 11 14 16 14-16-5-11M50 37v55M35 64l-1 10M65 64l1 10M45 42h.5M55 42h.5"
        "M45 60h.5M55 60h.5",
        "M33 48h34v5H33zM42 10h16l-8 20z",
    ),
    "dress": Garment(
        "dresses", 88,
        "M41 12l-9 3-7 12 8 4 3-4 3 17-17 42q28 9 56 0L61 44l3-17 3 4 8-4-7-12-9-3q-9 15-18 0z",
        "M44 51l-7 37M56 51l7 37M50 53v36",
        "M39 42h22l1 5H38z", womenswear=True,
    ),
    "gown": Garment(
        "dresses", 115,
        "M40 7l-2 17 4 14q-7 18-16 53 24 6 48 0-9-35-16-53l4-14-2-17h-2l-1 11-7 7-7-7-1-11z",
        "M46 44l-7 48M54 44l7 48M50 50v43",
        "M41 35h18v4H41z", womenswear=True,
    ),
    "skirt": Garment(
        "skirts", 54,
        "M35 24L17 76q33 11 66 0L65 24z",
        "M40 30l-9 49M47 30l-3 51M53 30l3 51M60 30l9 49",
        "M35 21h30l2 7H33z", womenswear=True,
    ),
    "trousers": Garment(
        "trousers", 68,
        "M33 11q-4 18-4 79h16l5-53 5 53h16q0-61-4-79z",
        "M32 17h36M50 17v15M40 17q-1 8-9 9M60 17q1 8 9 9M29 86h16M55 86h16M50 14h.5",
    ),
    "shorts": Garment(
        "trousers", 38,
        "M28 27l-9 43 26 5 5-22 5 22 26-5-9-43z",
        "M27 34h46M50 34v19M37 34q-2 10-13 11M63 34q2 10 13 11M20 66l26 5M80 66l-26 5",
    ),
    "sneakers": Garment(
        "shoes", 85,
        "M13 37q10 11 22 2l5-6q14 15 34 19 15 3 16 13H11q-1-16 2-28z",
        "M45 39l-5 6M52 44l-5 6M59 47l-4 6M74 52q-5 5-5 13M12 51q12 1 14 14",
        "M10 64h81q1 8-6 8H13q-4 0-3-8z",
    ),
    "boots": Garment(
        "shoes", 120,
        "M24 18h28q-1 22 4 31 6 8 20 11 9 3 9 14H21q-1-12 3-24z",
        "M24 24h28M45 31h7M45 38h8M47 46l7-2M52 54l6-3M70 59q-4 6-3 15M22 60q12 0 14 14",
        "M20 73h66v7H46l-8-2v5H20z",
    ),
    "loafers": Garment(
        "shoes", 98,
        "M12 43q16 8 30 2l6-6q12 9 28 13 14 4 14 12H11q-2-10 1-21z",
        "M42 45l6 11h10l-1-11M60 53q14 3 24 3",
        "M10 63h81v4H40l-10-1v5H11z",
    ),
    "heels": Garment(
        "shoes", 92,
        "M20 24q12 10 22 24 10 14 22 13 14 3 25 13-18 4-34 1-8-3-14-13-7-10-16-13-14-8-5-25z",
        "M64 61q-2 7 2 14",
        "M16 40q4 7 12 10-4 10-4 26h-3q0-22-5-36z", womenswear=True,
    ),
    "bag": Garment(
        "bags", 80,
        "M24 40h52l6 39q0 5-5 5H23q-5 0-5-5z",
        "M22 54q28 12 56 0",
        "M35 46V32q0-17 15-17t15 17v14h-3V32q0-14-12-14T38 32v14zM46 56h8v8h-8z",
    ),
    "backpack": Garment(
        "bags", 66,
        "M26 42q0-23 24-23t24 23v38q0 6-6 6H32q-6 0-6-6z",
        "M43 20q0-9 7-9t7 9M32 46q0-20 18-20t18 20M37 64h26",
        "M34 57h32v22H34z",
    ),
    "hat": Garment(
        "accessories", 40,
        "M31 52q0-25 19-25t19 25q22 4 22 11 0 10-41 10T9 63q0-7 22-11z",
        "M18 63q32 11 64 0",
        "M31 48q19 7 38 0v7q-19 7-38 0z",
    ),
    "cap": Garment(
        "accessories", 24,
        "M15 61q-1-32 29-32 27 0 28 28z",
        "M44 29q-13 10-13 31M44 29q12 8 13 29M42 28h4",
        "M42 59l30-4q14 3 20 13-14 5-28-3-10-5-22-6z",
    ),
    "beanie": Garment(
        "accessories", 22,
        "M26 62q0-35 24-35t24 35h2v16H24V62z",
        "M24 62h52M32 62v16M41 62v16M50 62v16M59 62v16M68 62v16",
        "M50 14a7 7 0 1 0 .1 0z",
    ),
    "scarf": Garment(
        "accessories", 36,
        "M29 20q21-12 42 0 5 10-4 17l5 37H56l-3-31-5 1-2 39H29l5-46q-10-7-5-17z",
        "M34 37q16 10 33 0M32 83v6M37 83v6M43 83v6M59 74v6M64 74v6M69 74v6",
        "M37 22q13-6 26 0-13 11-26 0z",
    ),
}  # fmt: skip
