"""A made-up run, and a real browser that fails a test if the page errs or asks for anything."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from benchmarks.explorer import BROWSER, made_up_results, made_up_taxonomy
from tests.report.pages import DEVICES, html_of

NAMES = {
    "L0-0": "Delivery",
    "L0-1": "Product quality",
    "L0-2": "Billing and refunds",
    "L2-0": "Late parcels",
    "L2-1": "Battery life",
    "L2-2": "Café vouchers",
    "L2-4": "手机电池",
}


@pytest.fixture(scope="session")
def taxonomy():
    """Topic i of a level is under topic i of the level above, counted round and round."""
    return replace(made_up_taxonomy([3, 6, 24], 600), own_names=NAMES)


@pytest.fixture(scope="session")
def results(taxonomy):
    """L2-0 has documents of 2023 alone, and the others' are spread over 2020 to 2023."""
    made = made_up_results(taxonomy, 1200)
    rows = np.arange(1200)
    years = np.where(made.places.ranked[:, 0] == 0, 2023, 2020 + rows % 4)
    groups = {
        "rating": (1 + rows % 5).astype(str),
        "shop": np.char.add("shop ", (rows % 60).astype(str)),
    }
    return replace(made, dates=years.astype(str).astype("datetime64[D]"), groups=groups)


@pytest.fixture(scope="session")
def html(taxonomy, results):
    return html_of(taxonomy, results)


@pytest.fixture(scope="module")
def tabs():
    """One for each device. Opening a tab costs more than most tests do."""
    if not BROWSER:
        pytest.skip("the browser tests need chromium on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BROWSER, args=["--disable-gpu"])
        yield {name: browser.new_page(**device) for name, device in DEVICES.items()}


@pytest.fixture
def visit(tabs, tmp_path):
    """A second visit rewrites the same file. Each test has its own, and so its own edits."""
    path, faults = tmp_path / "report.html", []
    listeners = {
        "console": lambda x: x.type == "error" and faults.append(x.text),
        "request": lambda x: x.url != path.as_uri() and faults.append(x.url),
        "pageerror": lambda x: faults.append(x),
        "dialog": lambda x: faults.append(x),
    }

    def open_page(html, address="", device="desktop"):
        path.write_text(html, "utf-8")
        page = tabs[device]
        if page.url.startswith(path.as_uri()):  # Else a new address alone would load nothing.
            page.goto("about:blank")
        page.goto(path.as_uri() + address)
        page.wait_for_selector("#tabs a, iframe")
        return page

    for page, (event, listener) in product(tabs.values(), listeners.items()):
        page.on(event, listener)
    yield open_page
    for page, (event, listener) in product(tabs.values(), listeners.items()):
        page.remove_listener(event, listener)
    assert faults == []
