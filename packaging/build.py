"""Sets everything up, and builds the standalone app for this system: a folder in dist, and an archive of it."""

import os
import platform
import runpy
import shutil
import sys
import tarfile
import time
from pathlib import Path

from environment import APP, PROGRAMS, ROOT, run, set_up

LINUX = ROOT / "packaging" / "linux"


def freeze() -> None:
    # PyInstaller takes in whatever libraries it finds, and the tests' stand-ins must not be among them.
    paths = os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)
    os.environ["LD_LIBRARY_PATH"] = os.pathsep.join(path for path in paths if "linked-libraries" not in path)
    run(PROGRAMS / "python", "-m", "PyInstaller", "--noconfirm", "--log-level=WARN", "packaging/spidergui.spec")
    if sys.platform != "darwin":  # A file added to a bundle would break its signature.
        shutil.copy(ROOT / "LICENSE", APP)
        shutil.copytree(ROOT / "docs", APP / "docs")  # Some messages point there.
    if sys.platform == "linux":
        for file in (LINUX / "spidergui.desktop", LINUX / "add-to-menu.sh", ROOT / "resources/icons/spidergui.svg"):
            shutil.copy(file, APP)


def pack() -> Path:
    version = runpy.run_path(str(ROOT / "spidergui" / "__init__.py"))["__version__"]
    system = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
    stem = APP.with_name(f"SpiderGUI-{version}-{system}-{platform.machine().lower()}")
    if sys.platform == "win32":
        return Path(shutil.make_archive(str(stem), "zip", APP.parent, APP.name))
    if sys.platform == "darwin":  # Python's zip would lose the links inside the frameworks.
        run("ditto", "-c", "-k", "--keepParent", APP, f"{stem}.zip")
        return Path(f"{stem}.zip")
    with tarfile.open(f"{stem}.tar.gz", "w:gz", compresslevel=6) as archive:
        archive.add(APP, APP.name, filter=_without_owner)
    return Path(f"{stem}.tar.gz")


def _without_owner(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
    return entry


set_up("app")
print("Building the app. This takes a few minutes.", flush=True)
began = time.monotonic()
freeze()
packed = pack()
print(f"{APP}: {sum(path.lstat().st_size for path in APP.rglob('*')) / 1e6:.0f} MB")
print(f"{packed}: {packed.stat().st_size / 1e6:.0f} MB")
print(f"Built in {time.monotonic() - began:.0f} s. To try it away from this folder, run packaging/prove.py.")
