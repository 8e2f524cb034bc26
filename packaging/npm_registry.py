"""An npm registry on loopback with some tarballs, so that clients choose and fetch as if they were published."""

import base64
import hashlib
import json
import sys
import tarfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from shutil import copyfile
from tempfile import TemporaryDirectory


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        """Requests are not logged."""


@contextmanager
def registry_of(tarballs: Iterable[Path]) -> Iterator[dict[str, str]]:
    """Gives the variables that point npm and pnpm at it."""
    with (
        TemporaryDirectory() as folder,
        ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=folder)) as server,
    ):
        url = f"http://127.0.0.1:{server.server_address[1]}/"
        for tarball in tarballs:
            publish(tarball, Path(folder), url)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield {"npm_config_registry": url, "npm_config_audit": "false", "npm_config_update_notifier": "false"}
        finally:
            server.shutdown()


def publish(tarball: Path, folder: Path, url: str) -> None:
    with tarfile.open(tarball) as archive:
        manifest = json.load(archive.extractfile("package/package.json") or sys.exit(f"{tarball} has no manifest"))
    digest = base64.b64encode(hashlib.sha512(tarball.read_bytes()).digest()).decode()
    manifest["dist"] = {"tarball": url + tarball.name, "integrity": f"sha512-{digest}"}
    name, version = manifest["name"], manifest["version"]
    listing = {"name": name, "dist-tags": {"latest": version}, "versions": {version: manifest}}
    (folder / name).write_text(json.dumps(listing))
    copyfile(tarball, folder / tarball.name)
