// Elements, and numbers as text.

const SVG_TAGS = new Set(["svg", "g", "path", "circle", "text", "tspan", "title"]);

// Strings become text nodes, so that no text is ever read as HTML. Falsy children are left out.
export function element(tag, attributes = {}, ...children) {
  const node = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  return fill(node, children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return node;
}

export const slot = (id) => document.getElementById(id);
export const box = (name, ...children) => element("div", { class: name }, children);
export const note = (...children) => element("p", { class: "note" }, children);
export const remark = (...children) => element("span", { class: "note" }, children);
export const userText = (...children) => element("bdi", {}, children);

// An element with a `data-key` keeps the focus when the page is drawn again.
export const button = (text, onclick, more) =>
  element("button", { type: "button", "data-key": text, onclick, ...more }, text);

export function table(headings, rows, name = "") {
  const row = (tag, cells) =>
    element(
      "tr",
      {},
      cells.map((cell) => element(tag, {}, cell)),
    );
  return element(
    "table",
    { class: name },
    element("thead", {}, row("th", headings)),
    element(
      "tbody",
      {},
      rows.map((cells) => row("td", cells)),
    ),
  );
}

const pen = document.createElement("canvas").getContext("2d");
const FONT = getComputedStyle(document.body).fontFamily;

export function textWidth(text, style) {
  pen.font = `${style} ${FONT}`;
  return pen.measureText(text).width;
}

const NUMBERS = new Intl.NumberFormat("en");
const LISTS = new Intl.ListFormat("en-GB");

export const number = (n) => NUMBERS.format(n);
export const decimal = (value, digits) => (Number(value.toFixed(digits)) || 0).toFixed(digits); // No −0.
export const plural = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
export const cssPercent = (share) => `${(100 * share).toFixed(2)}%`;

// "a, b and c", of strings or elements.
export function listed(items) {
  return LISTS.formatToParts(items.map((_, place) => String(place))).map(({ type, value }) =>
    type === "element" ? items[value] : value,
  );
}

// Only nothing reads as 0%, and only everything as 100%.
export function percent(share) {
  if (share > 0 && share < 0.001) return "<0.1%";
  if (share > 0.999 && share < 1) return ">99.9%";
  const isFine = (share > 0 && share < 0.0995) || (share >= 0.995 && share < 1);
  return `${(100 * share).toFixed(isFine ? 1 : 0)}%`;
}

export function shorten(text, length) {
  const letters = [...text];
  if (letters.length <= length) return text;
  return `${letters
    .slice(0, length)
    .join("")
    .replace(/,? \S{0,15}$/, "")}…`;
}
