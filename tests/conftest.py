import functools
import os
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from hypothesis import settings

from tests.planted import planted_corpus
from tests.tiny_encoder import build_encoder
from topicstrata.data.datasets.folder import write_folder
from topicstrata.support.command import lasting_objects

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")
os.environ["HF_UPDATE_DOWNLOAD_COUNTS"] = "0"


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    with lasting_objects():
        return (yield)


@pytest.fixture(autouse=True)
def private_data_home(tmp_path, monkeypatch):
    monkeypatch.setenv("TOPICSTRATA_DATA", str(tmp_path / "data"))


@pytest.fixture(scope="session")
def corpus():
    return planted_corpus(500, held_out=100)


@pytest.fixture(scope="session")
def corpus_folder(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpora") / "planted"
    write_folder(corpus, folder)
    return folder


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path):
    """A folder, and the loopback address that serves it."""
    root = tmp_path / "served"
    root.mkdir()
    handler = functools.partial(QuietHandler, directory=root)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        yield root, f"http://127.0.0.1:{httpd.server_port}"
        httpd.shutdown()


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """The folder of a sentence encoder that places texts together if they share words."""
    return build_encoder(tmp_path_factory.mktemp("encoders") / "tiny")
