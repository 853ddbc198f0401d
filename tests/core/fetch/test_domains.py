import pytest

from spidergui.core.base.urls import domain_of


@pytest.mark.parametrize(
    ("first", "second", "same_owner"),
    [
        ("https://api.shop.co.uk/", "https://www.shop.co.uk/a", True),
        ("https://tea.co.uk/", "https://shop.co.uk/", False),
        ("https://tea.ne.jp/", "https://shop.ne.jp/", False),
        ("https://tea.github.io/", "https://shop.github.io/", False),
        ("http://api.shop.intranet/", "http://shop.intranet/", True),
        ("http://tea.intranet/", "http://shop.intranet/", False),
        ("http://shop.com:81/", "http://shop.com/", False),
        ("http://127.0.0.1/", "http://127.1.0.1/", False),
        ("http://[::1]/a", "http://[::1]/b", True),
    ],
)
def test_hosts_have_one_owner_by_the_public_suffix_list(first, second, same_owner):
    assert (domain_of(first) == domain_of(second)) == same_owner
