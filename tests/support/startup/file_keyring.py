"""A keyring in a file, which all of a test's processes share. The user's own is never touched."""

import json
import os
from pathlib import Path

from keyring.backend import KeyringBackend


class FileKeyring(KeyringBackend):
    priority = 1

    def get_password(self, service, username):
        return self._read().get(f"{service}/{username}")

    def set_password(self, service, username, password):
        assert len(password) <= 1280, "Windows would refuse this"
        self._write(self._read() | {f"{service}/{username}": password})

    def delete_password(self, service, username):
        self._write({name: value for name, value in self._read().items() if name != f"{service}/{username}"})

    def _read(self):
        path = Path(os.environ["TEST_KEYRING_FILE"])
        return json.loads(path.read_text()) if path.exists() else {}

    def _write(self, entries):
        Path(os.environ["TEST_KEYRING_FILE"]).write_text(json.dumps(entries))
