// The panel about the chosen topic. On a narrow screen it is a sheet that rises from the bottom.

import { sparkline } from "./charts.js";
import { weaknessesOf } from "./checks.js";
import { hasExcerpts, periods } from "./data.js";
import {
  box,
  button,
  decimal,
  element,
  note,
  number,
  percent,
  remark,
  shorten,
  userText,
} from "./dom.js";
import { editButtons } from "./editing.js";
import { tree } from "./session.js";
import { go, memory, place, remember } from "./state.js";
import { descending } from "./statistics.js";
import { tallyOf } from "./tally.js";
import { describeChange } from "./trends.js";
import { bar, choosing, paged, quotation, sizeOf, swatch, topicRow } from "./widgets.js";

const [N_WORDS, N_QUOTES, N_RELATED] = [10, 5, 5];
const PREVIEW_LENGTH = 240;

const part = (title, items, ...more) =>
  items.length > 0 && element("section", {}, element("h3", {}, title), items, more);

export function topicPanel(topic) {
  const isRaised = memory.get("sheet");
  const [children, weaknesses] = [
    paged(`children ${topic.id}`, topic.below, 8),
    weaknessesOf(topic),
  ];
  const related = tree.relatedTo(topic).slice(0, N_RELATED);
  return [
    box(
      "heading",
      box(
        "",
        element("h2", { tabindex: -1, "data-key": "heading" }, swatch(topic), userText(topic.name)),
        note(`${sizeOf(topic)} · ${topic.id}`),
      ),
      button(isRaised ? "Hide" : "Details", () => remember("sheet", !isRaised), {
        class: "raise",
        "data-key": "sheet",
      }),
      button("×", () => go(choosing(null)), { class: "close", "aria-label": "Close the topic" }),
    ),
    box(
      "details",
      editButtons(topic),
      topic.description && element("p", { dir: "auto" }, topic.description),
      weaknesses.length > 0 &&
        element(
          "p",
          { class: "warning" },
          element("strong", {}, "A weak topic. "),
          weaknesses.join(" "),
        ),
      periods &&
        box(
          "trend",
          sparkline(tallyOf(periods).series(topic), topic.colour),
          describeChange(topic),
        ),
      place.quote !== null && typicalDocuments(topic),
      part("Parent", topic.above ? [topicRow(topic.above)] : []),
      part(
        "Children",
        children.shown.map((child) => topicRow(child)),
        children.more,
      ),
      wordBars(topic),
      place.quote === null && typicalDocuments(topic),
      part(
        "Related",
        related.map(({ other, weight }) => topicRow(other, weight.toFixed(3))),
      ),
    ),
  ];
}

function wordBars(topic) {
  const { shown, more } = paged(`words ${topic.id}`, topic.words, N_WORDS);
  const drawWord = (word, rank) =>
    box(
      "word",
      userText(word),
      bar(topic.weights[rank] / topic.weights[0], topic.colour),
      remark(percent(topic.weights[rank])),
    );
  return part(
    "Words",
    shown.map(drawWord),
    more,
    "coherence" in topic &&
      note(`Coherence ${decimal(topic.coherence, 2)}, where 0 is chance and 1 the best.`),
  );
}

// One that a search found comes first, and whole.
function typicalDocuments(topic) {
  const isFound = (quote) => String(quote.row) === place.quote;
  const { shown, more } = paged(`quotes ${topic.id}`, descending(topic.quotes, isFound), N_QUOTES);
  const drawQuote = (quote) => {
    const key = `whole ${quote.row}`;
    const preview = quote.text && !isFound(quote) && shorten(quote.text, PREVIEW_LENGTH);
    if (!preview || preview === quote.text) return quotation(quote);
    const isWhole = memory.get(key);
    return quotation(
      quote,
      isWhole ? quote.text : preview,
      " · ",
      button(isWhole ? "Less" : "Read on", () => remember(key, !isWhole), {
        class: "inline",
        "data-key": key,
      }),
    );
  };
  const onward =
    !more &&
    topic.count > shown.length &&
    note(
      `The page holds ${hasExcerpts ? "" : "the ids of "}${number(shown.length)} ` +
        "of its documents. For all of them, run ",
      element("code", {}, `topicstrata export RUN --topic ${topic.id} --out topic.csv`),
    );
  return part("Typical documents", shown.map(drawQuote), more, onward);
}
