import hashlib
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from huggingface_hub import constants

from tests.planted import planted_corpus
from topicstrata.data import vectors
from topicstrata.data.datasets.download import fetch
from topicstrata.errors import InputError

DATA = bytes(range(250)) * 4


def checksum(data):
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


@pytest.fixture
def flaky(monkeypatch):
    """An address whose answers break off after 600 bytes, and where each was asked to start."""
    monkeypatch.setattr(constants, "DOWNLOAD_CHUNK_SIZE", 100)
    starts = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            starts.append(start := int(self.headers.get("Range", "bytes=0-")[6:-1]))
            self.send_response(206 if start else 200)
            self.send_header("Content-Length", str(len(DATA) - start))
            if start:
                self.send_header("Content-Range", f"bytes {start}-{len(DATA) - 1}/{len(DATA)}")
            self.end_headers()
            self.wfile.write(DATA[start : start + 600])

    with HTTPServer(("127.0.0.1", 0), Handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{httpd.server_port}/file", starts
        httpd.shutdown()


@pytest.mark.parametrize(("n_kept", "expected"), [(0, [0, 600]), (450, [450]), (1000, [])])
def test_a_download_carries_on_where_it_broke_off(flaky, tmp_path, n_kept, expected):
    url, starts = flaky
    (tmp_path / "file.part").write_bytes(DATA[:n_kept])
    assert fetch(url, tmp_path / "file", checksum(DATA)).read_bytes() == DATA
    assert starts == expected
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


def test_either_glove_archive_serves_and_the_error_offers_the_corpus(server, tmp_path, monkeypatch):
    archive = tmp_path / "downloads" / "glove" / "glove.6B.zip"
    glove = vectors.Embeddings("pretrained", home=str(tmp_path), url=f"{server[1]}/glove.6B.zip")
    with pytest.raises(InputError, match=f"(?s)put it at {archive}.*embeddings=corpus"):
        glove.vectors(planted_corpus(4), 0)
    with zipfile.ZipFile(archive, "w") as files:
        files.writestr(glove.member, "cata 1 2\n")
    monkeypatch.setattr(
        vectors, "GLOVE_CHECKSUMS", (glove.checksum, checksum(archive.read_bytes()))
    )
    assert glove.vectors(planted_corpus(4), 0)[0].tolist() == [1, 2]
