"""The page in a real browser."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.planted import as_texts, planted_corpus
from topicstrata import TopicModel

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser")
HOSTILE = "</script><img src=x onerror=alert(1)><b>bold</b> %{x} &amp;"

pytestmark = pytest.mark.skipif(not BROWSER, reason="the browser tests need chromium on the PATH")


@pytest.fixture(scope="module")
def documents():
    corpus = planted_corpus()
    return replace(
        corpus,
        labels=np.array([HOSTILE, "b", "c", "d"])[corpus.labels],
        dates=np.datetime64("2020-01-01") + np.arange(len(corpus)),
        excerpts=np.array([f"{HOSTILE} {text}" for text in as_texts(corpus)]),
    )


@pytest.fixture(scope="module")
def model(documents):
    return TopicModel(n_topics=(2, 4), max_epochs=30).fit(documents).rename({"L0-0": HOSTILE})


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page, and fails the test if it logs an error or asks for anything."""
    page, path, faults = browser.new_page(), tmp_path / "report.html", []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda request: request.url != path.as_uri() and faults.append(request.url))
    for event in ("pageerror", "dialog"):
        page.on(event, lambda fault: faults.append(fault))

    def open_page(html, address=""):
        path.write_text(html, "utf-8")
        page.goto(path.as_uri() + address)
        return page

    yield open_page
    page.close()
    assert faults == []


def test_the_tree_search_and_relations_choose_topics(visit, model, documents):
    page = visit(model.report(documents).html())
    heading, names = page.locator("#topic h2"), model.topics().set_index("id")["name"]
    cats, dogs = (model.nearest_topics(word)["id"][0] for word in ("cata", "doga"))
    page.locator("g.slice", has_text=names[cats].replace(", ", "")).last.click()
    expect(heading).to_have_text(names[cats])
    assert page.url.endswith(f"#view=tree&topic={cats}")

    page.locator("#topic h3:text('Related') + button").click()
    expect(heading).to_have_text(names[dogs])
    page.go_back()
    expect(heading).to_have_text(names[cats])

    page.locator("#search").click()
    page.keyboard.type("OAKA")
    oaks = model.nearest_topics("oaka")["id"][0]
    page.locator("#matches button", has_text=oaks).click()
    page.get_by_role("button", name="Relations").click()
    expect(page.locator("#view .link[aria-current]")).to_contain_text(names[oaks])
    page.locator("#view .link", has_text=names[dogs]).click()
    expect(heading).to_have_text(names[dogs])


def test_the_search_box_takes_keys_and_lets_tab_leave(visit, model):
    page = visit(model.report().html())
    box = page.locator("#search")
    box.click()
    page.keyboard.type("elmb")
    expect(box).to_have_value("elmb")
    page.keyboard.press("Enter")
    expect(page.locator("#topic")).to_contain_text("elmb")
    page.keyboard.press("Tab")
    expect(box).not_to_be_focused()


def test_text_stays_text_in_every_view(visit, model, documents):
    page = visit(model.report(documents).html(), "#view=groups&topic=L0-0")
    expect(page.locator("#topic h2")).to_have_text(HOSTILE)
    expect(page.locator("blockquote").first).to_contain_text(HOSTILE)
    expect(page.locator(".ytick text", has_text=HOSTILE)).to_have_count(1)
    expect(page.locator("footer")).to_contain_text("contains excerpts")
    page.select_option("select", "date")
    for view in ("Tree", "Relations", "Map", "Quality"):
        page.locator("nav").get_by_role("button", name=view).click()
        expect(page.locator(".main-svg").first).to_be_visible()
        assert page.locator("img, b").count() == 0


def test_a_flat_model_in_a_notebook_has_only_its_views(visit, documents):
    report = TopicModel("lda", n_topics=4, max_epochs=5).fit(documents).report()
    frame = visit(f"<meta charset=utf-8>{report._repr_html_()}").frame_locator("iframe")
    expect(frame.locator("nav button")).to_have_text(["Tree", "Quality"])
    frame.locator("#topic .link").first.click()
    expect(frame.locator(".word")).to_have_count(15)
    expect(frame.locator("footer")).to_contain_text("no excerpts")
