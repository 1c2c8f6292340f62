// Whether the fit can be trusted, and which topics are weak. The bounds are rules of thumb.

import { data, documents } from "./data.js";
import { decimal, number, percent, plural } from "./dom.js";
import { tree } from "./session.js";
import { sum } from "./statistics.js";

const LOOSE_WORDS = 0.05; // NPMI. Words that meet only by chance score 0.
const LEAST_AGREEMENT = [0.1, 0.02];
const FEW_MEMBERS = 5;
const MANY_POOR = 1 / 3;
const [N_COMPARED, TWIN_WORDS] = [10, 6];

const isLoose = (topic) => topic.coherence < LOOSE_WORDS;
const isTiny = (topic) => Boolean(documents) && topic.count < FEW_MEMBERS;
const shareOfLeaves = (test) =>
  sum(tree.leaves, (leaf) => Boolean(test(leaf))) / tree.leaves.length;

// The topic of the same level that has most of this one's top words, if it has enough of them.
export function twinOf(topic) {
  tree.twins ??= new Map(tree.levels.flatMap(findTwins));
  return tree.twins.get(topic);
}

function findTwins(topics) {
  const topWords = (topic) => topic.words.slice(0, N_COMPARED);
  const listing = new Map(topics.flatMap(topWords).map((word) => [word, []]));
  for (const topic of topics) topWords(topic).forEach((word) => listing.get(word).push(topic));
  return topics.map((topic) => {
    const shared = new Map();
    let twin = { nWords: TWIN_WORDS - 1 };
    for (const other of topWords(topic).flatMap((word) => listing.get(word))) {
      const nWords = (shared.get(other) ?? 0) + 1;
      shared.set(other, nWords);
      if (other !== topic && nWords > twin.nWords) twin = { other, nWords };
    }
    return [topic, twin.other && twin];
  });
}

// What is wrong with a topic, in sentences.
export function weaknessesOf(topic) {
  const twin = twinOf(topic);
  return [
    isLoose(topic) &&
      `Its top words seldom occur together (coherence ${decimal(topic.coherence, 3)}).`,
    twin && `${twin.nWords} of its top ${N_COMPARED} words are also those of “${twin.other.name}”.`,
    isTiny(topic) &&
      (topic.count ? `It has only ${plural(topic.count, "document")}.` : "It has no documents."),
    topic.nPoor > MANY_POOR * topic.count &&
      `${percent(topic.nPoor / topic.count)} of its documents fit no topic well.`,
  ].filter(Boolean);
}

// 0 is good, 1 calls for care, and 2 is poor.
const grade = (failing, [careful, poor]) => (failing > careful) + (failing > poor);
const bound = ([careful, poor]) =>
  `Up to ${percent(careful)} is good, and over ${percent(poor)} is poor.`;

function check(question, concern, failing, bounds, finding, comparison = "") {
  return {
    question,
    concern,
    grade: grade(failing, bounds),
    finding,
    comparison: `${comparison} ${bound(bounds)}`,
  };
}

function coherenceCheck() {
  const mean = sum(tree.leaves, (leaf) => leaf.coherence) / tree.leaves.length;
  const failing = shareOfLeaves(isLoose);
  return check(
    "Do a topic's words belong together?",
    "topics whose words seldom occur together",
    failing,
    [0.2, 0.5],
    `${percent(failing)} of the finest topics have a coherence under ${LOOSE_WORDS}. ` +
      `The mean is ${decimal(mean, 2)}.`,
    "Unrelated words score 0, and words that always come together score 1.",
  );
}

function twinCheck() {
  const failing = shareOfLeaves(twinOf);
  return check(
    "Are the topics different from each other?",
    "topics that repeat each other",
    failing,
    [0.15, 0.5],
    `${percent(failing)} of the finest topics share ${TWIN_WORDS} or more of ` +
      `their top ${N_COMPARED} words with another.`,
  );
}

function coverageCheck() {
  const failing = (tree.nUnplaced + sum(tree.leaves, (leaf) => leaf.nPoor)) / documents.count;
  return check(
    "Do the topics cover the documents?",
    "documents that fit no topic",
    failing,
    [0.1, 0.3],
    `${percent(failing)} of the documents have no ` +
      `topic${documents.poor ? ", or fit none well" : ""}.`,
  );
}

function evidenceCheck() {
  const [failing, middle] = [shareOfLeaves(isTiny), tree.leaves[tree.leaves.length >> 1]];
  return check(
    "Are there enough documents behind each topic?",
    "topics with hardly any documents",
    failing,
    [0.15, 0.5],
    `${percent(failing)} of the finest topics have fewer than ${FEW_MEMBERS} documents. ` +
      `The median is ${middle.count}.`,
  );
}

// A model's own scores cannot tell: it finds words that go together even in shuffled texts.
function patternCheck(agreement) {
  const [careful, poor] = LEAST_AGREEMENT;
  return {
    question: "Do the texts have patterns that repeat?",
    concern: "patterns that may be chance",
    grade: (agreement < careful) + (agreement < poor),
    finding:
      `Two random halves of the documents agree by ${decimal(agreement, 2)} ` +
      "on which common words go together.",
    comparison:
      "Shuffled words give 0, and full agreement 1. More documents raise it. " +
      `From ${careful} is good, and under ${poor} is poor.`,
  };
}

// Without documents there is too little to judge by, and so no headline.
export function judge() {
  const checks = [
    Number.isFinite(data.statistics.split_half) && patternCheck(data.statistics.split_half),
    "coherence" in data.topics[0] && coherenceCheck(),
    twinCheck(),
    documents && coverageCheck(),
    documents && evidenceCheck(),
  ].filter(Boolean);
  const worst = Math.max(...checks.map((each) => each.grade));
  const concerns = checks
    .filter((each) => each.grade === worst)
    .map((each) => each.concern)
    .join(", and ");
  const headlines = [
    "This fit passes its checks.",
    `Use this fit with care: it has a fair number of ${concerns}.`,
    `Do not rely on this fit: it has many ${concerns}.`,
  ];
  const weak = tree.topics.filter((topic) => weaknessesOf(topic).length);
  const [all, are] = [plural(tree.topics.length, "topic"), weak.length > 1 ? "are" : "is"];
  const tally = weak.length ? ` ${number(weak.length)} of its ${all} ${are} weak.` : "";
  return { checks, weak, headline: documents && headlines[worst] + tally };
}
