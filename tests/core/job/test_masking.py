import base64
import html
import json
from urllib.parse import quote, quote_plus

import pytest

from spidergui.core.secrets.masking import Mask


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
        ("Basic azdRdzlaeFAybUxyOFR2QjpY", "k7Qw9ZxP2mLr8TvB"),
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


def basic(login):
    return "Basic " + base64.b64encode(login.encode()).decode()


@pytest.mark.parametrize(
    "password", ["winter", "Winter", "ice cream", "t-shirt", "199900", "19.990", "a1", "冬季连衣裙新款"]
)
def test_a_password_that_could_be_data_is_masked_only_after_a_name(password):
    mask = Mask([basic(f"ann:{password}")])
    data = f'<li>{password} coat</li> {{"name": "{password}"}} /find?q={quote(password)} Top Secret: {password} sale'
    echo = '?pwd={0}&a=1 %26password%3D{0} {{"password": "{1}"}} <input name="pass" value="{1}">'

    assert mask.in_text(data) == data
    assert mask.in_text(echo.format(quote(password), password)) == echo.format("SECRET", "SECRET")


def test_a_word_is_masked_beside_its_user_and_under_the_name_that_it_is_sent_by():
    mask = Mask([basic("ann:winter"), "Bearer autumn", "spring"], ["k"])

    assert mask.in_text("ann:winter, Authorization: Bearer autumn, ?k=spring&q=spring, autumn") == (
        "SECRET, Authorization: SECRET, ?k=SECRET&q=spring, autumn"
    )


def test_json_stays_valid_when_a_number_is_masked():
    masked = Mask(["199900"]).in_text('{"price": 199900, "passcode": 199900}')

    assert json.loads(masked) == {"price": 199900, "passcode": "SECRET"}


def test_a_token_in_base64_is_masked():
    token = "k7Qw9ZxP2mLr8TvB4nYc"

    assert Mask([f"Bearer {token}"]).in_text(base64.b64encode(token.encode()).decode()) == "SECRET="
