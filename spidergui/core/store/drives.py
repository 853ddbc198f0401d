"""Telling a network drive from a disk of this computer."""

import ctypes
import os
import sys
from pathlib import Path

_DRIVE_REMOTE = 4
# With the folders that a virtual machine shares with its host, and FUSE, which mostly serves SSH and cloud storage.
_NETWORK_FILE_SYSTEMS = frozenset(
    """9p afpfs afs beegfs ceph cifs coda davfs drvfs fuse gfs2 glusterfs gpfs lustre macfuse ncpfs nfs nfs4 ocfs2
    osxfuse prl_fs smb3 smbfs vboxsf virtiofs vmhgfs webdav""".split()  # no-tr
)


def is_on_network(path: Path) -> bool:
    """Return whether a file, which need not exist yet, is on a network drive."""
    folder = path.resolve().parent
    if sys.platform == "win32":  # The anchor is a drive's letter, or a share's UNC name.
        return bool(ctypes.windll.kernel32.GetDriveTypeW(folder.anchor) == _DRIVE_REMOTE)
    return not _is_on_block_device(folder) and _file_system_of(folder).partition(".")[0] in _NETWORK_FILE_SYSTEMS


def _is_on_block_device(folder: Path) -> bool:
    """Spare most commands the import of psutil. Linux gives the major number 0 to every mount without a disk."""
    return sys.platform == "linux" and folder.exists() and os.major(folder.stat().st_dev) != 0


def _file_system_of(folder: Path) -> str:
    import psutil

    # Of two mounts at one place the later counts, such as a share on top of its automounter.
    mounts: dict[Path, str] = {Path(one.mountpoint): one.fstype for one in psutil.disk_partitions(all=True)}
    return next((mounts[place] for place in (folder, *folder.parents) if place in mounts), "")
