// Whether the fit can be trusted, in plain words. The scores and the curves come after that.

import { judge, weaknessesOf } from "./checks.js";
import { data, labelColumns } from "./data.js";
import { box, element, note, percent, userText } from "./dom.js";
import { scoreTable, trainingCurves } from "./scores.js";
import { tree } from "./session.js";
import { largest, sum } from "./statistics.js";
import { tallyOf } from "./tally.js";
import { paged, section, topicRow } from "./widgets.js";

const GRADES = ["✓ Good", "! Take care", "✗ Poor"];

export function qualityView() {
  const { checks, weak, headline } = judge();
  return [
    element("h2", { class: "question" }, "Can this fit be trusted?"),
    element(
      "p",
      { class: "lead" },
      headline ?? "This page was made without documents, so it cannot say.",
    ),
    note(
      "The checks are rules of thumb. They find signs of trouble, " +
        "and cannot tell whether a name is right: ",
      "read a few of a topic's documents before you quote its count.",
      data.scores.reference_split === "train" &&
        " They were made on the documents that the model learned from, which flatters it.",
    ),
    box("checks", checks.map(drawCheck), labelColumns.filter(({ codes }) => codes).map(agreement)),
    weakTopics(weak),
    scoreTable(),
    trainingCurves(),
  ];
}

function drawCheck({ question, grade, finding, comparison }) {
  return box(
    "check",
    element("span", { class: `grade grade-${grade}` }, GRADES[grade] ?? "For context"),
    box("", element("h3", {}, question), element("p", {}, finding), note(comparison)),
  );
}

// It has no grade, since labels such as ratings need have nothing to do with topics.
function agreement(grouping) {
  const tally = tallyOf(grouping);
  const total = tally.total(tally.groups);
  const right = sum(tree.leaves, (leaf) => largest([0, ...tally.sums.get(leaf).values()]));
  return drawCheck({
    question: ["Do the topics follow ", userText(`“${grouping.name}”`), "?"],
    finding:
      "Giving each document the commonest label of its topic is right for " +
      `${percent(right / total)} of them.`,
    comparison:
      "Giving them all the commonest label is right for " +
      `${percent(largest(tally.totals) / total)}.`,
  });
}

function weakTopics(weak) {
  const { shown, more } = paged("weak topics", weak, 10);
  return section(
    "Weak topics",
    note(
      weak.length
        ? "Largest first. Choose one to read, merge or drop it."
        : "No topic shows any of these signs.",
    ),
    shown.map((topic) => box("weak", topicRow(topic), note(weaknessesOf(topic).join(" ")))),
    more,
  );
}
