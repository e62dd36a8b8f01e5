import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

import pytest

from curatorium.core.fetching import Fetcher
from curatorium.core.options import set_option
from curatorium.imports import met_sample, web_images
from tests.support.making import command


@pytest.fixture
def bring(db, tmp_path):
    """`bring(text)` imports a table into the collection Museum, each time from a file of its own."""
    numbers = count(1)

    def run(content, *options, suffix="csv"):
        path = tmp_path / f"file-{next(numbers)}.{suffix}"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return command("import", path, "--collection", "Museum", *options)

    return run


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        found = self.server.files.get(self.path, 404)
        self.send_response(found if isinstance(found, int) else 200)
        self.end_headers()
        self.wfile.write(b"" if isinstance(found, int) else found)

    def log_message(self, *_):
        pass


@pytest.fixture
def web(db, monkeypatch):
    """A loopback server, and the only host that resolves. `files` maps a path to bytes or a status."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.files, server.asked = {}, []
    server.host = f"images.test:{server.server_port}"
    server.url = f"http://{server.host}"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

    def resolve(host, port):
        return ["127.0.0.1"] if f"{host}:{port}" == server.host else []

    monkeypatch.setattr(web_images, "Fetcher", partial(Fetcher, requests_per_second=1000, resolve=resolve))
    web_images._fetcher_for.cache_clear()
    set_option(web_images.ALLOWED_HOSTS_OPTION, [server.host])
    set_option(met_sample.ADDRESS_OPTION, server.url)
    yield server
    web_images._fetcher_for.cache_clear()
    server.shutdown()
    server.server_close()
