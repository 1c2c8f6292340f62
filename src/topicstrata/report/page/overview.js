// The first view: what is in these texts, on a page or two of paper.

import { sparkline } from "./charts.js";
import { judge } from "./checks.js";
import { documents, leafLevel, periods } from "./data.js";
import {
  box,
  element,
  listed,
  note,
  number,
  percent,
  plural,
  remark,
  shorten,
  userText,
} from "./dom.js";
import { tree } from "./session.js";
import { sum } from "./statistics.js";
import { changeOf, spanOf, tallyOf } from "./tally.js";
import { subtopicsOf } from "./taxonomy.js";
import { describeChange } from "./trends.js";
import {
  bar,
  countOf,
  otherWords,
  paged,
  quotation,
  roughly,
  sizeOf,
  topicLink,
  viewLink,
} from "./widgets.js";

const N_THEMES = 12;
const N_SUBTOPICS = 4;
const QUOTE_LENGTH = 190;

export function overviewView() {
  const noun = tree.themes[0].level < leafLevel ? "theme" : "topic";
  const { shown, rest, more } = paged("overview", tree.themes, N_THEMES);
  const remainder = {
    count: sum(rest, (theme) => theme.count),
    share: sum(rest, (theme) => theme.share),
  };
  const { headline } = judge();
  return [
    element("h2", { class: "question" }, "What is in these texts?"),
    element("p", { class: "lead" }, introduction(noun), " ", periods && movement()),
    headline && note(headline, " ", viewLink("quality", "See why")),
    box("themes", shown.map(themeCard)),
    more && box("remainder", `${plural(rest.length, `other ${noun}`)}: ${sizeOf(remainder)}`, more),
    footnotes(),
  ];
}

function introduction(noun) {
  const span = periods ? ` from ${spanOf(tallyOf(periods).groups)}` : "";
  const subject = documents ? `${plural(documents.count, "document")}${span}` : "The texts";
  const finer = noun === "theme" ? ` and ${plural(tree.leaves.length, "finer topic")}` : "";
  const leading = tree.themes
    .slice(0, 3)
    .map((theme) => [named(theme), ` (${percent(theme.share)})`]);
  return [
    `${subject} fall into ${plural(tree.themes.length, noun)}${finer}.`,
    leading.length > 1 && [" The largest are ", listed(leading), "."],
  ];
}

function movement() {
  const changes = tree.themes
    .map((theme) => ({ theme, ...changeOf(theme) }))
    .filter((each) => each.direction);
  changes.sort((a, b) => b.after.share - b.before.share - (a.after.share - a.before.share));
  return [
    changes[0]?.direction > 0 && ["The share of ", named(changes[0].theme), " grew most. "],
    changes.at(-1)?.direction < 0 && [
      "The share of ",
      named(changes.at(-1).theme),
      " shrank most.",
    ],
  ];
}

const named = (theme) => element("strong", {}, "“", userText(theme.name), "”");

// The largest child's largest child is the likeliest to be what a theme's name says.
const mainLeaf = (topic) => (topic.below.length ? mainLeaf(topic.below[0]) : topic);

function themeCard(theme) {
  const quote = mainLeaf(theme).quotes[0] ?? theme.quotes[0];
  return element(
    "article",
    { class: "theme" },
    element("h3", {}, topicLink(theme)),
    box(
      "figures",
      box("size", sizeOf(theme), bar(theme.share / (tree.themes[0].share || 1), theme.colour)),
      periods &&
        box(
          "trend",
          sparkline(tallyOf(periods).series(theme), theme.colour),
          describeChange(theme),
        ),
    ),
    theme.description && element("p", { dir: "auto" }, theme.description),
    contents(theme),
    quote?.text && quotation(quote, shorten(quote.text, QUOTE_LENGTH)),
  );
}

// The theme's main subtopics or, if it has none, its words.
function contents(theme) {
  const parts = subtopicsOf(theme);
  if (!parts.length) return note("Other words: ", userText(otherWords(theme, 8)));
  return element(
    "ul",
    { class: "subtopics" },
    parts
      .slice(0, N_SUBTOPICS)
      .map((part) =>
        element("li", {}, topicLink(part, {}, userText(part.name)), " ", remark(countOf(part))),
      ),
    parts.length > N_SUBTOPICS &&
      element(
        "li",
        {},
        topicLink(theme, { class: "note" }, `and ${parts.length - N_SUBTOPICS} more`),
      ),
  );
}

function footnotes() {
  if (!documents)
    return note("This page was made without documents, so it has no counts or quotes.");
  const nPoor = sum(tree.leaves, (leaf) => leaf.nPoor);
  const tally = periods && tallyOf(periods);
  return note(
    "Each document is counted once, under its main topic. ",
    tree.nUnplaced > 0 && `Without a topic: ${roughly(number(tree.nUnplaced))}. `,
    nPoor > 0 && `Counted under the nearest topic, though they fit none well: ${number(nPoor)}. `,
    tally?.totals && `Trends compare ${tally.halves().map(spanOf).join(" with ")}.`,
  );
}
