// The tree that the views show: the edited topics, with their documents, quotes and colours.

import { data, documents, leafLevel, weightOf } from "./data.js";
import { Draft } from "./rules.js";
import { descending, sum } from "./statistics.js";

// A colour stands for one top-level theme, and for nothing else. The smallest themes share grey.
const COLOURS = [
  "#3f7fd0",
  "#e58a2f",
  "#3fa069",
  "#d9596a",
  "#8c6fd1",
  "#27a3b3",
  "#c9a820",
  "#d673b8",
  "#8aa63a",
  "#9a7560",
  "#2c4c8c",
  "#8f2d46",
];
const GREY = "#98a1ae";
const colours = new Map();

// A topic and its ancestors.
export const lineage = (topic) =>
  topic ? (topic.lineage ??= [topic, ...lineage(topic.above)]) : [];
export const isWithin = (topic, ancestor) => lineage(topic).includes(ancestor);

// The nearest topics below it that divide it. An only child would just repeat it.
export const subtopicsOf = ({ below }) => (below.length === 1 ? subtopicsOf(below[0]) : below);

export class Taxonomy {
  constructor(edits) {
    const { topics, descriptions, isReshaped } = new Draft(edits);
    Object.assign(this, { byId: topics, descriptions, isReshaped });
    this.homes = []; // What each of the run's topics has become. A dropped one has no entry.
    for (const topic of topics.values()) {
      Object.assign(topic, { above: topics.get(topic.parent), count: 0, nPoor: 0, quotes: [] });
      for (const part of topic.parts) this.homes[part] = topic;
    }
    if (documents) this.placeDocuments();
    for (const topic of topics.values())
      topic.share = documents ? topic.count / documents.count : topic.size;
    this.arrange(descending(topics.values(), (topic) => topic.share));
    this.placeQuotes();
    this.relations = this.mergeRelations();
  }

  // A document is at its best leaf that has not been dropped, and at that leaf's ancestors.
  placeDocuments() {
    const { depth, ranked, poor, isCut } = documents;
    const nRows = ranked.length / depth;
    this.nUnsure = 0; // Documents whose next leaf is known to the run, but not to the page.
    this.leafOf = Array.from({ length: nRows }, (_, row) => {
      for (let rank = 0; rank < depth; rank++) {
        const part = ranked[rank * nRows + row];
        if (part < 0 || this.homes[part]) return this.homes[part];
      }
      if (isCut) this.nUnsure += weightOf(row);
      return undefined;
    });
    this.nUnplaced = 0;
    for (let row = 0; row < nRows; row++) {
      const weight = weightOf(row);
      if (!this.leafOf[row]) this.nUnplaced += weight;
      for (const topic of this.topicsOf(row)) {
        topic.count += weight;
        if (poor) topic.nPoor += weight * poor[row];
      }
    }
  }

  // Until its tree is reshaped, a model of format 1 places a document on each level by itself.
  topicsOf(row) {
    if (!documents.paths || this.isReshaped) return lineage(this.leafOf[row]);
    const parts = documents.paths.subarray(row * (leafLevel + 1), (row + 1) * (leafLevel + 1));
    return Array.from(parts, (part) => this.homes[part]).filter(Boolean);
  }

  // Every list of topics has the largest first.
  arrange(topics) {
    this.topics = topics;
    this.levels = Array.from({ length: leafLevel + 1 }, (_, level) =>
      topics.filter((x) => x.level === level),
    );
    this.leaves = this.levels.at(-1);
    for (const topic of topics) topic.below = [];
    for (const topic of topics) topic.above?.below.push(topic);
    // Some models have a single root, which says nothing.
    this.themes = this.levels.find((level) => level.length > 1) ?? this.levels[0];
    // The first tree is the unedited one, so no edit changes a theme's colour.
    if (!colours.size) this.themes.forEach((theme, rank) => colours.set(theme.id, COLOURS[rank]));
    for (const topic of this.levels.flat())
      topic.colour = colours.get(topic.id) ?? topic.above?.colour ?? GREY;
  }

  // Best first. A parent takes its leaves' in turn, from the one with most documents.
  placeQuotes() {
    const leafOf = (quote) => this.homes[quote.leaf];
    const kept = data.quotes
      .filter(leafOf)
      .sort((a, b) => a.rank - b.rank || leafOf(b).count - leafOf(a).count);
    for (const quote of kept) {
      for (const topic of lineage(leafOf(quote))) topic.quotes.push(quote);
    }
  }

  // Strongest first. A merged topic has the mean of its parts' relations, weighted by their sizes.
  mergeRelations() {
    const size = (part) => data.topics[part].size + 1e-12;
    const fraction = (part) => size(part) / sum(this.homes[part].parts, size);
    const merged = new Map();
    for (const [first, second, weight] of data.relations) {
      const ends = [this.homes[first], this.homes[second]];
      if (!ends[0] || !ends[1] || ends[0] === ends[1]) continue;
      const key = ends
        .map((end) => end.id)
        .sort()
        .join();
      if (!merged.has(key)) merged.set(key, { ends, weight: 0 });
      merged.get(key).weight += weight * fraction(first) * fraction(second);
    }
    return descending(merged.values(), (relation) => relation.weight);
  }

  relatedTo(topic) {
    return this.relations
      .filter(({ ends }) => ends.includes(topic))
      .map(({ ends, weight }) => ({ other: ends.find((end) => end !== topic), weight }));
  }

  // An address may name a topic that has since been merged into another.
  find(id) {
    return this.homes[data.topics.findIndex((topic) => topic.id === id)];
  }
}
