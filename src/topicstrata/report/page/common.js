// The data, the selection, and what the views share.

const data = JSON.parse(document.getElementById("data").textContent);
const topics = data.topics;
const byId = new Map(topics.map((topic) => [topic.id, topic]));
const state = { view: "tree", topic: null };
const INK = "#1c2430";
const COLOURS = ["#3f7fd0", "#e58a2f", "#3fa069", "#d9596a", "#8c6fd1", "#27a3b3", "#c0a022",
  "#cf6bb2", "#7f9a36", "#9a7560"];

const largestFirst = (list) => [...list].sort((a, b) => b.size - a.size);
const childrenOf = (id) => largestFirst(topics.filter((topic) => topic.parent === id));
const percent = (share) => `${(100 * share).toFixed(1)}%`;

topics.forEach((topic, index) => (topic.index = index));
childrenOf("").forEach((root, rank) => (root.colour = COLOURS[rank % COLOURS.length]));
topics.forEach((topic) => (topic.colour ??= byId.get(topic.parent).colour));

// Strings become text nodes, so that no text is ever read as HTML.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter(Boolean));
  return node;
}

// Plotly reads a little HTML in its labels.
const plain = (text) => text.replace(/[&<>%]/g, (character) => `&#${character.charCodeAt(0)};`);
const note = (text, tag = "p") => element(tag, { className: "note" }, text);

function link(topic, remark = percent(topic.size), colour = topic.colour) {
  return element(
    "button",
    { className: "link", onclick: () => go({ topic }), ariaCurrent: topic === state.topic || null },
    element("i", { style: `background: ${colour}` }),
    element("bdi", {}, topic.name),
    note(remark, "span"),
  );
}

function choice(label, options, chosen, onChange) {
  const items = options.map(([value, text]) =>
    element("option", { value, selected: String(value) === String(chosen) }, text));
  return options.length > 1 &&
    element("select", { ariaLabel: label, onchange: (event) => onChange(event.target.value) }, items);
}

function plot(chart, traces, layout = {}) {
  const defaults = {
    margin: { l: 4, r: 4, t: 4, b: 4 },
    font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: INK },
    hoverlabel: { bgcolor: "#fff", bordercolor: "#8d98a9", font: { color: INK } },
    colorway: COLOURS,
    showlegend: false,
  };
  const config = { displayModeBar: false, responsive: true, showTips: false };
  return Plotly.react(chart, traces, { ...defaults, ...layout }, config);
}

const axis = (text, more) => ({ title: { text, standoff: 8 }, automargin: true, ...more });
