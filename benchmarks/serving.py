"""Debian's PostgreSQL and Python manuals, served by nginx on loopback."""

import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

MANUALS = {"postgresql": "/usr/share/doc/postgresql-doc-15/html", "python": "/usr/share/doc/python3.11/html"}
_CONFIGURATION = """daemon off; worker_processes 1; pid nginx.pid; error_log /dev/null;
events {{ worker_connections 1024; }}
http {{
    types {{ text/html html; }} default_type application/octet-stream;
    access_log off; sendfile on; keepalive_requests 100000;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server {{ listen 127.0.0.1:{port}; root {root}; }}
}}"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def listening(command, port):
    with subprocess.Popen(command) as server:
        try:
            while socket.socket().connect_ex(("127.0.0.1", port)):
                if server.poll() is not None:
                    sys.exit(f"{command[0]} did not start.")
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def manual(name):
    return folder_served(MANUALS[name])


@contextmanager
def folder_served(root):
    """Yield the URL of its first page."""
    nginx = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if not (nginx and Path(root).is_dir()):
        sys.exit("This needs: apt-get install nginx-light wget postgresql-doc-15 python3.11-doc")
    with tempfile.TemporaryDirectory() as folder:
        port = free_port()
        Path(folder, "nginx.conf").write_text(_CONFIGURATION.format(port=port, root=root))
        with listening([nginx, "-p", folder, "-c", "nginx.conf", "-e", "/dev/null"], port) as origin:
            yield f"{origin}/index.html"
