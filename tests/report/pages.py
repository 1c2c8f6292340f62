"""Making pages, and reading them as a person would."""

from functools import cache

from topicstrata.report.explorer import Explorer
from topicstrata.taxonomy.summary import lay_out, summarize

DEVICES = {
    "desktop": {"viewport": {"width": 1360, "height": 900}},
    "phone": {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True},
}
VIEWS = "Overview", "Tree", "Trends", "Groups", "Relations", "Map", "Quality"

layout_of = cache(lay_out)


def summary_of(taxonomy, results):
    return summarize(taxonomy, results, layout_of(taxonomy.fitted))


def html_of(taxonomy, results):
    return Explorer(summary_of(taxonomy, results)).html()


def counts_of(taxonomy, results):
    counts = results.placement(taxonomy).counts(len(taxonomy.topics)).tolist()
    return dict(zip(taxonomy.numbers, counts, strict=True))


def tab(page, name):
    return page.locator("#tabs").get_by_role("link", name=name)


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def outline(page):
    """{id: [parent, name, count]}, from the unfolded outline."""
    button(page, "Unfold all").click()
    return page.evaluate("""() => {
      const id = (item) => item ? item.querySelector("a").href.match(/topic=([^&]+)/)[1] : "";
      const items = [...document.querySelectorAll(".outline li")];
      return Object.fromEntries(items.map((item) => [id(item), [
        id(item.parentNode.closest("li")),
        item.querySelector("a").textContent,
        item.querySelector(".count").textContent,
      ]]));
    }""")


def expected_outline(taxonomy, results):
    counts = counts_of(taxonomy, results)
    return {x.id: [x.parent, x.name, f"{counts[x.id]:,}"] for x in taxonomy.topics}


def smallest_text(page):
    """In pixels as drawn, so with any scaling."""
    return page.evaluate("""() => Math.min(...[...document.querySelectorAll("body *")]
      .filter((x) => x.checkVisibility() && [...x.childNodes].some((y) => y.data?.trim()))
      .map((x) => parseFloat(getComputedStyle(x).fontSize) * (x.getScreenCTM?.().a ?? 1)))""")


def overlaps(locator):
    """How many pairs of the elements overlap."""
    return locator.evaluate_all("""(all) => all.map((x) => x.getBoundingClientRect())
      .flatMap((a, n, boxes) => boxes.slice(0, n).filter((b) =>
        Math.min(b.right - a.left, a.right - b.left, b.bottom - a.top, a.bottom - b.top) > 0.5
      )).length""")


def tab_to(page, target):
    """Press Tab until the focus is on the target."""
    for _ in range(40):
        page.keyboard.press("Tab")
        if target.evaluate("(x) => x === document.activeElement"):
            return
    raise AssertionError(f"Tab does not reach {target}.")
