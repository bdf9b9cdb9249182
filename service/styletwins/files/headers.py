"""Which column holds which field."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from styletwins.domain.errors import InvalidInputError, quoted
from styletwins.files.options import ReadOptions

_USER = """user userid customerid customer shopperid shopper visitorid visitor memberid member
    clientid client accountid reviewerid buyerid buyer uid customernumber customerno userkey
    customeruserid kundennummer kunde idclient idcliente cliente usuario utilisateur benutzer"""
_EMAIL = """email customeremail useremail revieweremail billingemail emailbilling emailaddress
    username userlogin login reviewer"""
_ITEM = """item itemid productid articleid styleid movieid bookid trackid songid iid parentasin asin
    producthandle productcode itemcode stockcode itemnumber articlenumber artikelnummer
    itemproductid lineitemproductid"""
_SKU = "sku variantsku lineitemsku productsku itemsku variantid"
_PRODUCT = "itemno productno product article movie isbn artikel produit producto"


def key_of(name: str) -> str:
    """A header without its case, accents, spaces and punctuation."""
    words = unicodedata.normalize("NFKD", name.casefold()).replace(" #", "no")
    return "".join(filter(str.isalnum, words))


def without_skipped(names: Sequence[str], options: ReadOptions) -> list[str]:
    """The names, with "" for each column to leave out."""
    skipped = {"", *map(key_of, options.skipped)}
    return ["" if key_of(name) in skipped else name for name in names]


@dataclass(frozen=True)
class Vocabulary:
    spellings: Mapping[str, str]  # each field's header keys, likeliest first
    required: tuple[str, ...]
    usual_order: tuple[str, ...]  # of a file with no header
    gathered: tuple[str, ...] = ()  # fields that take every column that fits

    def match(self, names: Sequence[str], mapping: Mapping[str, str]) -> dict[str, list[int]]:
        """Return the positions of the columns of each field that has any."""
        keys = [key_of(name) for name in names]
        found = {}
        for field, name in mapping.items():
            if name and name in names:
                found[field] = [names.index(name)]
            elif key_of(name) and key_of(name) in keys:
                found[field] = [keys.index(key_of(name))]
        # A header may carry a remark, as in "Rating (1-5)".
        bare_keys = [key_of(re.sub(r"\s*[(\[].*", "", name)) for name in names]
        for field, spellings in self.spellings.items():
            taken = {position for positions in found.values() for position in positions}
            fitting = [
                known.index(key)
                for known in (keys, bare_keys)
                for key in spellings.split()
                if key in known and known.index(key) not in taken
            ]
            if fitting and field not in mapping:
                found[field] = [*dict.fromkeys(fitting)] if field in self.gathered else fitting[:1]
        return found

    def locate(self, names: Sequence[str], options: ReadOptions) -> dict[str, list[int]]:
        """`match`, or an error that says how to name the columns."""
        shown = ", ".join(quoted(name) for name in names[:30])
        for name in options.skipped:
            if key_of(name) not in map(key_of, names):
                raise InvalidInputError(f"--skip: there is no column {quoted(name)} among {shown}")
        found = self.match(without_skipped(names, options), options.mapping)
        for field, name in options.mapping.items():
            if field not in self.spellings:
                raise InvalidInputError(
                    f"--map: {quoted(field)} is not one of {', '.join(self.spellings)}"
                )
            if name and field not in found:
                raise InvalidInputError(f"--map: there is no column {quoted(name)} among {shown}")
        for field in self.required:
            if field not in found:
                raise InvalidInputError(
                    f"has no {field} column among {shown}; name it with --map {field}=COLUMN, "
                    f"or give --columns {','.join(self.usual_order)} if there is no header"
                )
        keys = [key_of(name) for name in names]
        for field, (position, *_) in found.items():
            if keys.count(keys[position]) > 1 and field not in (*options.mapping, *self.gathered):
                raise InvalidInputError(
                    f"has two columns named {quoted(names[position])}; rename one of them"
                )
        return found


EVENTS = Vocabulary(
    {
        "user": f"{_USER} {_EMAIL}",
        "item": f"{_ITEM} {_SKU} {_PRODUCT} handle",
        "type": "type eventtype event eventname action interaction interactiontype kind",
        "rating": """rating ratings stars starrating score reviewrating reviewscore userrating
            productrating bookrating overall bewertung valoracion""",
        "scale": "scale ratingscale",
        "count": """count quantity qty lineitemquantity itemquantity qtyordered plays playcount
            menge""",
        "at": """at timestamp datetime eventtime eventtimestamp createdat created createddate
            datecreated ratedat reviewedat purchasedat orderedat orderdate purchasedate reviewdate
            ratingdate eventdate transactiondate invoicedate date time ts unixtime unixreviewtime
            tdat paidat datum fecha""",
        "order": "order orderid ordernumber orderno ordername invoiceno transactionid",
        "status": "orderstatus financialstatus status",
        "cancelled": "cancelledat canceledat",
    },
    required=("user", "item"),
    usual_order=("user", "item", "rating", "at"),
)
ITEMS = Vocabulary(
    {
        "id": f"id {_ITEM} handle urlhandle {_SKU} {_PRODUCT}",
        "title": """title name producttitle productname itemname itemtitle prodname posttitle titel
            titre titulo product""",
        "description": """description bodyhtml productdescription body desc detaildesc
            shortdescription beschreibung descripcion""",
        "categories": "categories category productcategory producttype kategorie categorie",
        "tags": "tags tag genres genre keywords labels producttags",
        "attributes": "attributes",
        "url": "url link producturl permalink",
        "image": "image imageurl imagesrc imagelink productimageurl images picture photo",
        "available": """available availability instock isavailable published active status
            publishedononlinestore visibilityincatalog""",
        "group": "group groupid itemgroupid productgroup",
        "aliases": f"aliases alias skus {_SKU}",
        "parent": "parent parentid parentsku",
        "deleted": "deleted",
    },
    required=("id",),
    usual_order=("id", "title", "tags"),
    gathered=("categories", "tags", "available", "aliases"),
)
USERS = Vocabulary(
    {
        "id": f"id {_USER} {_EMAIL}",
        "attributes": "attributes",
        "handle": "handle",
        "discoverable": "discoverable",
        "merged_ids": "mergedids",
    },
    required=("id",),
    usual_order=("id", "gender", "age", "occupation", "zip"),
)
