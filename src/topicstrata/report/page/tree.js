// The hierarchy: tiles where the names fit, and always an outline.

import { documents, leafLevel } from "./data.js";
import { box, button, element, note, percent, remark, userText } from "./dom.js";
import { tree } from "./session.js";
import { chosenTopic, memory, redraw, remember } from "./state.js";
import { largest } from "./statistics.js";
import { isWithin, lineage } from "./taxonomy.js";
import { tiles } from "./tiles.js";
import { bar, choosing, countOf, linkTo, section, topicLink } from "./widgets.js";

const unfoldedKey = (topic) => `unfolded ${topic.id}`;

export function treeView(width) {
  const chosen = chosenTopic();
  const opened = chosen?.below.length ? chosen : chosen?.above;
  const drawn = tiles(
    opened?.below ?? tree.themes,
    width,
    Math.round(Math.min(Math.max(0.62 * innerHeight, 320), 620)),
  );
  const unfoldAll = (isUnfolded) => {
    for (const topic of tree.topics) memory.set(unfoldedKey(topic), isUnfolded);
    redraw();
  };
  return [
    (drawn || opened) &&
      box("controls", trail(opened), drawn && remark("Area is share. Choose a tile to open it.")),
    drawn,
    section(
      "Outline",
      leafLevel > 0 &&
        box(
          "controls",
          button("Unfold all", () => unfoldAll(true)),
          button("Fold all", () => unfoldAll(false)),
        ),
      !drawn && note("There is no room here for tiles with names."),
      outline(tree.levels[0], largest(tree.topics, (topic) => topic.share) || 1, chosen),
    ),
  ];
}

// The way back up.
function trail(opened) {
  return element(
    "nav",
    { class: "trail", "aria-label": "Open branch" },
    linkTo(choosing(null), { "data-key": "all" }, "All topics"),
    lineage(opened)
      .toReversed()
      .map((topic) => [" › ", topicLink(topic, { "data-key": null }, userText(topic.name))]),
  );
}

function outline(topics, top, chosen) {
  return element(
    "ul",
    { class: "outline" },
    topics.map((topic) => {
      const isUnfolded =
        memory.get(unfoldedKey(topic)) ?? (topics.length === 1 || isWithin(chosen, topic));
      const fold =
        topic.below.length > 0 &&
        button("", () => remember(unfoldedKey(topic), !isUnfolded), {
          class: "disclosure fold",
          "data-key": unfoldedKey(topic),
          "aria-expanded": String(isUnfolded),
          "aria-label": `Subtopics of ${topic.name}`,
        });
      return element(
        "li",
        {},
        box(
          "entry",
          fold || (leafLevel > 0 && element("span", { class: "fold" })),
          topicLink(topic, { "data-key": `outline ${topic.id}` }),
          bar(topic.share / top, topic.colour),
          element("span", { class: "count" }, countOf(topic)),
          documents && remark(percent(topic.share)),
        ),
        fold && isUnfolded && outline(topic.below, top, chosen),
      );
    }),
  );
}
