import json
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pandas as pd
import pytest

from tests.planted import as_texts, planted_corpus
from topicstrata import TopicModel
from topicstrata.cli.main import main
from topicstrata.errors import InputError
from topicstrata.taxonomy.llm import parse_reply

TEXTS = [f"Verbatim: {text}" for text in as_texts(planted_corpus(120))]
N_TOPICS = 6


@pytest.fixture
def llm():
    """A server whose `answer` gives a text, or an HTTP status, for a request's number."""
    mock = SimpleNamespace(prompts=[], keys=[])
    mock.answer = lambda n: f"Name: Theme {n}\nDescription: About {n}."

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            mock.prompts.append(request["messages"][-1]["content"])
            mock.keys.append(self.headers["Authorization"])
            answer = mock.answer(len(mock.prompts))
            status = answer if isinstance(answer, int) else 200
            reply = {"choices": [{"message": {"role": "assistant", "content": answer}}]}
            body = json.dumps(reply if status == 200 else {"error": mock.keys[-1]}).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Retry-After-Ms", "1")
            self.send_header("Location", f"{mock.url}/elsewhere")
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        mock.url = f"http://127.0.0.1:{server.server_port}/v1"
        yield mock
        server.shutdown()


@pytest.fixture(scope="module")
def fitted_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("naming")
    pd.DataFrame({"text": TEXTS}).to_csv(folder / "texts.csv", index=False)
    command("fit", folder / "texts.csv", "--out", folder / "run", "--topics", "2,4")
    return folder / "run"


@pytest.fixture
def run(fitted_run, tmp_path):
    return shutil.copytree(fitted_run, tmp_path / "run")


def command(*arguments):
    main(list(map(str, arguments)))


def naming(run, llm, model="mock"):
    return ["name", str(run), "--llm", model, "--url", llm.url]


def names(run):
    return pd.read_csv(run / "topics.csv")["name"].tolist()


@contextmanager
def answering(llm, odd):
    usual, llm.answer = llm.answer, lambda n: odd(n) or usual(n)
    yield
    llm.answer = usual


def test_every_topic_is_named_in_context_and_own_names_stay(run, llm, monkeypatch, capsys):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-private")
    command("edit", run, "--rename", "L0-1", "Mine")
    before = names(run)
    command(*naming(run, llm))
    assert f"6 topics to mock at {llm.url}" in capsys.readouterr().out
    assert names(run) == ["Theme 1", "Mine", "Theme 3", "Theme 4", "Theme 5", "Theme 6"]
    topics = TopicModel.load(run / "model").taxonomy_.topics
    assert [topic.description for topic in topics] == [f"About {n}." for n in range(1, 7)]
    assert "Sibling topics: Theme 1" in llm.prompts[1]
    for topic, prompt in zip(topics[2:], llm.prompts[2:], strict=True):
        assert f"Parent topic: {'Mine' if topic.parent == 'L0-1' else 'Theme 1'}" in prompt
        assert "Verbatim" in prompt
    assert set(llm.keys) == {"Bearer sk-private"}
    assert not any(b"sk-private" in x.read_bytes() for x in run.rglob("*") if x.is_file())
    command("edit", run, "--undo")
    assert names(run) == before


def test_a_repeat_asks_nothing_unless_the_model_is_another(run, llm):
    command(*naming(run, llm))
    command(*naming(run, llm))
    assert len(llm.prompts) == N_TOPICS
    command(*naming(run, llm, "better"))
    assert names(run)[0] == "Theme 7"


def test_a_name_that_a_sibling_has_is_set_apart_by_the_old_one(run, llm):
    before = names(run)
    with answering(llm, lambda n: n == 2 and "THEME 1"):
        command(*naming(run, llm))
    assert names(run)[:2] == ["Theme 1", f"THEME 1 ({before[1]})"]


def test_no_text_is_sent_by_request_or_from_a_run_that_hides_it(run, llm):
    command(*naming(run, llm), "--no-excerpts")
    command("report", run, "--no-excerpts")
    command(*naming(run, llm, "other"))
    assert len(llm.prompts) == 2 * N_TOPICS
    assert not any("Verbatim" in prompt or "Quotes" in prompt for prompt in llm.prompts)


def test_failures_are_retried_and_then_left_for_the_next_call(run, llm):
    before = names(run)
    failing = answering(llm, lambda n: {1: 429, 3: 400, 4: " "}.get(n))
    with failing, pytest.raises(SystemExit, match="answered for 4 of 6"):
        command(*naming(run, llm))
    assert names(run) == ["Theme 2", *before[1:3], "Theme 5", "Theme 6", "Theme 7"]
    command(*naming(run, llm))
    assert names(run) == ["Theme 2", "Theme 8", "Theme 9", "Theme 5", "Theme 6", "Theme 7"]


def test_a_killed_process_loses_no_answer(run, llm):
    program = [sys.executable, "-c", "from topicstrata.cli.main import main; main()"]
    with answering(llm, lambda n: process.kill() if n == 3 else None):
        process = subprocess.Popen([*program, *naming(run, llm)])
        process.wait()
    command(*naming(run, llm))
    assert names(run) == [f"Theme {n}" for n in (1, 2, 4, 5, 6, 7)]
    assert not list(run.glob(".answers*"))


@pytest.mark.parametrize(("status", "n_requests"), [(401, 1), (307, 3)])
def test_a_refusal_or_a_redirect_ends_the_call_without_showing_the_key(
    run, llm, monkeypatch, status, n_requests
):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-private")
    before, llm.answer = names(run), lambda n: status
    with pytest.raises(SystemExit, match=f"answered for 0 of 6.*{status}") as ended:
        command(*naming(run, llm))
    assert "sk-private" not in str(ended.value)
    assert (names(run), len(llm.prompts)) == (before, n_requests)


def test_python_keeps_what_was_answered_and_sends_text_only_if_given(fitted_run, llm):
    model = TopicModel.load(fitted_run / "model")
    with answering(llm, lambda n: n > 2 and 403), pytest.raises(InputError, match="2 of 6"):
        model.name_topics(llm="mock", url=llm.url)
    model.name_topics(TEXTS, llm="mock", url=llm.url)
    assert model.topics()["name"].tolist() == [f"Theme {n}" for n in (1, 2, 4, 5, 6, 7)]
    assert ["Verbatim" in prompt for prompt in llm.prompts] == [False] * 3 + [True] * 4


def test_there_is_no_default_server(fitted_run, llm, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", llm.url)
    with pytest.raises(InputError, match="base URL"):
        TopicModel.load(fitted_run / "model").name_topics(llm="mock", url=None)
    assert not llm.prompts


@pytest.mark.parametrize(
    "reply",
    [
        "Late parcels\nThey came late.",
        '```json\n{"description": "They came late.", "name": "Late parcels"}\n```',
        "<think>Name: no</think>\n1. Name: Late parcels.\n2. Description: They came late.",
        '### Name:\n"Late parcels"\n### Description:\nThey came late.',
        "Name: Late\x1b\x00 parcels Description: They came late.",
    ],
)
def test_a_reply_is_read_in_any_dress(reply):
    assert parse_reply(reply) == ("Late parcels", "They came late.")


@pytest.mark.parametrize("reply", ["", "Name:", "Sibling topics: a, b", "Well, " + "you see " * 9])
def test_an_echo_or_talk_is_not_taken_for_a_name(reply):
    with pytest.raises(ValueError, match="no name"):
        parse_reply(reply)


def test_a_rambling_reply_is_cut_short():
    name, description = parse_reply("Name: " + "word " * 10_000 + "\n" + "x" * 10_000)
    assert (len(name), len(description)) == (80, 300)
