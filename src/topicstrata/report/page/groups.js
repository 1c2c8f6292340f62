// Topics by the user's labels. Every label and every topic can be reached, and the rest is "other".

import { describeCell, intervalBar, percentTick, ticks } from "./charts.js";
import { documents, labelColumns } from "./data.js";
import {
  box,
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
import { chosenTopic, go, memory, place, remember } from "./state.js";
import { descending, largest, sum } from "./statistics.js";
import { tallyOf } from "./tally.js";
import {
  choice,
  disclosure,
  groupName,
  levelChoice,
  paged,
  section,
  topicLink,
} from "./widgets.js";

const N_LABELS = 20;
const [N_SEGMENTS, N_NAMED] = [12, 3];

export function groupsView() {
  const grouping = labelColumns.find(({ name }) => name === place.by) ?? labelColumns[0];
  const [tally, chosen] = [tallyOf(grouping), chosenTopic()];
  const [level, levelControl] = levelChoice(tree.themes[0].level);
  const filterKey = `filter ${grouping.name}`;
  const typed = memory.get(filterKey) ?? "";
  const groups = tally.groups.filter((group) =>
    grouping.values[group].toLowerCase().includes(typed.toLowerCase()),
  );
  const nUnlabelled = tally.totals ? documents.count - tally.total(tally.groups) : 0;
  const oninput = (event) => event.isComposing || remember(filterKey, event.target.value);
  return [
    box(
      "controls",
      choice(
        "Group by",
        labelColumns.map(({ name }) => [name, name]),
        grouping.name,
        (by) => go({ by }),
      ),
      levelControl,
      tally.groups.length > N_LABELS &&
        element(
          "label",
          {},
          "Find a label",
          element("input", {
            type: "search",
            value: typed,
            "data-key": filterKey,
            oninput,
            oncompositionend: oninput,
          }),
        ),
    ),
    !groups.length && note("No label has this in it."),
    groups.length > 0 && chosen && topicByLabel(chosen, grouping, groups),
    groups.length > 0 && labelsByTopic(tree.levels[level], grouping, groups),
    nUnlabelled > 0 && note(`Left out for having no label: ${plural(nUnlabelled, "document")}.`),
    !tally.totals && note("This run kept mean shares of its commonest labels, and no counts."),
  ];
}

// One line a label, and a last one for those that are not shown.
function labelLines(key, grouping, groups, drawLine) {
  const { shown, rest, more } = paged(`${key} ${grouping.name}`, groups, N_LABELS);
  return [
    shown.map((group) => drawLine(groupName(grouping, group), group)),
    more && [drawLine(`Other (${plural(rest.length, "label")})`, rest), more],
  ];
}

// The labels of which the topic most surely has a large share come first.
function topicByLabel(topic, grouping, groups) {
  const tally = tallyOf(grouping);
  const [cells, usual] = [tally.series(topic), tally.cell(topic, tally.groups).share];
  const ordered = orderedBy(grouping, groups, (group) => cells[group].low ?? cells[group].share);
  const scale = ticks(0, largest(cells, (cell) => cell.high ?? cell.share) || 0.01);
  const drawLine = (name, members) => {
    const cell = tally.cell(topic, members);
    return box(
      "measure",
      userText(name),
      intervalBar(cell, scale.at(-1), topic.colour, usual),
      remark(describeCell(cell)),
    );
  };
  return section(
    [userText(topic.name), ": share by ", userText(grouping.name)],
    note(
      `The dotted line is its share overall, ${percent(usual)}.`,
      tally.totals && " Whiskers are 95% intervals.",
    ),
    box(
      "measure axis",
      element("span"),
      box(
        "scale",
        scale.map((tick) => remark(percentTick(tick))),
      ),
    ),
    labelLines("by label", grouping, ordered, drawLine),
  );
}

function labelsByTopic(topics, grouping, groups) {
  const tally = tallyOf(grouping);
  // Where colour cannot tell the topics apart, a bar has them in the order of its legend.
  const haveOwnColours = new Set(topics.map((topic) => topic.colour)).size === topics.length;
  const drawLine = (name, members) => {
    const cells = new Map(topics.map((topic) => [topic, tally.cell(topic, members)]));
    const present = descending(
      topics.filter((topic) => cells.get(topic).share),
      (topic) => cells.get(topic).share,
    );
    const drawn = present.slice(0, N_SEGMENTS);
    const key = `topics of ${grouping.name} ${name}`;
    return box(
      "group",
      box(
        "label",
        element("h3", {}, userText(name)),
        tally.totals && remark(plural(tally.total(members), "document")),
      ),
      box(
        "mixture",
        stack(haveOwnColours ? topics.filter((topic) => drawn.includes(topic)) : drawn, cells),
        box(
          "key",
          legend(present.slice(0, N_NAMED), cells, key),
          disclosure(key, `All ${number(present.length)}`, () =>
            breakdown(present, cells, tally, key),
          ),
        ),
      ),
    );
  };
  const ordered = orderedBy(grouping, groups, (group) => tally.totals?.[group] ?? 0);
  return section(
    ["Topics by ", userText(grouping.name)],
    note(
      !haveOwnColours && "Each bar has its largest topics first. ",
      "The striped end of a bar is its other topics, and documents without one.",
    ),
    labelLines("by topic", grouping, ordered, drawLine),
  );
}

// Heaviest first, except that a few numbers, such as ratings, keep their own order.
function orderedBy({ values }, groups, weight) {
  const isScale =
    values.length <= N_LABELS && values.every((value) => Number.isFinite(Number(value)));
  return descending(groups, isScale ? (group) => -values[group] : weight);
}

function stack(topics, cells) {
  return element(
    "div",
    { class: "stack", "aria-hidden": "true" },
    topics.map((topic) =>
      topicLink(
        topic,
        {
          class: "segment",
          "data-key": null,
          tabindex: -1,
          title: `${topic.name}: ${describeCell(cells.get(topic))}`,
          style: `width: ${cssPercent(cells.get(topic).share)}; background: ${topic.colour}`,
        },
        "",
      ),
    ),
  );
}

function legend(topics, cells, key) {
  const other = 1 - sum(topics, (topic) => cells.get(topic).share);
  const figure = ({ count, share }) =>
    count ? `${number(count)} · ${percent(share)}` : percent(share);
  return [
    topics.map((topic) =>
      element(
        "span",
        {},
        topicLink(topic, { "data-key": `${key} ${topic.id}` }),
        " ",
        remark(figure(cells.get(topic))),
      ),
    ),
    other > 1e-9 && remark(`other ${percent(other)}`),
  ];
}

function breakdown(topics, cells, tally, key) {
  const { shown, more } = paged(`${key} shown`, topics, N_LABELS);
  const top = largest(shown, (topic) =>
    Math.max(cells.get(topic).high ?? cells.get(topic).share, topic.share),
  );
  return box(
    "breakdown",
    note(
      "A dotted line is the topic's share overall.",
      tally.totals && " Whiskers are 95% intervals.",
    ),
    shown.map((topic) =>
      box(
        "measure",
        topicLink(topic, { "data-key": `${key} all ${topic.id}` }),
        intervalBar(cells.get(topic), top, topic.colour, topic.share),
        remark(describeCell(cells.get(topic))),
      ),
    ),
    more,
  );
}
