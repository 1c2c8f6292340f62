"""A made-up run, and a real browser that fails a test if the page errs or asks for anything."""

from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from benchmarks.explorer import BROWSER, made_up_results, made_up_taxonomy
from tests.report.pages import DESKTOP, html_of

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


@pytest.fixture(scope="package")
def browser():
    if not BROWSER:
        pytest.skip("the browser tests need chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER)


@pytest.fixture
def visit(browser, tmp_path):
    """A second visit rewrites the same file and opens it in the same tab."""
    path, faults, pages = tmp_path / "report.html", [], []

    def new_page(device):
        page = browser.new_page(**device)
        page.on("console", lambda x: x.type == "error" and faults.append(x.text))
        page.on("request", lambda x: x.url != path.as_uri() and faults.append(x.url))
        for event in ("pageerror", "dialog"):
            page.on(event, lambda fault: faults.append(fault))
        return page

    def open_page(html, address="", device=DESKTOP):
        path.write_text(html, "utf-8")
        if pages:
            pages[0].goto("about:blank")
        else:
            pages.append(new_page(device))
        pages[0].goto(path.as_uri() + address)
        pages[0].wait_for_selector("#tabs a, iframe")
        return pages[0]

    yield open_page
    for page in pages:
        page.close()
    assert faults == []
