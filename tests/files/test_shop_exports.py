from tests.files.reading import causes, events_in, items_in

SHOPIFY = """\
Handle,Title,Body (HTML),Vendor,Type,Tags,Published,Option1 Name,Option1 Value,Variant SKU,\
Variant Inventory Qty,Variant Price,Image Src,Cost per item,Status
dress,Dress,<p>Silk &amp; <b>wool</b></p>,Acme,Dresses,\
"red, summer",TRUE,Size,S,'001,2,59.00,a.jpg,9,active
dress,,,,,,,,M,002,3,49.00,,9,
dress,,,,,,,,,,,,b.jpg,,
hat,Hat,,,,,TRUE,Title,Default Title,H,0,10.50,,,draft
"""
WOOCOMMERCE = """\
ID,Type,SKU,Name,Published,In stock?,Regular price,Categories,Images,Parent,\
Attribute 1 name,Attribute 1 value(s)
79,variation,H-R,Hoodie - Red,1,0,45,,red.jpg,id:44,Color,Red
44,variable,H,Hoodie,1,1,,"Clothing > Hoodies, Sale","a.jpg, b.jpg",,Color,"Blue, Red"
80,variation,H-B,Hoodie - Blue,1,1,42,,,H,Color,Blue
81,variation,X-B,Orphan,1,0,5,,,id:9,,
"""


def test_a_shopify_export(file):
    (dress, hat), report = items_in(file(SHOPIFY))
    assert dress == {
        "id": "dress",
        "title": "Dress",
        "description": "Silk & wool",
        "categories": ["Dresses"],
        "tags": ["red", "summer"],
        "image": "a.jpg",
        "available": True,
        "aliases": ["001", "002"],
        "attributes": {"vendor": "Acme", "inventory_qty": 5, "price": 49, "size": ["S", "M"]},
    }
    assert hat["attributes"] == {"inventory_qty": 0, "price": 10.5}
    assert hat["available"] is False
    assert (report.used, report.found[-1]) == (4, "not used: 'Cost per item'")


def test_a_woocommerce_export(file):
    (hoodie, orphan), _ = items_in(file(WOOCOMMERCE))
    assert (hoodie["title"], hoodie["image"], hoodie["available"]) == ("Hoodie", "a.jpg", True)
    assert hoodie["categories"] == ["Clothing", "Hoodies", "Sale"]
    assert hoodie["aliases"] == ["H", "H-R", "H-B", "79", "80"]
    assert hoodie["attributes"]["color"] == ["Blue", "Red"]
    assert hoodie["attributes"]["price"] == 42
    assert (orphan["group"], orphan["available"]) == ("id:9", False)


def test_shopify_s_newer_columns(file):
    content = """\
Title,URL handle,Description,Published on online store,Status,Fulfillment service,\
Fabric (product.metafields.shopify.fabric)
Dress,dress,<style>p{color:red}</style><p>Cool &amp; airy</p>,TRUE,active,manual,linen
Hat,hat,,FALSE,active,manual,
"""
    (dress, hat), _ = items_in(file(content))
    assert (dress["description"], dress["attributes"]) == ("Cool & airy", {"fabric": "linen"})
    assert (dress["available"], hat["available"]) == (True, False)


def test_a_sold_out_product_is_unavailable(file):
    content = """\
Handle,Variant Inventory Tracker,Variant Inventory Qty,Variant Inventory Policy,Image Src
sold-out,shopify,0,deny,
sold-out,shopify,-1,deny,
sold-out,,,,b.jpg
one-left,shopify,0,deny,
one-left,shopify,1,deny,
uncounted,,0,deny,
backorder,shopify,0,continue,
"""
    items, _ = items_in(file(content))
    assert [item.get("available", True) for item in items] == [False, True, True, True]


def test_woocommerce_s_escapes_are_undone(file):
    content = r"""ID,Visibility in catalog,Short description,Description,Categories,Tags
1,visible,Warm,<p>Soft</p>\nWash cold,"Hats\, Caps &amp; More > Wool, Sale","a,b"
2,hidden,A PDF,,,
"""
    (hat, pattern), _ = items_in(file(content))
    assert hat["categories"] == ["Hats, Caps & More", "Wool", "Sale"]
    assert (hat["description"], hat["tags"], hat["available"]) == (
        "Soft Wash cold",
        ["a", "b"],
        True,
    )
    assert (pattern["description"], pattern["available"]) == ("A PDF", False)


def test_a_shop_s_secrets_do_not_become_attributes(file):
    content = """\
ID,Parent,Regular price,Purchase note,Download 1 URL,Meta: _wc_cog_cost,Tax status,Is featured?
1,,5,Your code is 42,https://shop.example/paid.pdf,2,taxable,1
"""
    (pattern,), report = items_in(file(content))
    assert pattern["attributes"] == {"price": 5, "is_featured": 1}
    assert "'Download 1 URL'" in report.found[-1]


def test_other_files_keep_their_markup_and_columns(file):
    (item,), _ = items_in(file("id,description,type\n1,a <b> c,wool\n"))
    assert item == {"id": "1", "description": "a <b> c", "attributes": {"type": "wool"}}


def test_orders_that_came_to_nothing_are_no_purchases(file):
    path = file("""\
Name,Email,Financial Status,Cancelled at,Lineitem quantity,Lineitem sku
#1,a@example.com,partially_refunded,,1,A
#2,b@example.com,refunded,,1,B
#2,b@example.com,,,1,C
#3,c@example.com,pending,2020-09-02 11:00:00 -0400,1,D
#3,c@example.com,,,1,E
#4,d@example.com,,,1,F
""")
    events, report = events_in(path)
    assert [event.item for event in events] == ["A", "F"]
    assert causes(report)[4] == "the order is marked refunded; --map status= keeps it"
    assert causes(report)[6] == "the order is marked cancelled; --map cancelled= keeps it"
    assert len(events_in(path, mapping={"status": "", "cancelled": ""})[0]) == 6


def test_woocommerce_orders(file):
    content = """\
order_id,status,customer_id,item_product_id,item_sku,item_quantity
1,completed,7,44,,2
2,wc-failed,8,44,H,1
"""
    events, _ = events_in(file(content))
    assert [(event.user, event.item, event.times) for event in events] == [("7", "44", 2)]


def test_a_status_beside_ratings_is_not_read(file):
    assert len(events_in(file("user,item,rating,status\na,b,1,refunded\n"))[0]) == 1
