import json
import re
import shlex
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spidergui.core.base.errors import UsageError
from spidergui.core.curl.command import LONGEST_COMMAND, split
from spidergui.core.curl.conversion import read_curl
from spidergui.core.job import start_urls
from spidergui.core.job.secret_fields import SecretValue

TOKEN = "k7Qw9ZxP2mLr8TvB4nYc"
JWT = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjMifQ.c2lnbmF0dXJl"
COPIES = {
    "chrome": r"""curl 'https://a.test/s?ids\[\]=1&r=\[1-5\]&q=%E4%B9%A6' \
  -H 'accept: application/json' \
  -H 'content-type: application/json' \
  -b 'sid=a1%3D; city=x' \
  -H 'if-none-match: W/"5"' \
  -H 'sec-ch-ua: "Chromium";v="140"' \
  -H 'user-agent: Mozilla/5.0' \
  --data-raw $'{"q":"it\'s \\"书\\"\u0021 & 5%a ^","after":null}'""",
    "chrome cmd": r"""curl ^"https://a.test/s?ids^\[^\]=1^&r=^\[1-5^\]^&q=^%^E4^%^B9^%^A6^" ^
  -H ^"accept: application/json^" ^
  -H ^"content-type: application/json^" ^
  -b ^"sid=a1^%^3D; city=x^" ^
  -H ^"sec-ch-ua: ^\^"Chromium^\^";v=^\^"140^\^"^" ^
  --data-raw ^"^{^\^"q^\^":^\^"it's ^\^\^\^"^书^\^\^\^"^! ^& 5^%^a ^^^\^",^

^\^"after^\^":null^}^" """.replace("\n", "\r\n"),
    "older chrome cmd": r"""curl "https://a.test/s?ids^\[^\]=1^&r=^\[1-5^\]^&q=^%^E4^%^B9^%^A6" ^
  -H "authority: a.test" ^
  -H "accept: application/json" ^
  -H "cookie: sid=a1^%^3D; city=x" ^
  --data-raw "^{^\^"q^\^":^\^"it's ^\^\^\^"^书^\^\^\^"^! ^& 5^%^a ^^^\^",^\^"after^\^":null^}" ^
  --compressed""".replace('^\\^"', '^\\^"').replace("cookie:", "Cookie:"),
    "firefox": r"""curl 'https://a.test/s?ids[]=1&r=[1-5]&q=%E4%B9%A6' --globoff --compressed -X POST """
    r"""-H 'accept: application/json' -H 'Accept-Encoding: gzip, br' -H 'Connection: keep-alive' -H 'TE: trailers' """
    r"""-H 'Cookie: sid=a1%3D; city=x' --data-raw $'{"q":"it\'s \\"\u4e66\\"\041 & 5%a ^","after":null}'""",
    "firefox windows": r"""curl.exe "https://a.test/s?ids[]=1&r=[1-5]&q="%"E4"%"B9"%"A6" --globoff -X POST """
    r"""-H "accept: application/json" -H "Cookie: sid=a1"%"3D; city=x" """
    r'''--data-raw "{""q"":""it's \\""书\\""! & 5"%"a ^"",""after"":null}"''',
    "safari": r"""curl 'https://a.test/s?ids\[\]=1&r=\[1-5\]&q=%E4%B9%A6' \
-X 'POST' \
-H ':authority: a.test' \
-H 'accept: application/json' \
-H 'Host: a.test' \
-H 'Content-Length: 41' \
-H 'Range: bytes=0-5' \
-H 'Cookie: sid=a1%3D; city=x' \
--data-binary $'{"q":"it\'s \\"\u4e66\\"\x21 & 5%a ^",\n"after":null}'""",
}


@pytest.mark.parametrize("browser", COPIES)
def test_every_browsers_copy_gives_the_same_request(browser):
    pasted = read_curl(COPIES[browser])

    assert list(start_urls.expand(pasted.start)) == ["https://a.test/s?ids[]=1&r=%5B1-5%5D&q=%E4%B9%A6"]
    assert pasted.request == {
        "method": "POST",
        "json": {"q": 'it\'s "书"! & 5%a ^', "after": None},
        "headers": {"accept": "application/json", "Cookie": SecretValue("sid=a1%3D; city=x")},
    }


def for_cmd(word):
    escaped = re.sub(r"[^a-zA-Z0-9\s_\-:=+~'/.,?;()*`]", r"^\g<0>", word.replace("\\", "\\\\").replace('"', '\\"'))
    return '^"' + re.sub(r"%(?=[a-zA-Z0-9_])", "%^", escaped).replace("\n", "^\n\n") + '^"'


@given(st.lists(st.text("a1 \n\"'\\^%$&|;`#{}!书😀"), min_size=1, max_size=4))
def test_any_words_come_back_from_either_shells_quoting(words):
    assert split("curl " + shlex.join(words)) == words
    assert split("curl " + " ^\n ".join(map(for_cmd, words))) == words


@pytest.mark.parametrize(
    ("command", "url", "expected"),
    [
        ("```sh\n# List\n$ curl -sSL a.test/?a=1&b=2 | jq .\n```", "a.test/?a=1&b=2", {}),
        ("curl --url 'http://a.test/?p=[1-3]#top' > out.json", "http://a.test/?p=[1-3]", {}),
        (
            "curl -G a.test/?a=1 -d 'r=[1-2]' --data-urlencode 'q=a b&书'",
            "a.test/?a=1&r=%5B1-2%5D&q=a+b%26%E4%B9%A6",
            {},
        ),
        ("curl -sXPOST a.test", "a.test", {"method": "POST"}),
        ("curl a.test -d a=1 -d 'a=x+y&b='", "a.test", {"method": "POST", "form": {"a": ["1", "x y"], "b": ""}}),
        ("curl a.test -d q=%D6%D0%CE%C4", "a.test", {"method": "POST", "form": {"q": "中文"}, "encoding": "gbk"}),
        ("curl a.test -d q=%E9t%E9", "a.test", {"method": "POST", "form": {"q": "été"}, "encoding": "windows-1252"}),
        (r"curl a.test -d $'q=\xe9\ud83d\ude00'", "a.test", {"method": "POST", "form": {"q": "é😀"}}),
        ("curl a.test -d secret=abc", "a.test", {"method": "POST", "form": {"secret": SecretValue("abc")}}),
        ("""curl a.test -d '[{"secret":"x"}]'""", "a.test", {"method": "POST", "json": [{"secret": SecretValue("x")}]}),
        ("curl a.test --json {}", "a.test", {"method": "POST", "json": {}, "headers": {"Accept": "application/json"}}),
        ("curl a.test -A Bot -e http://b.test/", "a.test", {"headers": {"Referer": "http://b.test/", "Accept": "*/*"}}),
        (f"curl 'a.test/?api_key={TOKEN}%2B&p=%D6'", "a.test/?p=%D6", {"query": {"api_key": SecretValue(f"{TOKEN}+")}}),
    ],
)
def test_what_api_docs_print(command, url, expected):
    pasted = read_curl(command)

    assert (pasted.start, pasted.request) == (url, {"headers": {"Accept": "*/*"}} | expected)


@pytest.mark.parametrize(
    ("rest", "header", "value"),
    [
        ("a.test -u ann:pw", "Authorization", "Basic YW5uOnB3"),
        ("https://ann:pw@a.test/", "Authorization", "Basic YW5uOnB3"),
        ("a.test --oauth2-bearer abc", "Authorization", "Bearer abc"),
        ("'a.test/list;jsessionid=AB12?p=1'", "Cookie", "JSESSIONID=AB12"),
        (f"a.test -H 'X-Made-Up: {TOKEN}'", "X-Made-Up", TOKEN),
        ("a.test -e 'http://a.test/in?x=1&access_token=abc'", "Referer", "http://a.test/in?x=1&access_token=abc"),
        ('a.test -H "Authorization: Bearer $API_KEY"', "Authorization", ""),
        ("a.test -u '<key>:'", "Authorization", ""),
    ],
)
def test_logins_become_secret_headers(rest, header, value):
    assert read_curl(f"curl {rest}").hidden == {("headers", header): SecretValue(value)}


def hidden_names(name, value):
    in_query = read_curl(f"curl 'a.test/?{quote(name)}={quote(value)}'")
    in_json = read_curl(f"curl a.test --json '{json.dumps({'outer': [{name: value, 'n': 1}]})}'")
    return [place[-1] for pasted in (in_query, in_json) for place in pasted.hidden]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *((name, "abc") for name in "token accessToken APIKEY client_secret password _csrf PHPSESSID 密码".split()),
        *((name, TOKEN) for name in "key sig sign appid session page_access_token X-Amz-Signature".split()),
        ("t", JWT),
        ("data", json.dumps({"authToken": TOKEN})),
        ("back", f"https://a.test/?token={TOKEN}"),
    ],
)
def test_a_token_is_known_by_its_name_or_its_looks(name, value):
    assert hidden_names(name, value) == [name, name]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *((name, JWT) for name in "pageToken next_token nextPageToken continuationToken cursor $skiptoken".split()),
        *((name, TOKEN) for name in "keyword author id sortKey tokenId sha256Hash passenger".split()),
        *(("key", value) for value in ("laptop", "笔记本电脑", "iphone 15 pro max")),
        ("token_type", "bearer"),
        ("token", ""),
        ("q", "Basic electronics"),
    ],
)
def test_cursors_and_search_words_are_no_secrets(name, value):
    assert hidden_names(name, value) == []


def test_a_cookies_token_is_found_again_under_any_name():
    pasted = read_curl(f"curl a.test -b 'csrftoken={TOKEN}; city=Hangzhou' -d 'v={TOKEN}&c=Hangzhou'")

    assert pasted.request["form"] == {"v": SecretValue(TOKEN), "c": "Hangzhou"}


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("curl -X PUT a.test", "no PUT request"),
        ("curl -I a.test", "HEAD"),
        ("curl -X GET a.test -d a=1", "GET with a body"),
        ("curl a.test -F a=1", "multipart"),
        ("curl a.test -H 'Content-Type: multipart/form-data; boundary=x' --data-raw $'--x\\r\\n'", "multipart"),
        ("curl a.test -H 'Content-Type: text/xml' -d '<a b=\"1\"/>'", "neither a form nor JSON"),
        ("""curl a.test -d '{"a":NaN}'""", "not a JSON object"),
        pytest.param("curl a.test -d " + "[" * 100_000, "not a JSON object", id="deep"),
        *((f"curl a.test {given}", "no file is read") for given in ("-d @f", "--json @f", "-H @f", "-b jar.txt")),
        ("curl a.test --data-urlencode q@f", "no file is read"),
        ("curl a.test -K f", "cannot do what -K does"),
        ("curl a.test -x b.test:1", "proxy"),
        ("curl a.test -d $(cat f)", "nothing is run"),
        ("curl a.test -H", "ends at -H"),
        ("curl a.test -H 'a: b", "never closed"),
        ("curl a.test -H Authorization: Bearer x", "belongs to no option"),
        ("curl a.test -H “a: b”", "belongs to no option"),
        ("curl -s", "no address"),
        ("curl ftp://a.test/f", "not a web address"),
        (f"curl a.test/in/{JWT}/list", "token in its path"),
        *((f"curl 'a.test/1'{joint}curl 'a.test/2'", "several requests") for joint in (" ;\n", " &\r\n", "\n", ";")),
        ('$session = New-Object X\nInvoke-WebRequest -Uri "http://a.test"', "PowerShell"),
        ('fetch("http://a.test", {});', "fetch"),
        ("", "not a cURL command"),
        pytest.param("curl " + "a" * LONGEST_COMMAND, "limit", id="long"),
    ],
)
def test_what_cannot_be_sent_is_refused_without_showing_a_secret(command, cause):
    with pytest.raises(UsageError, match=cause) as refusal:
        read_curl(command.replace("curl ", f"curl -b sid={TOKEN} ", 1))

    assert TOKEN not in str(refusal.value)


def test_a_cmd_command_whose_characters_were_blanked_is_refused():
    with pytest.raises(UsageError, match=r"Copy as cURL \(bash\)"):
        split(r'curl ^"https://a.test/^" --data-raw ^"^{^\^"city^\^":^\^"Z^ rich^\^"^}^"')

    assert split('curl ^"https://a.test/^" -d ^"a=2 ^^ 3^" -H A:^ b') == [
        "https://a.test/",
        "-d",
        "a=2 ^ 3",
        "-H",
        "A:",
        "b",
    ]
