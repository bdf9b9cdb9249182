import pytest

from styletwins.domain.errors import InvalidInputError
from styletwins.files.records import read_items, read_users
from tests.files.reading import causes, items_in


def attributes_in(path, **options):
    return [item.get("attributes") for item in items_in(path, **options)[0]]


def test_later_rows_may_leave_the_id_blank_too(file):
    content = "id,title,sku,size\n1,Dress,D-S,S\n,,D-M,M\n,Hat,H,L\n,,H-2,XL\n"
    (dress,), report = items_in(file(content))
    assert (dress["aliases"], dress["attributes"]) == (["D-S", "D-M"], {"size": ["S", "M"]})
    assert causes(report) == {4: "id: is blank", 5: "id: is blank"}


def test_a_repeated_item_replaces_the_earlier(file):
    items, report = items_in(file("id,title,price\n1,Old,5\n2,Other,1\n1,New,7\n"))
    assert items[0] == {"id": "1", "title": "New", "attributes": {"price": 7}}
    assert report.found[-1].endswith("same id: 1")


def test_rows_of_one_tag_each_add_up(file):
    items, _ = items_in(file("userId,movieId,tag\n7,1,funny\n8,2,dark\n9,1,short\n"))
    assert items == [{"id": "1", "tags": ["funny", "short"]}, {"id": "2", "tags": ["dark"]}]


def test_a_file_with_no_header(file):
    items, _ = items_in(file('001::"Up" (2009)::Comedy|Drama\n002::Heat, Again::\n'))
    assert items == [
        {"id": "001", "title": '"Up" (2009)', "tags": ["Comedy", "Drama"]},
        {"id": "002", "title": "Heat, Again"},
    ]


def test_the_whole_column_decides_an_attribute_s_type(file):
    content = """id,Price,code,Made Of,vegan,sizes,country,status,published
1,"$1,259.50",12,wool|silk,TRUE,"S, M",NA,new,1999
2,n/a,012,wool,false,L,DE,used,2005
3,on request,,,,,,,
"""
    first, second, third = attributes_in(file(content))
    assert first == {
        "price": 1259.5,
        "code": "12",
        "made_of": ["wool", "silk"],
        "vegan": True,
        "sizes": ["S", "M"],
        "country": "NA",
        "status": "new",
        "published": 1999,
    }
    assert "price" not in second
    assert (second["code"], second["made_of"], second["sizes"]) == ("012", ["wool"], ["L"])
    assert third == {"price": "on request"}


def test_the_decimal_mark_is_found_or_asked_for(file):
    assert attributes_in(file("id;price;stock\n1;12,5 €;1.200\n")) == [
        {"price": 12.5, "stock": 1200}
    ]
    path = file("id;weight\n1;5\n2;1.200\n")
    with pytest.raises(InvalidInputError, match=r"line 3: '1.200' under 'weight'.*--decimal"):
        read_items(path)
    assert attributes_in(path, decimal_comma=False)[1] == {"weight": 1.2}
    assert attributes_in(path, decimal_comma=True)[1] == {"weight": 1200}


def test_json_keeps_its_types_and_extra_keys_are_attributes(file):
    line = '{"id": 1, "name": "A", "tags": "x|y", "Price": "59", "attributes": {"wool": 0.8}}'
    assert items_in(file(line))[0] == [
        {"id": "1", "title": "A", "tags": ["x", "y"], "attributes": {"Price": "59", "wool": 0.8}}
    ]


def test_rejected_items_still_count_as_named(file):
    source = read_items(file("id,title,available\n1,A,yes\n2,B,perhaps\n3,C,no,surplus\n"))
    assert [item["id"] for item in source.whole()] == ["1"]
    assert causes(source.report)[3] == "available: 'perhaps' is neither true nor false"
    assert (source.ids, source.unnamed, source.report.used) == ({"1", "2"}, 1, 1)


def test_users(file):
    content = "Customer ID,Age,zip,handle,discoverable\n007,31,85711,ann,no\n"
    assert read_users(file(content)).whole() == [
        {
            "id": "007",
            "handle": "ann",
            "discoverable": False,
            "attributes": {"age": 31, "zip": "85711"},
        }
    ]


def test_a_column_can_be_skipped(file):
    path = file("id,margin,brand\n1,0.4,Acme\n")
    assert attributes_in(path, skipped=("Margin",)) == [{"brand": "Acme"}]
    with pytest.raises(InvalidInputError, match="no column 'margins'"):
        attributes_in(path, skipped=("margins",))


def test_lists_as_programs_write_them(file):
    content = """id;tags\n1;["a, b"]\n2;['c', "men's"]\n3;[new]|d\n"""
    tags = [item["tags"] for item in items_in(file(content))[0]]
    assert tags == [["a, b"], ["c", "men's"], ["[new]", "d"]]


def test_a_value_is_not_taken_for_the_header(file):
    with pytest.raises(InvalidInputError, match="no id column among 'Nr', 'Art'"):
        read_items(file("Nr;Art\n1;Product\n2;Service\n"))
    assert items_in(file("item id\nred dress\n"))[0] == [{"id": "red dress"}]
