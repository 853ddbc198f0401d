import os
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_the_wheel_holds_the_resources_and_translations_where_the_program_looks_for_them(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(installed := tmp_path / "installed")
    script = "from spidergui import RESOURCES; print(RESOURCES)"

    found = Path(subprocess.check_output([sys.executable, "-c", script], cwd=installed, text=True).strip())

    def listing(folder):
        return {path.relative_to(folder) for path in folder.rglob("*")}

    assert found.is_relative_to(installed)
    assert listing(found) == listing(ROOT / "resources")

    script = "from spidergui.core.base.translation import tr; print(tr('Save'))"
    chinese = os.environ | {"SPIDERGUI_LANGUAGE": "zh_CN", "PYTHONUTF8": "1"}
    said = subprocess.check_output([sys.executable, "-c", script], cwd=installed, env=chinese, encoding="utf-8")

    assert said.strip() == "保存"
