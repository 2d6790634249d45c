import gzip
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from test_readers import FILES, FLIPPED, PAIRS, typed

from language.corpus import download
from language.corpus.readers import read_pairs

PUBLISHED = {
    "/cmn-en.txt.zip": FILES["opus zip"],
    "/cmn-eng.zip": FILES["zip"],
    "/news-commentary-v18.en-zh.tsv.gz": gzip.compress(
        (typed(FLIPPED[:3]) + "\t\n" + typed(FLIPPED[3:])).encode()
    ),
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        fault, body = self.server.fault, PUBLISHED[self.path]
        if fault == "silent":
            time.sleep(1)
            return
        self.send_response(429 if fault == "busy" else 200)
        if fault == "login page":
            body = b"<html>Please log in</html>"
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:50] if fault == "cut off" else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.fault = 0, None
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("TRANSFORMER_KERAS_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("TRANSFORMER_KERAS_CACHE", str(tmp_path))
        yield server
        server.shutdown()


@pytest.mark.parametrize("name", download.ADDRESSES)
def test_fetched_once(server, name):
    assert read_pairs(name) == read_pairs(name) == PAIRS
    assert server.requests == 1


@pytest.mark.parametrize("name", ["tatoeba", "news-commentary"])
@pytest.mark.parametrize("kept", [0, -10])
def test_a_broken_file_in_the_cache_is_fetched_again(server, name, kept):
    path = download.download(name)
    path.write_bytes(path.read_bytes()[:kept])
    assert read_pairs(name) == PAIRS
    assert server.requests == 2


@pytest.mark.parametrize("fault", ["silent", "busy", "cut off", "login page"])
def test_a_failure_says_where_to_put_the_file(server, monkeypatch, tmp_path, fault):
    monkeypatch.setattr(download, "TIMEOUT_SECONDS", 0.3)
    server.fault = fault
    with pytest.raises(download.DownloadError) as error:
        read_pairs("manythings")
    assert str(tmp_path / "cmn-eng.zip") in str(error.value)
    assert not list(tmp_path.iterdir())

    (tmp_path / "cmn-eng.zip").write_bytes(FILES["zip"])
    assert read_pairs("manythings") == PAIRS
