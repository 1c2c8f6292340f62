// The pieces that several views share.

import { data, documents, groupings, leafLevel } from "./data.js";
import {
  box,
  button,
  cssPercent,
  element,
  note,
  number,
  percent,
  plural,
  remark,
  userText,
} from "./dom.js";
import { tree } from "./session.js";
import { addressOf, chosenTopic, go, memory, place, remember } from "./state.js";

export function linkTo(change, attributes, ...children) {
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return; // To open it in another tab.
    event.preventDefault();
    go(change);
  };
  return element("a", { href: addressOf(change), onclick, ...attributes }, children);
}

export const choosing = (topic) => ({ topic: topic?.id ?? null, quote: null });
export const swatch = (topic) =>
  element("i", { class: "swatch", style: `background: ${topic.colour}` });
export const viewLink = (view, text) => linkTo({ view, level: null }, { class: "onward" }, text);

export function topicLink(topic, attributes, ...children) {
  const common = { class: "topic", "data-key": topic.id, "aria-current": topic.id === place.topic };
  return linkTo(
    choosing(topic),
    { ...common, ...attributes },
    children.length ? children : [swatch(topic), userText(topic.name)],
  );
}

// After a drop, the page may not know where every document went.
export const roughly = (text) => (tree.nUnsure ? `about ${text}` : text);
export const countOf = (topic) => (documents ? roughly(number(topic.count)) : percent(topic.share));
export const sizeOf = (topic) =>
  documents
    ? `${roughly(plural(topic.count, "document"))} · ${percent(topic.share)}`
    : `${percent(topic.share)} of the text`;
export const topicRow = (topic, figure = countOf(topic)) =>
  box("row", topicLink(topic), remark(figure));

// Top words that add to the name.
export const otherWords = (topic, n) =>
  topic.words
    .filter((word) => !topic.name.toLowerCase().includes(word))
    .slice(0, n)
    .join(", ");

export const section = (title, ...children) =>
  element("section", {}, element("h2", {}, title), children);

export function bar(fraction, colour) {
  return box(
    "bar",
    element("i", { style: `width: ${cssPercent(fraction)}; background: ${colour}` }),
  );
}

// The first items of a long list, and a button for more.
export function paged(key, items, step) {
  const nShown = memory.get(key) ?? step;
  const rest = items.slice(nShown);
  const label =
    rest.length > 2 * step
      ? `Show ${2 * step} more of ${number(rest.length)}`
      : `Show ${rest.length} more`;
  const more =
    rest.length > 0 &&
    button(label, () => remember(key, nShown + 2 * step), { class: "more", "data-key": key });
  return { shown: items.slice(0, nShown), rest, more };
}

// Its contents are made only when it is open.
export function disclosure(key, label, contents) {
  const isOpen = memory.get(key) ?? false;
  const attributes = { class: "disclosure", "data-key": key, "aria-expanded": String(isOpen) };
  return [button(label, () => remember(key, !isOpen), attributes), isOpen && contents()];
}

export function choice(label, options, chosen, onChange) {
  const items = options.map(([value, text]) =>
    element("option", { value, selected: value === chosen }, text),
  );
  const onchange = (event) => onChange(event.target.value);
  return (
    options.length > 1 &&
    element(
      "label",
      {},
      label,
      element("select", { "data-key": label, "aria-label": label, onchange }, items),
    )
  );
}

export function levelName(level) {
  if (level === leafLevel) return leafLevel ? "Finest topics" : "Topics";
  return level === tree.themes[0].level ? "Themes" : `Level ${level}`;
}

// The level that the reader asked for, or else the chosen topic's, and the control that changes it.
export function levelChoice(otherwise) {
  const level = tree.levels[place.level]?.[0]?.level ?? chosenTopic()?.level ?? otherwise;
  const options = tree.levels.map((topics, each) => [
    each,
    `${levelName(each)} (${number(topics.length)})`,
  ]);
  return [level, choice("Level", options, level, (value) => go({ level: value }))];
}

// A bare number says little, and a week goes by the date of its Monday.
export function groupName({ name, unit, values }, group) {
  if (unit) return unit === "week" ? `week of ${values[group]}` : values[group];
  return Number.isFinite(Number(values[group])) ? `${name} ${values[group]}` : values[group];
}

// A document, with its id, labels and period.
export function quotation(quote, text = quote.text, ...more) {
  const groups = groupings
    .filter(({ codes }) => codes?.[quote.row] >= 0)
    .map((x) => groupName(x, x.codes[quote.row]));
  return element(
    "blockquote",
    {},
    text && element("p", { dir: "auto", lang: data.statistics.language }, text),
    note(userText([`Document ${quote.id}`, ...groups].join(" · ")), more),
  );
}
