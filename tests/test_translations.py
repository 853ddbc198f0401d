import os
import pickle
import re
import subprocess
import sys

import pytest
from prose import python_files, report, unwrapped, wording_of
from PySide6.QtCore import QTranslator
from translations import QM, ROOT, TS, as_ts, fields_of, read_translations, source_texts, texts_in

from spidergui.core.base.errors import StrayKeyError
from spidergui.core.base.translation import CONTEXT, VARIABLE, tr, tr_count
from spidergui.core.input.requests import read_input
from spidergui.core.job.file import parse_job

PACKAGE = ROOT / "spidergui"
TRANSLATIONS = read_translations(TS)


def python(script, **variables):
    return subprocess.check_output([sys.executable, "-c", script], env=os.environ | variables, encoding="utf-8").strip()


def test_no_prose_bypasses_tr():
    files = set(python_files(PACKAGE / "core", PACKAGE / "ui"))
    # The sample site's pages are English, as any other site's may be.
    files -= set(python_files(PACKAGE / "core/sample_site")) - {PACKAGE / "core/sample_site/__init__.py"}

    assert report(*files) == []


def test_every_text_is_translated_and_the_file_is_up_to_date():
    texts = source_texts()

    assert [text for text in texts if text not in TRANSLATIONS] == []
    assert TS.read_text(encoding="utf-8") == as_ts({text: TRANSLATIONS[text] for text in texts}).decode()


def test_translations_keep_their_fields_and_mnemonics():
    def marks(text):
        return fields_of(text), re.findall(r"&(\w)", text.upper())

    assert {text: chinese for text, chinese in TRANSLATIONS.items() if marks(text) != marks(chinese)} == {}


def test_the_compiled_file_holds_the_translations():
    translator = QTranslator()

    assert translator.load(str(QM))
    assert {text: translator.translate(CONTEXT, text) for text in TRANSLATIONS} == TRANSLATIONS


@pytest.mark.parametrize(
    "call",
    ["tr(text)", "tr(self.text)", 'tr(f"{n} rows")', 'tr("a" + b)', 'tr("{n} rows")', 'tr("Rows", n=1)',
     'tr_count(n, "{count} row", many)', 'tr_count(n, "{count} row")', 'tr_count(n, "One row", "Rows")'],
)  # fmt: skip
def test_a_call_that_cannot_be_translated_is_refused(call):
    with pytest.raises(ValueError, match=r"a\.py:1: "):
        list(texts_in(call, "a.py"))


@pytest.mark.parametrize(
    ("source", "found"),
    [
        ('raise UsageError("the file is empty.")', ["the file is empty."]),
        ('text = f"{count} rows"', ["{} rows"]),
        ('TABS = ("Design", "&Open…")', ["Design", "&Open…"]),
        ('box.setText("never" if late else "")', ["never"]),
        ('tr("It is {what}.", what="too late")', ["too late"]),
        ('label(tr("Rows"), "muted")', []),
        ('"""A docstring in words."""', []),
        ('store.sql("SELECT id FROM visit WHERE run = ?")', []),
        ('re.compile("next page|older posts")', []),
        ('WORDS = "next more older".split()', []),
        ('name = "Cookie"  # no-tr', []),
    ],
)
def test_prose_is_told_from_code(source, found):
    assert list(map(wording_of, unwrapped(source))) == found


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("", ["1 row", "2,000 rows", "Run"]),
        ("de", ["1 row", "2,000 rows", "Run"]),
        ("zh-TW", ["1 行", "2,000 行", "待抓取"]),
    ],
)
def test_the_variable_picks_the_language(monkeypatch, language, expected):
    monkeypatch.setenv(VARIABLE, language)

    rows = [tr_count(count, "{count:,} row", "{count:,} rows") for count in (1, 2000)]

    assert [*rows, tr("Run##the queue")] == expected


def test_english_needs_no_qt_and_chinese_no_application():
    script = "import sys, spidergui.core.base.text as w; print(w.duration(30), 'PySide6' in sys.modules)"

    assert python(script) == "30 s False"
    assert python(script, SPIDERGUI_LANGUAGE="zh_CN", PYTHONUTF8="1") == "30 秒 True"


def test_a_thread_that_is_first_to_translate_does_not_become_the_main_one_for_qt():
    script = """
from concurrent.futures import ThreadPoolExecutor
from spidergui.core.base.text import duration
print(*set((threads := ThreadPoolExecutor()).map(duration, [30] * 50)))
from PySide6.QtCore import QCoreApplication
print((application := QCoreApplication([])).eventDispatcher() is not None)"""

    assert python(script, SPIDERGUI_LANGUAGE="zh_CN", PYTHONUTF8="1").splitlines() == ["30 秒", "True"]


def test_no_text_is_fixed_before_the_window_has_settled_its_language():
    script = """
import spidergui.cli, spidergui.ui.application, spidergui.ui.language
print(spidergui.core.base.translation._in_chinese.cache_info().misses)"""

    assert python(script, SPIDERGUI_LANGUAGE="zh_CN") == "0"


def test_a_stray_key_is_known_by_its_type_in_any_language_and_process(monkeypatch):
    monkeypatch.setenv(VARIABLE, "zh_CN")

    with pytest.raises(StrayKeyError) as raised:
        parse_job('format = 1\nstart = "https://shop.example/"\n[limits]\npagse = 1')

    assert str(pickle.loads(pickle.dumps(raised.value))) == "limits.pagse: 没有这个配置项。是否想写“pages”？"


def test_an_input_is_the_same_in_either_language_so_that_its_run_can_resume(monkeypatch, tmp_path):
    (tmp_path / "in.csv").write_text("site,name\nhttps://shop.example/,a\n,b\n")
    job = parse_job('format = 1\n[input]\nfile = "in.csv"\nurl = "{site}"')
    english = read_input(job, tmp_path)
    monkeypatch.setenv(VARIABLE, "zh_CN")

    chinese = read_input(job, tmp_path)

    assert chinese.rows[1].fault == "“site”列的单元格为空，因此该行没有网址。"
    assert chinese.digest == english.digest


@pytest.mark.parametrize(
    ("line", "expected"),
    [("5 7 * * *", "每天 07:05"), ("0 9 * * 1,5", "每周一、周五 09:00"), ("0 0 1 * *", "按 cron 表达式 0 0 1 * *")],
)
def test_a_cron_line_is_explained_in_chinese(line, expected):
    script = f"""
from spidergui.core.job.settings import ScheduleSettings
from spidergui.core.schedule.times import schedule_in_words
print(schedule_in_words(ScheduleSettings(cron={line!r})))"""

    assert python(script, SPIDERGUI_LANGUAGE="zh_CN", PYTHONUTF8="1") == expected
