// The buttons and dialogs by which a topic is renamed, merged, moved or dropped.

import { twinOf } from "./checks.js";
import { box, button, element, fill, note, remark, slot, userText } from "./dom.js";
import { Refusal } from "./rules.js";
import { makeEdit, tree } from "./session.js";
import { redraw } from "./state.js";
import { descending } from "./statistics.js";
import { countOf, swatch } from "./widgets.js";

const N_OFFERED = 60;

export function showDialog(title, ...contents) {
  const dialog = slot("dialog");
  fill(
    dialog,
    box(
      "heading",
      element("h2", { id: "dialog-title" }, title),
      button("×", () => dialog.close(), { class: "close", "aria-label": "Close" }),
    ),
    contents,
    element("p", { id: "refusal", role: "alert" }),
  );
  if (!dialog.open) dialog.showModal();
  dialog.querySelector("input")?.select();
  dialog.querySelector("input, .primary")?.focus();
}

// Does what may be refused, and says why if it is.
export function attempt(action) {
  try {
    action();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (!slot("dialog").open) showDialog("Nothing was changed");
    fill(slot("refusal"), error.message);
    return;
  }
  slot("dialog").close();
  redraw();
}

const submit = (edit) => attempt(() => makeEdit(edit));
const quoted = (topic) => userText(`“${topic.name}”`);

// Enter also ends the composing of a Chinese word, which must not submit.
const onEnter = (action) => (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  action();
};

export function editButtons(topic) {
  const others = (level, but) => tree.levels[level]?.filter((each) => each !== but) ?? [];
  const [peers, parents] = [others(topic.level, topic), others(topic.level - 1, topic.above)];
  return box(
    "buttons",
    button("Rename", () => askName(topic)),
    peers.length > 0 && button("Merge", () => askPeer(topic, peers)),
    parents.length > 0 && button("Move", () => askParent(topic, parents)),
    button("Drop", () => askToDrop(topic)),
  );
}

function askName(topic) {
  const rename = () =>
    field.value === topic.name
      ? slot("dialog").close()
      : submit({ rename: topic.id, name: field.value });
  const field = element("input", {
    value: topic.name,
    dir: "auto",
    "aria-label": "Name",
    onkeydown: onEnter(rename),
  });
  showDialog(["Rename ", quoted(topic)], field, button("Rename", rename, { class: "primary" }));
}

function askPeer(topic, peers) {
  const related = tree
    .relatedTo(topic)
    .slice(0, 3)
    .map(({ other }) => other);
  const likelihood = (peer) =>
    4 * (peer === twinOf(topic)?.other) + 2 * (peer.above === topic.above) + related.includes(peer);
  showDialog(
    ["Merge another topic into ", quoted(topic)],
    note("This one keeps its name and its place, and takes the other's documents and children."),
    picker(descending(peers, likelihood), (peer) => submit({ merge: [topic.id, peer.id] })),
  );
}

function askParent(topic, parents) {
  const likely = tree
    .relatedTo(topic)
    .slice(0, 5)
    .map(({ other }) => other.above);
  showDialog(
    ["Move ", quoted(topic), " under another parent"],
    note("Its documents go with it. A parent that is left without children goes."),
    picker(
      descending(parents, (parent) => likely.includes(parent)),
      (parent) => submit({ move: topic.id, parent: parent.id }),
    ),
  );
}

function askToDrop(topic) {
  showDialog(
    ["Drop ", quoted(topic)],
    note(
      topic.below.length > 0 && "All the topics under it go too. ",
      "Each of its documents moves to the next best topic. You can undo this.",
    ),
    button("Drop", () => submit({ drop: topic.id }), { class: "primary" }),
  );
}

// A list that narrows as the reader types. Enter takes the first, and the arrow keys walk it.
function picker(topics, onPick) {
  const list = box("picker");
  const offer = (topic) =>
    element(
      "button",
      { type: "button", class: "row", onclick: () => onPick(topic) },
      box(
        "name",
        element("span", { class: "topic" }, swatch(topic), userText(topic.name)),
        note(topic.id, topic.above && [" · under ", userText(topic.above.name)]),
      ),
      remark(countOf(topic)),
    );
  const narrow = () => {
    const terms = field.value.toLowerCase().split(/\s+/);
    const hasAll = (text) => terms.every((term) => text.toLowerCase().includes(term));
    const closeness = (topic) => 2 * terms.includes(topic.id.toLowerCase()) + hasAll(topic.name);
    const found = descending(
      topics.filter(({ id, name, words }) => hasAll(`${id} ${name} ${words.join(" ")}`)),
      closeness,
    );
    fill(
      list,
      found.slice(0, N_OFFERED).map(offer),
      found.length > N_OFFERED && note(`Type to find any of ${found.length - N_OFFERED} more.`),
      !found.length && note("No topic matches."),
    );
  };
  const field = element("input", {
    placeholder: "Name, word or id",
    "aria-label": "Find a topic",
    oninput: narrow,
    onkeydown: onEnter(() => list.querySelector("button")?.click()),
  });
  const onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || event.isComposing) return;
    event.preventDefault();
    const stops = [field, ...list.querySelectorAll("button")];
    stops[stops.indexOf(event.target) + step]?.focus();
  };
  narrow();
  return element("div", { onkeydown }, field, list);
}
