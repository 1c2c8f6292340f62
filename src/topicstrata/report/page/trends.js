// Topics over time: what grew and what shrank, and how sure that is.

import { countChart, describeRange, shareChart, sparkline } from "./charts.js";
import { documents, periods } from "./data.js";
import { box, element, note, number, percent, plural, remark, table, userText } from "./dom.js";
import { tree } from "./session.js";
import { chosenTopic } from "./state.js";
import { descending } from "./statistics.js";
import { changeOf, spanOf, tallyOf } from "./tally.js";
import { disclosure, levelChoice, paged, section, sizeOf, topicLink } from "./widgets.js";

const N_LISTED = 8;

export function trendsView() {
  const [tally, chosen] = [tallyOf(periods), chosenTopic()];
  const [level, levelControl] = levelChoice(tree.themes[0].level);
  const topics = tree.levels[level];
  if (!tally.totals) {
    return [
      chosen && topicOverTime(chosen, tally),
      box("controls", levelControl),
      trendList("Mean shares", topics),
    ];
  }
  const changes = new Map(topics.map((topic) => [topic, changeOf(topic)]));
  const gain = (topic) => changes.get(topic).after.share - changes.get(topic).before.share;
  const going = (direction) =>
    descending(
      topics.filter((topic) => changes.get(topic).direction === direction),
      (topic) => direction * gain(topic),
    );
  const [earlier, later] = tally
    .halves()
    .map((half) => `${spanOf(half)} (${plural(tally.total(half), "document")})`);
  const nUndated = documents.count - tally.total(tally.groups);
  return [
    chosen && topicOverTime(chosen, tally),
    section(
      `All documents by ${periods.unit}`,
      countChart(periods.values, tally.totals),
      nUndated > 0 && note(`Left out for having no date: ${plural(nUndated, "document")}.`),
    ),
    section(
      "What changed",
      box("controls", levelControl),
      note(
        `Shares of ${earlier} against ${later}. ` +
          "A change counts only if it is too large to be chance. ",
        "Each line has its own scale, and its band is the 95% interval.",
      ),
      box("columns", trendList("Grew", going(1)), trendList("Shrank", going(-1))),
      trendList("No clear change", going(0)),
    ),
  ];
}

export function describeChange(topic) {
  const change = changeOf(topic);
  if (!change) return null;
  const verdict = ["▼ Shrank", "No clear change", "▲ Grew"][change.direction + 1];
  return element(
    change.direction ? "strong" : "span",
    { class: "change" },
    `${verdict}: ${percent(change.before.share)} → ${percent(change.after.share)}`,
  );
}

function trendList(title, topics) {
  const { shown, more } = paged(`trends ${title}`, topics, N_LISTED);
  const counts = ({ before, after }) =>
    `${percent(before.share)} → ${percent(after.share)}, or ${number(before.count)} → ${plural(after.count, "document")}`;
  const figures = (topic) => (changeOf(topic) ? counts(changeOf(topic)) : sizeOf(topic));
  return element(
    "section",
    { class: "trends" },
    element("h3", {}, title, " ", remark(number(topics.length))),
    box(
      "cards",
      shown.map((topic) =>
        box(
          "row",
          box("name", topicLink(topic), note(figures(topic))),
          sparkline(tallyOf(periods).series(topic), topic.colour),
        ),
      ),
    ),
    !topics.length && note("None."),
    more,
  );
}

function topicOverTime(topic, tally) {
  const cells = tally.series(topic);
  const figures = () =>
    table(
      [periods.unit, "In this topic", "Of", "Share", "95% interval"],
      cells.map((cell, period) => [
        periods.values[period],
        number(cell.count),
        number(cell.total),
        ...(cell.total ? [percent(cell.share), describeRange(cell)] : ["", ""]),
      ]),
      "figures",
    );
  return section(
    [userText(topic.name), `: share by ${periods.unit}`],
    describeChange(topic),
    shareChart(periods.values, cells, topic.colour),
    tally.totals
      ? [
          note(
            "The band is the 95% interval. A hollow point has under 20 documents behind it, " +
              "and may be off the scale.",
          ),
          disclosure("trend figures", "The figures", figures),
        ]
      : note("This run kept mean shares and no counts, so the page cannot say how sure they are."),
  );
}
