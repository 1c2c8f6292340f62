"""The search box, by real keys."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from tests.report.pages import html_of

TEXTS = [
    "The courier left my parcel in the rain.",
    "Rain or shine, the parcel that the courier left is fine.",
    "The mice were shipped on Monday.",
    "这款手机的屏幕很清楚",
]


@pytest.fixture(scope="module")
def searchable(taxonomy, results):
    vocabulary = list(taxonomy.fitted.vocabulary)
    vocabulary[taxonomy["L2-5"].words.argmax()] = "mouse"
    tokenizer = replace(taxonomy.fitted.tokenizer, forms={"mice": "mouse"})
    fitted = replace(taxonomy.fitted, vocabulary=vocabulary, tokenizer=tokenizer)
    quotes = [quote._replace(text=x) for quote, x in zip(results.quotes[-4:], TEXTS, strict=True)]
    names = {**taxonomy.own_names, "L2-5": "Pointing devices"}
    return html_of(
        replace(taxonomy, fitted=fitted, own_names=names), replace(results, quotes=quotes)
    )


def test_search_forgives_capitals_forms_order_and_accents(visit, searchable):
    page = visit(searchable)
    topics, excerpts = (
        page.get_by_role("group", name=name).get_by_role("option")
        for name in ("Topics", "Excerpts")
    )

    def search(query):
        page.keyboard.press("Control+A")
        page.keyboard.type(query)

    page.get_by_role("combobox").click()
    for query, name in {
        "BATTERIES": "Battery life",
        "parcel, late": "Late parcels",
        "cafe": "Café vouchers",
        "deliv": "Delivery",
        "电池": "手机电池",
        "l2-1": "Battery life",
    }.items():
        search(query)
        expect(topics.first).to_contain_text(name)
    search("mice")
    expect(topics.filter(has_text="Pointing devices").locator("mark")).to_have_text("mouse")
    for query, found in {
        "ships mouse": TEXTS[2:3],
        "courier left is": TEXTS[1:2],
        '"left my"': TEXTS[:1],
        "手机屏幕": TEXTS[3:],
    }.items():
        search(query)
        expect(excerpts.locator("> p:first-child")).to_have_text(found)
    search("battery zebra")
    expect(page.get_by_role("listbox")).to_contain_text("Topics with only some words")
    expect(topics.first).to_contain_text("Battery life")
    search("(zebra*")
    expect(page.get_by_role("status")).to_contain_text("Nothing in this page")
    expect(page.get_by_role("option")).to_have_count(0)


def test_arrows_enter_escape_and_tab(visit, searchable):
    page = visit(searchable)
    box, matches = page.get_by_role("combobox"), page.get_by_role("listbox")
    page.keyboard.type("/parcel")
    expect(box).to_have_value("parcel")
    for key in ("ArrowDown", "ArrowDown", "ArrowUp"):
        page.keyboard.press(key)
    expect(page.get_by_role("option", selected=True)).to_contain_text(TEXTS[0])
    page.keyboard.press("Enter")
    expect(page.locator("#topic blockquote").first).to_contain_text(TEXTS[0])
    expect(page.locator("#topic blockquote").first).to_be_in_viewport()

    box.click()
    expect(matches).to_be_visible()
    page.keyboard.press("Escape")
    expect(matches).to_be_hidden()
    page.keyboard.press("Escape")
    expect(box).to_have_value("")
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Overview")).to_be_focused()


def test_a_tap_chooses_a_match(visit, searchable):
    page = visit(searchable, device="phone")
    page.get_by_role("combobox").tap()
    page.keyboard.type("battery")
    page.get_by_role("option").first.tap()
    expect(page.locator("#topic h2")).to_have_text("Battery life")
    expect(page.locator(".word").first).to_be_in_viewport()
