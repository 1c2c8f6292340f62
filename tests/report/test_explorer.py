"""Reading the page in a real browser."""

import re
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.stats import binomtest

from benchmarks.explorer import made_up_results, made_up_taxonomy
from tests.planted import planted_corpus
from tests.report.pages import (
    DEVICES,
    VIEWS,
    button,
    counts_of,
    expected_outline,
    html_of,
    outline,
    overlaps,
    smallest_text,
    tab,
    tab_to,
)
from topicstrata import TopicModel

HOSTILE = "</script><img src=x onerror=alert(1)><b>bold</b> $data &amp;"


def test_the_overview_names_counts_quotes_and_prints(visit, html, taxonomy, results):
    page, counts = visit(html), counts_of(taxonomy, results)
    expect(page.locator(".lead")).to_contain_text("1,200 documents from 2020 to 2023 fall into 3")
    largest_first = sorted(taxonomy.level(0), key=lambda topic: -counts[topic.id])
    expect(page.locator(".theme h3")).to_have_text([topic.name for topic in largest_first])
    delivery = page.locator(".theme", has_text="Delivery")
    expect(delivery).to_contain_text(f"{counts['L0-0']} documents")
    row = int(re.search(r"Document (\d+)", delivery.inner_text())[1]) - 1
    assert results.places.path[row, 0] == 0
    expect(delivery).to_contain_text(next(x.text for x in results.quotes if x.row == row)[:100])

    many = made_up_taxonomy([30, 180], 600)
    page = visit(html_of(many, made_up_results(many, 2000)))
    expect(page.locator(".remainder")).to_contain_text("18 other themes")
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) <= 2


def test_links_and_the_address_retrace_the_way(visit, html, taxonomy):
    page = visit(html, "#view=tree")
    heading = page.locator("#topic h2")
    page.locator(".tile", has_text="Delivery").click(position={"x": 20, "y": 10})
    page.locator(".tile", has_text="Late parcels").click()
    expect(heading).to_have_text("Late parcels")
    assert page.url.endswith("#view=tree&topic=L2-0")
    page.locator("#topic h3:text('Related') + .row a").click()
    strongest = taxonomy.level(2)[taxonomy.relations(2)[0].argmax()]
    expect(heading).to_have_text(strongest.name)
    page.go_back()
    page.locator("#topic h3:text('Parent') + .row a").click()
    expect(heading).to_have_text(taxonomy["L1-0"].name)
    page.go_back()
    page.go_back()
    expect(heading).to_have_text("Delivery")
    page.go_forward()
    page.reload()
    expect(heading).to_have_text("Late parcels")
    expect(page.locator("#topic blockquote")).to_have_count(5)
    button(page, "Show 7 more").click()
    expect(page.locator("#topic blockquote")).to_have_count(12)


def test_the_keyboard_alone_opens_a_topic_and_comes_back(visit, html):
    page = visit(html)
    delivery = page.locator(".theme h3 a", has_text="Delivery")
    tab_to(page, delivery)
    page.keyboard.press("Enter")
    expect(page.locator("#topic h2")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator("#topic")).to_be_hidden()
    expect(delivery).to_be_focused()

    page = visit(html, "#view=tree&topic=L2-0")
    fold = button(page, "Subtopics of Delivery")
    tab_to(page, fold)
    page.keyboard.press("Space")
    expect(page.locator(".outline")).not_to_contain_text("Late parcels")
    expect(fold).to_be_focused()


@pytest.mark.parametrize("device", DEVICES)
def test_every_view_fits_is_legible_and_keeps_text_as_text(visit, taxonomy, results, device):
    names = {"L0-0": HOSTILE, "L2-0": "w" * 200, "L2-3": "很长的名字" * 9}
    hostile = replace(
        results,
        groups={HOSTILE: np.where(np.arange(1200) % 2, HOSTILE, "x" * 200)},
        quotes=[quote._replace(text=HOSTILE + "y" * 300) for quote in results.quotes],
    )
    page = visit(html_of(replace(taxonomy, own_names=names), hostile), "#topic=L0-0", device)
    expect(page.locator("#topic h2")).to_have_text(HOSTILE)
    expect(page.locator(".theme blockquote").first).to_contain_text(HOSTILE)
    for view in VIEWS:
        tab(page, view).tap() if device == "phone" else tab(page, view).click()
        expect(tab(page, view)).to_have_attribute("aria-current", "page")
        assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
        assert smallest_text(page) >= 10
        assert page.locator("img, b").count() == 0


def test_a_phone_shows_a_tapped_topic_in_a_sheet(visit, html):
    page = visit(html, device="phone")
    page.locator(".theme h3 a", has_text="Delivery").tap()
    expect(button(page, "Rename")).to_be_in_viewport()
    button(page, "Hide").tap()
    expect(button(page, "Rename")).to_be_hidden()
    expect(page.locator("#topic h2")).to_be_in_viewport()
    button(page, "Close the topic").tap()
    expect(page.locator("#topic")).to_be_hidden()


def test_trends_list_what_grew_with_counts_and_intervals(visit, html, results):
    page = visit(html, "#view=trends&level=2")
    grew, shrank = (page.locator(".trends", has_text=title) for title in ("Grew", "Shrank"))
    expect(grew.get_by_role("link")).to_have_text(["Late parcels"])
    expect(shrank).to_contain_text("None.")
    grew.get_by_role("link").click()
    button(page, "The figures").click()
    count = int((results.places.ranked[:, 0] == 0).sum())
    total = int((results.dates == np.datetime64("2023-01-01")).sum())
    low, high = binomtest(count, total).proportion_ci(method="wilson")
    expect(page.locator("tbody tr").last.locator("td")).to_have_text(
        ["2023", str(count), str(total), f"{count / total:.0%}", f"{low:.0%} to {high:.0%}"]
    )


def test_a_flat_model_reaches_every_topic_and_label(visit):
    flat = made_up_taxonomy([150], 600)
    results = made_up_results(flat, 3000)
    leaves = results.places.ranked[:, 0]
    smallest = np.bincount(leaves).argmin()
    shops = np.where(leaves == smallest, "rare", (np.arange(3000) % 50).astype(str))
    page = visit(html_of(flat, replace(results, groups={"shop": shops})), "#view=groups")
    last = page.locator(".group").last
    expect(last).to_contain_text("Other (31 labels)")
    expect(last).to_contain_text(re.compile(r"other \d+%"))
    button(page, "Show 31 more").click()
    expect(page.locator(".group").nth(20)).to_be_in_viewport()
    expect(page.locator(".group:nth-of-type(n+21):nth-of-type(-n+22) :focus")).to_have_count(1)
    name, count = flat.topics[smallest].name, (leaves == smallest).sum()
    expect(last).to_contain_text(f"{name} {count} · 100%")
    page.get_by_label("Find a label").click()
    page.keyboard.type("RAre")
    expect(page.locator(".group h3")).to_have_text(["rare"])
    page.locator(".group .key").get_by_role("link").click()
    expect(page.locator(".measure", has_text="rare")).to_contain_text(f"{count} of {count} · 100%")

    tab(page, "Trends").click()
    ticks = page.locator(".plot").first.locator(".tick").all_inner_texts()
    assert len(set(ticks)) == len(ticks) > 2
    tab(page, "Tree").click()
    expect(page.locator(".tile")).to_have_count(0)
    expect(page.locator(".outline a")).to_have_count(150)


def test_a_colour_means_one_theme_in_every_view(visit, html, results):
    page, seen = visit(html), set()
    for view in ("Overview", "Tree", "Trends", "Groups", "Relations", "Map"):
        tab(page, view).click()
        for address, colour in page.locator("#view a:has(.swatch)").evaluate_all(
            "(all) => all.map((x) => [x.href, x.firstChild.style.background])"
        ):
            seen.add((int(re.search(r"topic=L\d-(\d+)", address)[1]) % 3, colour))
    assert len(seen) == len({colour for _, colour in seen}) == 3


def test_quality_gives_a_verdict_and_names_weak_topics(visit, html, taxonomy, results):
    expect(visit(html, "#view=quality").locator(".lead")).to_have_text(
        "This fit passes its checks."
    )
    page = visit(html_of(taxonomy, replace(results, statistics={"split_half": 0.004})))
    expect(page.locator("#view")).to_contain_text("Do not rely on this fit: it has many patterns")
    coherence = [0.0 if topic.id == "L2-1" else 0.3 for topic in taxonomy.topics]
    places = replace(results.places, fit=np.where(results.places.path[:, 0] < 2, 0.0, 0.9))
    page = visit(html_of(taxonomy, replace(results, coherence=coherence, places=places)))
    expect(page.locator("#view")).to_contain_text("Do not rely on this fit: it has many documents")
    page.get_by_role("link", name="See why").click()
    expect(page.locator(".check", has_text="✗ Poor")).to_contain_text(
        f"{(places.fit == 0).mean():.0%}"
    )
    page.locator("button.more").click()
    expect(page.locator(".weak", has_text="seldom")).to_contain_text("Battery life")
    expect(page.locator(".weak", has_text="Billing")).to_have_count(0)


def test_the_map_zooms_by_wheel_buttons_and_keys_and_no_labels_collide(visit):
    many = made_up_taxonomy([4, 120], 600)
    page = visit(html_of(many, None), "#view=map")
    dots, labels = page.locator(".map circle"), page.locator(".map .label")

    def by_wheel():
        page.locator(".map").hover()
        page.mouse.wheel(0, -300)

    for zoom in (by_wheel, button(page, "Zoom in").click, lambda: page.locator(".map").press("+")):
        button(page, "Show all").click()
        expect(dots).to_have_count(120)
        zoom()
        expect(dots).not_to_have_count(120)
        assert labels.count() > 5
        assert overlaps(labels) == 0
    name = labels.first.get_attribute("title")
    labels.first.click()
    expect(page.locator("#topic h2")).to_have_text(name)


def test_the_map_follows_a_tap_and_a_pinch(visit, html):
    page = visit(html, "#view=map", "phone")
    dots, touch = page.locator(".map circle"), page.context.new_cdp_session(page)
    assert overlaps(page.locator(".map .label")) == 0
    dots.last.tap(force=True)
    expect(page.locator("#topic h2")).to_be_in_viewport()
    area = page.locator(".map").bounding_box()
    for kind, reach in (("Start", 20), ("Move", 50), ("Move", 90), ("Move", 120), ("End", 0)):
        fingers = [{"x": 195 + side * reach, "y": area["y"] + 200} for side in (-1, 1) if reach]
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers})
    expect(dots).not_to_have_count(24)
    assert page.evaluate("visualViewport.scale") == 1


def test_a_run_of_format_1_keeps_its_counts_and_mean_shares(visit, taxonomy, results):
    shares = [[{"L0-0": 0.4, "L2-0": 0.5}.get(topic.id, 0), 0.01] for topic in taxonomy.topics]
    kept = {
        "label": {"names": ["web", "shop"], "shares": shares},
        "date": {"names": ["2020", "2021"], "shares": shares},
    }
    off_path = results.places.path.copy()
    off_path[:100, 0] = 0
    places = replace(results.places, path=off_path)
    old = replace(results, places=places, groups={}, dates=None, group_shares=kept)
    taxonomy = replace(taxonomy, fitted=replace(taxonomy.fitted, version=1))
    page = visit(html_of(taxonomy, old), "#view=tree&topic=L0-0")
    assert outline(page) == expected_outline(taxonomy, old)
    for view in VIEWS:
        tab(page, view).click()
        assert not re.search("NaN|undefined", page.locator("main").inner_text())
    tab(page, "Groups").click()
    expect(page.locator(".group", has_text="web")).to_contain_text("Delivery 40%")
    button(page, "Merge").click()
    page.keyboard.type("L0-1\n")
    expect(page.locator(".group", has_text="web")).to_contain_text("Delivery 50%")
    tab(page, "Tree").click()
    assert outline(page) == expected_outline(taxonomy.edited([{"merge": ["L0-0", "L0-1"]}]), old)


def test_without_excerpts_no_text_reaches_the_page(visit, taxonomy, results):
    html = html_of(taxonomy, results.without_excerpts())
    assert not any(quote.text[:30] in html for quote in results.quotes)
    page = visit(html, "#topic=L2-0")
    expect(page.locator("#topic blockquote").first).to_have_text(re.compile(r"^Document \d+"))
    expect(page.locator("footer")).to_contain_text("no excerpts")


def test_a_fitted_model_alone_works_in_a_notebook(visit):
    report = TopicModel("lda", n_topics=4, max_epochs=5).fit(planted_corpus()).report()
    page = visit(f"<meta charset=utf-8>{report._repr_html_()}")
    frame = page.frame_locator("iframe")
    expect(frame.locator("#tabs a")).to_have_text(["Overview", "Tree", "Quality"])
    frame.locator(".theme h3 a").first.click()
    expect(frame.locator(".word")).to_have_count(10)
    button(frame, "Rename").click()
    page.keyboard.type("Pets\n")
    expect(frame.locator("#topic h2")).to_have_text("Pets")
    expect(frame.locator("#edits")).to_contain_text("will not keep edits")
    tab(frame, "Quality").click()
    expect(frame.locator(".lead")).to_contain_text("without documents")
