import pytest

from spidergui.core.job.url_keys import Redactor, UrlKey, split_keys

KEY, OTHER = "k7Qw9ZxP2mLr8TvB4nYc", "p3Xs8DfG1hJk5LzC7vBn"


@pytest.mark.parametrize(
    ("address", "plain", "name"),
    [
        (f"https://a.test/s?p=[1-9]&api_key={KEY}&q=%B9+x#/list", "https://a.test/s?p=[1-9]&q=%B9+x#/list", "api_key"),
        (f"a.test/s?key={KEY}", "a.test/s", "key"),
        *((f"a.test/s?{name}={KEY}", "a.test/s", name) for name in ("devkey", "order_key", "searchToken", "mapsecret")),
        (f"https://a.test/{{No. #}}?q={{Name}}&appid={KEY}", "https://a.test/{No. #}?q={Name}", "appid"),
        (f"https://a.test/?%E5%AF%86%E9%92%A5={KEY}", "https://a.test/", "密钥"),
    ],
)
def test_a_key_is_taken_out_and_the_rest_stays_as_written(address, plain, name):
    assert split_keys([address]) == ([plain], {name: UrlKey("https://a.test", KEY)})


@pytest.mark.parametrize(
    "query",
    [
        *("key=laptop", "key=iphone15pro", "key=summer-sale-2024", "key=refrigeratorparts", "ticket=INC0012345"),
        *("token=USDT", "fromToken=BTC", "key=B07XJ8C8F5", "productKey=MQ2X3LL-A1", "sortkey=date-added-2024-desc"),
        *(f"pageToken={KEY}", "token={Token}", "token=[1-5]", "token=0x" + "a1" * 20),
    ],
)
def test_what_is_no_secret_is_neither_moved_nor_masked(query):
    address = f"https://a.test/s?{query}"

    assert split_keys([address]) == ([address], {})
    assert Redactor([address]).text(address) == address


@pytest.mark.parametrize(
    "addresses",
    [
        [f"https://a.test/1?sig={KEY}", f"https://a.test/2?sig={OTHER}"],
        [f"https://a.test/?token={KEY}", f"https://b.test/?token={KEY}"],
        [f"https://a[1-2].test/?token={KEY}"],
        [f"{{Website}}?token={KEY}"],
        [f"https://a.test/bot123456:{KEY}{OTHER}/updates"],
        [f"https://a.test/list;jsessionid={KEY}?p=1"],
    ],
)
def test_a_key_that_one_secret_cannot_stand_for_stays_and_is_masked(addresses):
    redactor = Redactor(addresses)

    assert split_keys(addresses) == (addresses, {})
    assert all("SECRET" in shown and KEY not in shown and OTHER not in shown for shown in map(redactor.text, addresses))


def test_values_that_differ_by_address_are_masked_only_in_addresses():
    redactor = Redactor(f"https://a.test/item?key={one}" for one in (KEY, OTHER))

    assert redactor.row([KEY, 5, f"(https://a.test/item?key={KEY}): gone", f"?key={KEY[:9]}…", "?key=tea"]) == [
        *(KEY, 5, "(https://a.test/item?key=SECRET): gone", "?key=SECRET", "?key=tea")
    ]
