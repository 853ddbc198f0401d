import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner

from spidergui.cli import commands
from spidergui.core.secrets.keyring import StoredSecret, load_secret, save_secret, variable_for
from tests.support.site import page

TOKEN = "k7Qw9ZxP2mLr8TvB4nYc"
BOOKS = "<ul>" + "".join(f'<li class="b"><h3>Book {n}</h3><span class="price">£{n}.50</span></li>' for n in range(8))


def call(*words, given=""):
    return CliRunner().invoke(commands, list(map(str, words)), input=given, catch_exceptions=False)


def command_for(site, token=TOKEN):
    return f"""curl '{site.url("/s")}?key={token}&p=1' -b 'sid={token}' --json '{{"n":null,"token":"{token}"}}'"""


def test_a_pasted_command_gives_a_job_that_runs_and_holds_no_secret(site, project):
    site.fallback = page(BOOKS)

    result = call("curl", given=command_for(site))
    project.path.write_text(result.stdout, encoding="utf-8")
    project.run()

    assert TOKEN not in result.output
    assert "Kept in the system's keyring" in result.stderr
    assert len(project.rows()) == 8
    hit = site.hits[-1]
    assert (hit.path, hit.headers["Cookie"]) == (f"/s?p=1&key={TOKEN}", f"sid={TOKEN}")
    assert json.loads(hit.body) == {"n": None, "token": TOKEN}


def test_pasting_again_renews_that_jobs_secrets_and_no_others(site, project, tmp_path):
    mine, other = (call("curl", given=command_for(site)).stdout for _ in range(2))
    project.path.write_text(mine := mine.replace("p=1", "p=[1-9]"), encoding="utf-8")
    (tmp_path / "copied.txt").write_text(command_for(site, "new" + TOKEN), encoding="utf-16")

    assert call("curl", tmp_path / "copied.txt", "--renew", project.path).exit_code == 0

    assert project.path.read_text(encoding="utf-8") == mine
    names = [tomllib.loads(text)["request"]["query"]["key"]["secret"] for text in (mine, other)]
    assert [load_secret(name).value for name in names] == ["new" + TOKEN, TOKEN]


def test_a_name_that_is_kept_for_another_origin_is_left_alone(site, project):
    save_secret("shop", "theirs", "http://b.test")
    project.write(site.url("/"), request={"headers": {"cookie": {"secret": "shop"}, "X-Page": "1"}})

    call("curl", "--renew", project.path, given=f"curl {site.origin} -b sid=mine")
    refused = call("curl", "--renew", project.path, given="curl http://b.test -b sid=mine")

    headers = tomllib.loads(project.path.read_text(encoding="utf-8"))["request"]["headers"]
    assert set(headers) == {"cookie", "X-Page"}
    assert load_secret(headers["cookie"]["secret"]) == StoredSecret("sid=mine", site.origin)
    assert (refused.exit_code, load_secret("shop").value) == (2, "theirs")


def test_a_stand_in_from_api_docs_is_neither_kept_nor_sent(site):
    result = call("curl", given=f'curl {site.origin} -H "X-Api-Key: $API_KEY"')

    name = tomllib.loads(result.stdout)["request"]["headers"]["X-Api-Key"]["secret"]
    assert f"only a placeholder for {name}" in result.stderr
    assert (load_secret(name), site.hits) == (None, [])


@pytest.mark.parametrize("backend", ["fail", "null"])
def test_without_a_keyring_the_job_has_only_names_and_the_way_out_is_told(site, backend):
    result = subprocess.run(
        [sys.executable, "-m", "spidergui", "curl"],
        input=command_for(site),
        capture_output=True,
        text=True,
        env=os.environ | {"PYTHON_KEYRING_BACKEND": f"keyring.backends.{backend}.Keyring"},
    )

    assert TOKEN not in result.stdout + result.stderr
    assert variable_for(tomllib.loads(result.stdout)["request"]["headers"]["Cookie"]["secret"]) in result.stderr
    assert site.hits == []


def test_a_secret_is_set_renewed_checked_and_forgotten():
    assert call("secret", "set", "shop", "--origin", "https://a.test/x", given="long" * 900 + "\n").exit_code == 0
    assert load_secret("shop") == StoredSecret("long" * 900, "https://a.test")
    assert call("secret", "set", "shop", given=TOKEN).exit_code == 0
    assert load_secret("shop") == StoredSecret(TOKEN, "https://a.test")
    assert call("secret", "check", "shop").output == 'The secret "shop" is in the keyring, for https://a.test.\n'
    assert call("secret", "forget", "shop").exit_code == 0
    assert json.loads(Path(os.environ["TEST_KEYRING_FILE"]).read_text()) == {}
    assert call("secret", "check", "shop").exit_code == 2


@pytest.mark.parametrize(
    ("words", "given", "cause"),
    [
        (["set", "shop", TOKEN], "", "never an argument"),
        (["set", "new"], TOKEN, "--origin"),
        (["set", "shop", "--origin", "b.test"], TOKEN, "is for https://a.test"),
        (["forget", "shop", "--origin", "b.test"], "", "is for https://a.test"),
        (["set", "shop"], "", "one line"),
        (["set", "shop"], f"{TOKEN}\nmore", "one line"),
        (["set", "a b"], TOKEN, "name may hold only"),
    ],
)
def test_a_wrong_call_changes_and_shows_no_secret(words, given, cause):
    save_secret("shop", "old", "https://a.test")

    result = call("secret", *words, given=given)

    assert (result.exit_code, load_secret("shop").value) == (2, "old")
    assert cause in result.stderr
    assert TOKEN not in result.output
