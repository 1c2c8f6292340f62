// The search box: a list of matches that the arrow keys, Enter and Escape work.

import { hasExcerpts } from "./data.js";
import { box, element, fill, note, number, remark, slot, userText } from "./dom.js";
import { findMatches, spansOf } from "./matching.js";
import { tree } from "./session.js";
import { go } from "./state.js";
import { choosing, countOf, swatch } from "./widgets.js";

const [N_TOPICS, N_EXCERPTS] = [8, 8];
const [BEFORE, AFTER] = [40, 110]; // Characters of an excerpt around its first match.

const [field, list] = [slot("search"), slot("matches")];
const options = () => [...list.querySelectorAll("[role=option]")];
const activeOption = () => list.querySelector("[aria-selected=true]");

export function startSearch() {
  field.addEventListener("input", () => showMatches());
  field.addEventListener("click", () => showMatches());
  field.addEventListener("blur", () => setOpen(false));
  field.addEventListener("keydown", onSearchKey);
  list.addEventListener("mousedown", (event) => event.preventDefault()); // The box keeps the focus.
  if (field.value && field.matches(":focus")) showMatches(); // Typed while the page was loading.
}

function onSearchKey(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.isComposing || !(step || ["Enter", "Escape"].includes(event.key))) return;
  event.preventDefault();
  if (event.key === "Escape") {
    if (list.hidden) field.value = "";
    setOpen(false);
  } else if (list.hidden) {
    showMatches();
  } else if (step) {
    const all = options();
    activate(all.at((all.indexOf(activeOption()) + step) % all.length));
  } else {
    activeOption()?.click();
  }
}

function setOpen(isOpen) {
  list.hidden = !isOpen;
  field.ariaExpanded = String(isOpen);
}

function activate(option) {
  for (const each of options()) each.ariaSelected = String(each === option);
  field.setAttribute("aria-activedescendant", option?.id ?? "");
  option?.scrollIntoView({ block: "nearest" });
}

function showMatches(limits = { Topics: N_TOPICS, Excerpts: N_EXCERPTS }, active = 0) {
  const { topics, quotes, terms } = findMatches(field.value);
  let nOptions = 0;
  const option = (onclick, ...children) =>
    element("div", { role: "option", id: `match-${nOptions++}`, onclick }, children);
  const group = (title, { items, isPartial }, draw) => {
    if (!items.length) return null;
    const drawn = items.slice(0, limits[title]).map((item) => draw(item, terms, option));
    const position = nOptions;
    const showMore = () => showMatches({ ...limits, [title]: 4 * limits[title] }, position);
    return element(
      "div",
      { role: "group", "aria-label": title },
      element("h3", {}, title, isPartial && " with only some words", ` (${number(items.length)})`),
      drawn,
      items.length > drawn.length && option(showMore, remark(`More ${title.toLowerCase()}…`)),
    );
  };
  const groups = [
    ["Topics", topics, topicOption],
    ["Excerpts", quotes, quoteOption],
  ];
  if (topics.isPartial && !quotes.isPartial) groups.reverse();
  const where = hasExcerpts ? "names, top words or excerpts" : "names or top words";
  const nothing = `Nothing in this page's ${where} matches “${field.value.trim()}”.`;
  fill(
    list,
    groups.map((each) => group(...each)),
    !nOptions && element("p", { role: "status" }, nothing),
  );
  setOpen(Boolean(field.value.trim()));
  activate(options()[active]);
}

function topicOption(topic, terms, option) {
  const isMatch = (word) => spansOf(terms, word).length > 0;
  const words = topic.words.filter((word, rank) => rank < 6 || isMatch(word)).join(", ");
  return option(
    () => choose(choosing(topic)),
    box(
      "row",
      element("span", { class: "topic" }, swatch(topic), marked(topic.name, terms)),
      remark(countOf(topic)),
    ),
    note(`${topic.id} · `, marked(words, terms)),
  );
}

function quoteOption(quote, terms, option) {
  const topic = tree.homes[quote.leaf];
  const [[first]] = [...spansOf(terms.slice(0, 1), quote.text), ...spansOf(terms, quote.text)];
  const [start, end] = [Math.max(0, first - BEFORE), first + AFTER];
  const passage = [start > 0 && "…", quote.text.slice(start, end), end < quote.text.length && "…"];
  return option(
    () => choose({ topic: topic.id, quote: String(quote.row) }),
    element("p", {}, marked(passage.filter(Boolean).join(""), terms)),
    note(element("span", { class: "topic" }, swatch(topic), userText(topic.name))),
  );
}

function choose(change) {
  setOpen(false);
  go(change);
}

function marked(text, terms) {
  const spans = spansOf(terms, text);
  return userText(
    spans.map(([start, end], place) => [
      text.slice(spans[place - 1]?.[1] ?? 0, start),
      element("mark", {}, text.slice(start, end)),
    ]),
    text.slice(spans.at(-1)?.[1] ?? 0),
  );
}
