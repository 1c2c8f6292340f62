"""Edits in the page, held against the same edits in Python."""

import json
import random
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from benchmarks.explorer import made_up_results, made_up_taxonomy
from tests.report.pages import (
    button,
    counts_of,
    expected_outline,
    html_of,
    outline,
    tab,
    tab_to,
)
from topicstrata.errors import InputError
from topicstrata.hierarchy import Hierarchy
from topicstrata.taxonomy import page_rows
from topicstrata.taxonomy.edit_files import read_edits
from topicstrata.taxonomy.tree import Taxonomy


def edit(page, topic, action, typed=""):
    page.get_by_role("combobox", name="Search").click()
    page.keyboard.press("Control+A")
    page.keyboard.type(f"{topic}\n")
    tab_to(page, button(page.locator("#topic"), action))
    page.keyboard.press("Enter")
    page.keyboard.type(f"{typed}\n")


def open_edits(page, state, edits):
    contents = json.dumps({"state": state, "edits": edits}).encode()
    with page.expect_file_chooser() as chooser:
        button(page, "Open a file of edits").click()
    chooser.value.set_files({"name": "e.json", "mimeType": "application/json", "buffer": contents})


def test_edits_are_shown_kept_saved_and_applied(visit, html, taxonomy, results):
    page = visit(html, "#view=tree")
    edit(page, "L2-0", "Rename", " Slow <post> ")
    edit(page, "L1-0", "Merge", "L1-1")
    edit(page, "L2-2", "Move", "L1-0")
    edit(page, "L2-7", "Drop")
    edit(page, "L0-2", "Drop")
    expect(page.locator("#edits")).to_contain_text("5 unsaved edits")
    page.keyboard.press("Control+Z")
    button(page, "Undo").click()
    button(page, "Redo").click()
    page.reload()
    expect(page.locator("#edits")).to_contain_text("4 unsaved edits")

    with page.expect_download() as download:
        button(page, "Save edits").click()
    command = f"topicstrata edit RUN --from {download.value.suggested_filename}"
    expect(page.get_by_role("dialog")).to_contain_text(command)
    page.keyboard.press("Escape")
    expect(page.locator("#edits")).to_contain_text("4 edits saved, not yet applied")
    edited = taxonomy.edited(read_edits(download.value.path(), taxonomy))
    assert (edited["L2-0"].name, edited["L2-2"].parent) == ("Slow <post>", "L1-0")
    assert set(taxonomy.numbers) - set(edited.numbers) == {"L1-1", "L2-7"}
    shown = outline(page)
    assert shown == expected_outline(edited, results)

    page = visit(html_of(edited, results), "#view=tree")
    assert outline(page) == shown
    expect(page.locator("#edits")).to_be_empty()


def test_other_views_follow_an_edit_made_by_touch(visit, html, taxonomy, results):
    page = visit(html, "#view=groups&topic=L2-0", "phone")
    button(page, "Details").tap()
    button(page, "Merge").tap()
    page.get_by_role("dialog").get_by_role("button", name="Battery life").tap()
    rated_1 = results.places.ranked[results.groups["rating"] == "1", 0]
    expect(page.locator(".measure", has_text="rating 1")).to_contain_text(
        f"{(rated_1 <= 1).sum()} of {len(rated_1)}"
    )
    counts = counts_of(taxonomy, results)
    expect(page.locator("#topic")).to_contain_text(f"{counts['L2-0'] + counts['L2-1']} documents")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    button(page, "Undo").tap()
    expect(page.locator("#topic")).to_contain_text(f"{counts['L2-0']} documents")


@pytest.mark.parametrize("most_rows, depth", [(1199, 2), (100, 1)])
def test_documents_that_share_a_row_count_alike(
    visit, taxonomy, results, monkeypatch, most_rows, depth
):
    results = replace(results, groups={"rating": results.groups["rating"]})
    monkeypatch.setattr(page_rows, "MOST_RANKED", 0)
    views = [f"#view={view}&topic=L2-0" for view in ("groups", "trends", "quality")]

    def read():
        html = html_of(taxonomy, results)
        return [visit(html, view).locator("body").inner_text() for view in views]

    whole = read()
    monkeypatch.setattr(page_rows, "MOST_ROWS", most_rows)
    documents = page_rows.PageRows(taxonomy, results).documents()
    assert documents["weights"] and documents["depth"] == depth
    assert read() == whole


def test_edits_of_another_run_or_state_are_refused(visit, html, taxonomy, results):
    page, drop = visit(html), [{"drop": "L2-3"}]
    open_edits(page, made_up_taxonomy([3], 50, seed=1).state, drop)
    expect(page.get_by_role("alert")).to_have_text("These edits were made for another run.")
    page.keyboard.press("Escape")
    edit(page, "L2-0", "Rename", "Slow post")

    page = visit(html_of(taxonomy.edited(drop), results), "#topic=L2-0")
    expect(page.locator("#topic h2")).to_have_text("Late parcels")
    expect(page.locator("#edits")).to_contain_text("rebuilt since you made 1 unsaved edit")
    button(page, "Discard them").click()
    open_edits(page, taxonomy.state, drop)
    expect(page.get_by_role("alert")).to_contain_text("another state of this run")
    expect(page.locator("#edits")).to_be_empty()


def test_counts_say_about_once_a_list_of_leaves_runs_out(visit, taxonomy, results, monkeypatch):
    monkeypatch.setattr(page_rows, "MOST_RANKED", 0)
    page = visit(html_of(taxonomy, results))
    edit(page, "L2-0", "Drop")
    expect(page.locator(".size").first).not_to_contain_text("about")
    edit(page, "L0-1", "Drop")
    expect(page.locator(".size").first).to_contain_text("about")
    edited = taxonomy.edited([{"drop": "L2-0"}, {"drop": "L0-1"}])
    assert outline(visit(html_of(edited, results), "#view=tree")) == expected_outline(
        edited, results
    )


def random_edit(taxonomy, chance):
    """It may well be impossible."""
    topic = chance.choice(taxonomy.topics)
    peers = [x.id for x in taxonomy.level(chance.choice([topic.level] * 5 + [0]))]
    parents = [x.id for x in taxonomy.level(topic.level - chance.choice([1, 1, 1, 0]))]
    return chance.choice(
        [
            {"rename": topic.id, "name": chance.choice([" a \t b", "名字", "x", " "])},
            {"merge": [topic.id, *chance.choices(peers, k=chance.randint(1, 2))]},
            {"move": topic.id, "parent": chance.choice(parents)},
            {"drop": topic.id},
        ]
    )


def uneven_taxonomy():
    """L0-2 and L1-5 have no children, and there are more leaves than a document lists."""
    fitted = made_up_taxonomy([3, 6, 60], 100).fitted
    weights = [x.copy() for x in fitted.hierarchy.parent_weights]
    for step in weights:
        step[-1] = 0
    return Taxonomy(replace(fitted, hierarchy=Hierarchy(fitted.hierarchy.topic_word, weights)))


@pytest.mark.parametrize("seed", range(3))
def test_the_page_and_python_agree_on_random_edits(visit, seed):
    chance, taxonomy = random.Random(seed), uneven_taxonomy()
    results = made_up_results(taxonomy, 500)
    for _ in range(3):  # Later pages start from a tree that has been edited.
        page, start, refused = visit(html_of(taxonomy, results), "#view=tree"), taxonomy, []
        for _ in range(14):
            attempt = random_edit(taxonomy, chance)
            try:
                taxonomy = taxonomy.edited([attempt])
            except InputError:
                refused = [*taxonomy.edits[len(start.edits) :], attempt]
        if refused:
            open_edits(page, start.state, refused)
            expect(page.get_by_role("alert")).not_to_be_empty()
            page.keyboard.press("Escape")
        open_edits(page, start.state, taxonomy.edits[len(start.edits) :])
        expect(page.locator("#edits")).to_contain_text("saved, not yet applied")
        assert outline(page) == expected_outline(taxonomy, results)


def test_the_last_topic_cannot_be_dropped(visit):
    pair = made_up_taxonomy([2], 50)
    page = visit(html_of(pair, made_up_results(pair, 40)))
    edit(page, "L0-0", "Drop")
    expect(page.locator(".size")).to_have_text("40 documents · 100%")
    edit(page, "L0-1", "Drop")
    expect(page.get_by_role("alert")).to_contain_text("no topic would be left")


def another_tab(page):
    with page.context.expect_page() as opened:
        tab(page, "Tree").click(modifiers=["Control"])
    opened.value.wait_for_selector("#tabs a")
    return opened.value


def test_two_tabs_of_a_page_share_its_edits(visit, html):
    page = visit(html, "#topic=L2-0")
    with another_tab(page) as second:
        edit(second, "L2-0", "Rename", "Slow post")
        expect(page.locator("#topic h2")).to_have_text("Slow post")
        button(page, "Undo").click()
        expect(second.locator("#topic h2")).to_have_text("Late parcels")


def test_a_tab_left_open_does_not_disturb_the_rebuilt_page(visit, html, taxonomy, results):
    with another_tab(visit(html)) as old:
        edit(old, "L2-3", "Drop")
        button(old, "Save edits").click()
        old.keyboard.press("Escape")
        page = visit(html_of(taxonomy.edited([{"drop": "L2-3"}]), results))
        edit(page, "L2-0", "Rename", "Slow post")
        button(old, "Undo").click()
        page.reload()
        expect(page.locator("#topic h2")).to_have_text("Slow post")
        expect(page.locator("#edits")).not_to_contain_text("rebuilt")
        expect(old.locator("#edits")).not_to_contain_text("rebuilt")


def test_unsaved_edits_outlast_several_rebuilds(visit, html, taxonomy, results):
    edit(visit(html), "L2-0", "Rename", "First")
    once = taxonomy.edited([{"drop": "L2-3"}])
    edit(visit(html_of(once, results)), "L2-0", "Rename", "Second")
    page, names = visit(html_of(once.edited([{"drop": "L2-4"}]), results)), set()
    for _ in range(2):
        with page.expect_download() as download:
            button(page, "Download them").click()
        names |= {x["name"] for x in json.loads(download.value.path().read_text())["edits"]}
        button(page, "Discard them").click()
    assert names == {"First", "Second"}
    page.reload()
    page.wait_for_selector("#tabs a")
    expect(page.locator("#edits")).to_be_empty()
