import html
import json
from urllib.parse import quote, quote_plus

import pytest

from spidergui.core.fetch.masking import Mask


@pytest.mark.parametrize("token", ["a1/b+c=&'é", "+k7Qw/9ZxP2mLr8TvB4nYc=="])
@pytest.mark.parametrize(
    "spelled",
    [
        str,
        quote,
        quote_plus,
        html.escape,
        lambda text: quote(quote_plus(text)),
        lambda text: quote_plus(text).replace("%2F", "%2f"),
        lambda text: json.dumps(text)[1:-1].replace("/", "\\/").replace("=", "\\u003d"),
    ],
)
def test_a_token_is_masked_however_it_is_escaped(token, spelled):
    shown = spelled(token)

    assert Mask([f"Bearer {token}"]).in_text(f"<{shown}> %3D{shown} \\n{shown}") == "<SECRET> %3DSECRET \\nSECRET"


@pytest.mark.parametrize(
    ("secret", "echo"),
    [
        ("Basic YW5uOmh1bnRlcjIy", "hunter22"),
        ('city=x; sid="k7Qw9ZxP2mLr"', "k7Qw9ZxP2mLr"),
        ("XSRF-TOKEN=k7Qw9ZxP2mLr%3D", "k7Qw9ZxP2mLr="),
        pytest.param("a=1; " * 300, "a%3D1%3B%20" * 300, id="long"),
        ("a=1; SUB=" + "k7Qw9" * 9, "k7Qw9" * 9),
        ("https://a.test/in?x=1&token=k7Qw9ZxP2mLr&y=2", "k7Qw9ZxP2mLr"),
    ],
)
def test_the_part_that_logs_in_is_masked_by_itself(secret, echo):
    assert Mask([secret]).in_text(f"[{echo}]") == "[SECRET]"


def test_what_a_page_shares_with_ordinary_cookies_stays():
    product = "0f8fad5b-d9cb-469f-a165-70867728950e"
    cookies = f"city=Hangzhou; keyword=laptop; author=Dickens; auth_mode=google; login_time=1700000000; seen={product}"
    text = f"Hangzhou laptop Dickens google 1700000000 /p/{product} 9123456 1234567 /?lang=en"

    assert Mask([cookies, "123456", "lang=en"]).in_text(text) == text
