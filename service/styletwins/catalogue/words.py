"""Cutting text into words, without regard to case, accents or plurals."""

import re
import string
import unicodedata

_ASCII_FOLDS = bytes(
    ord(letter.lower() if letter in string.ascii_letters + string.digits else " ")
    for letter in map(chr, range(256))
)
# Latin accents, Hebrew and Arabic vowel points, soft hyphens and variation selectors.
_ACCENT = re.compile("[\u0300-\u036f\u05b0-\u05bd\u064b-\u0652\u00ad\ufe00-\ufe0f]")
# Letters that Unicode does not decompose.
_LETTERS = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
_LETTER = re.compile(f"[{''.join(_LETTERS)}]")
_TRADE_MARK = re.compile("[™℠]")  # which would decompose into letters, joined to the brand
_POSSESSIVE = re.compile(r"['’](?=[sS]\b)")
_NOT_ALPHANUMERIC = re.compile(r"[^\w ]|_")
# Scripts that do not space their words: Thai, Lao, Myanmar, Khmer, kana, Han and Hangul.
_UNSPACED = re.compile(
    "([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
    "\U00020000-\U0003ffff]+)"
)
# Pairs of singular and plural endings, besides a plain -s.
_ENDINGS = (
    *((ending, ending + "es") for ending in ("s", "x", "z", "ch", "sh", "o")),
    ("y", "ies"),
    ("f", "ves"),
    ("ife", "ives"),
    ("man", "men"),
    ("child", "children"),
    ("foot", "feet"),
    ("tooth", "teeth"),
    ("mouse", "mice"),
)
_SHORTEST_SINGULAR = 3


def words(text: str) -> list[str]:
    """Return folded words. Unspaced scripts give each character and each adjacent pair."""
    if "'" in text or "’" in text:
        text = _POSSESSIVE.sub("", text)
    if text.isascii():
        return text.encode().translate(_ASCII_FOLDS).decode().split()
    text = unicodedata.normalize("NFKD", _TRADE_MARK.sub(" ", text)).casefold()
    text = unicodedata.normalize("NFC", _ACCENT.sub("", text))
    text = _LETTER.sub(lambda match: _LETTERS[match[0]], text)
    text = _NOT_ALPHANUMERIC.sub(_mark_or_space, text)
    return _UNSPACED.sub(_characters_and_pairs, text).split()


def forms(word: str) -> list[str]:
    """Return the word and whatever its English singular or plural could be."""
    if len(word) < _SHORTEST_SINGULAR or not (word.isascii() and word.isalpha()):
        return [word]
    singulars = [word.removesuffix(many) + one for one, many in _ENDINGS if word.endswith(many)]
    plurals = [word.removesuffix(one) + many for one, many in _ENDINGS if word.endswith(one)]
    if not word.endswith("s"):
        plurals.append(word + "s")
    elif not word.endswith("ss"):
        singulars.append(word[:-1])
    return [word, *(form for form in singulars + plurals if len(form) >= _SHORTEST_SINGULAR)]


def stem(word: str) -> str:
    """Return one spelling for a word and its regular plural; it need not be a word itself."""
    if len(word) <= _SHORTEST_SINGULAR:
        return word
    if word.endswith("s") and not word.endswith("ss"):
        word = word[:-1]
    if word.endswith(("sse", "xe", "che", "she", "ie")):
        return word[:-1]
    return word[:-1] + "i" if word.endswith("y") and word[-2] not in "aeou" else word


def _mark_or_space(match: re.Match[str]) -> str:
    """Keep the marks that Indic scripts write their vowels with."""
    return match[0] if unicodedata.category(match[0]).startswith("M") else " "


def _characters_and_pairs(match: re.Match[str]) -> str:
    run = match[0]
    return " ".join(["", *run, *(run[at : at + 2] for at in range(len(run) - 1)), ""])
