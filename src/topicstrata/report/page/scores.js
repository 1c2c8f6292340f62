// For those who know topic models: the scores with their meanings, and the training curves.

import { lineChart } from "./charts.js";
import { data, leafLevel } from "./data.js";
import { box, decimal, element, note, table } from "./dom.js";
import { section } from "./widgets.js";

const nFittedLeaves =
  data.scores.topics?.at(-1) ?? data.topics.filter(({ level }) => level === leafLevel).length;
const CHANCE_TO_ONE = "0 is chance, 1 the best.";
const NONE_TO_ALL = "0 is the worst, 1 the best.";
const MEANINGS = {
  npmi: `Coherence: how often a topic's top words share a document. ${CHANCE_TO_ONE}`,
  npmi_strict: "The same, but a pair that never meets scores −1 instead of 0.",
  npmi_by_level: "Coherence of each level, coarse to fine.",
  c_v: "Another measure of coherence, from 0 to 1. Higher is better.",
  tu: "Uniqueness: 1 if no word is listed by two topics, and 0.5 if each is.",
  diversity: "The share of distinct words among all top-15 words. 1 is the best.",
  specialization:
    "How far each level's topics are from the corpus as a whole, from 0 to 1. It should rise.",
  tree_npmi: `How well each topic's words go with its parent's. ${CHANCE_TO_ONE}`,
  clnpmi: "The same, for each parent's two strongest children.",
  clnpmi_published: "That score as the paper's code computes it.",
  overlap: "Words that a parent shares with its two strongest children. 0 is none, 1 is all.",
  pcc: `Parent–child coherence, with a charge for shared words. ${CHANCE_TO_ONE}`,
  pcd: `How much parents differ from their children. ${NONE_TO_ALL}`,
  pncd: `How much parents differ from others' children. ${NONE_TO_ALL}`,
  sd: `How much siblings differ from each other. ${NONE_TO_ALL}`,
  relation_npmi: `How well the words of related topics go together. ${CHANCE_TO_ONE}`,
  perplexity:
    "Surprise at one half of a document, given the other. Lower is better, and blind guessing " +
    `scores the size of the vocabulary, ${data.statistics.vocabulary_size?.toLocaleString("en")}.`,
  top_share:
    "The mean share of a document's strongest topic. " +
    `Near ${(1 / nFittedLeaves).toPrecision(2)}, the shares would say nothing.`,
  nmi_by_level: `Agreement of documents' topics with their labels, coarse to fine. ${NONE_TO_ALL}`,
  cluster_nmi: `Agreement of the model's document clusters with the labels. ${NONE_TO_ALL}`,
  ari: `Agreement of the finest topics with the labels, by pairs of documents. ${CHANCE_TO_ONE}`,
  purity: "The share of documents that carry their topic's commonest label.",
  accuracy: "How often a held-out document's label is predicted rightly from its topic shares.",
  macro_f1: `The F1 of those predictions, with equal weight for each label. ${NONE_TO_ALL}`,
};

export function scoreTable() {
  const figure = (value) => (value === null ? "none" : decimal(value, value > 100 ? 0 : 3));
  const rows = Object.entries(MEANINGS)
    .filter(([key]) => key in data.scores)
    .map(([key, meaning]) => [
      element("code", {}, key),
      [data.scores[key]].flat().map(figure).join(" / "),
      meaning,
    ]);
  return (
    rows.length > 0 &&
    section(
      "Scores",
      note(
        `Of ${data.model} as it was fitted, before any edit, ` +
          `on the ${data.scores.reference_split.replace(/^train$/, "training")} documents.`,
      ),
      table(["Score", "Value", "Meaning"], rows, "scores"),
    )
  );
}

export function trainingCurves() {
  const terms = [...new Set(data.epochs.flatMap(Object.keys))].filter(
    (key) => !["epoch", "seconds"].includes(key),
  );
  const curve = (term) => {
    const epochs = data.epochs.filter((each) => Number.isFinite(each[term]));
    return (
      epochs.length > 1 &&
      box(
        "",
        element("h3", {}, term.replaceAll("_", " ")),
        lineChart(
          `${term} by epoch`,
          epochs.map((each) => String(each.epoch)),
          epochs.map((each) => each[term]),
        ),
      )
    );
  };
  return (
    data.epochs.length > 1 &&
    section(
      "Training",
      note(
        "The loss per document and its terms, by epoch. " +
          "A loss that is still falling fast was stopped too soon.",
      ),
      box("curves", terms.map(curve)),
    )
  );
}
