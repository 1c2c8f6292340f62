// The rules of an edit. They repeat `taxonomy/edits.py`, and a test holds the two together.

import { data, leafLevel } from "./data.js";
import { descending, sum } from "./statistics.js";

export class Refusal extends Error {}

// The run's topics after some edits. A topic's `parts` are the run's topics that it is made of.
export class Draft {
  constructor(edits) {
    this.topics = new Map(
      data.topics.map((topic, part) => [topic.id, { ...topic, parts: [part] }]),
    );
    this.isReshaped = data.isReshaped; // Whether more than names has changed since the fit.
    this.descriptions = edits.map((edit) => this.apply(edit));
  }

  // Returns what was done, in words.
  apply(edit) {
    if (edit?.rename && typeof edit.name === "string")
      return this.rename(this.get(edit.rename), edit.name);
    let description;
    if (Array.isArray(edit?.merge)) description = this.merge(edit.merge.map((id) => this.get(id)));
    else if (edit?.move) description = this.move(this.get(edit.move), this.get(edit.parent));
    else if (edit?.drop) description = this.drop(this.get(edit.drop));
    else throw new Refusal("The page can only rename, merge, move and drop.");
    this.addUp();
    this.isReshaped = true;
    return description;
  }

  rename(topic, typed) {
    const [before, name] = [topic.name, typed.trim()];
    if (!name) throw new Refusal("A name cannot be empty.");
    topic.name = name;
    return `Renamed “${before}” to “${name}”`;
  }

  // The first keeps its id, its name and its parent.
  merge(topics) {
    const [kept, ...others] = topics;
    if (
      new Set(topics).size < Math.max(topics.length, 2) ||
      others.some((x) => x.level !== kept.level)
    ) {
      throw new Refusal("A merge takes two or more different topics of one level.");
    }
    Object.assign(kept, blend(topics));
    for (const other of others) {
      for (const child of this.children(other.id)) child.parent = kept.id;
      this.topics.delete(other.id);
      this.prune(other.parent);
    }
    return `Merged ${others.map((other) => `“${other.name}”`).join(", ")} into “${kept.name}”`;
  }

  move(topic, parent) {
    if (parent.level !== topic.level - 1)
      throw new Refusal("A topic's parent must be one level above it.");
    const former = topic.parent;
    topic.parent = parent.id;
    this.prune(former);
    return `Moved “${topic.name}” under “${parent.name}”`;
  }

  drop(topic) {
    const family = (member) => [member, ...this.children(member.id).flatMap(family)];
    for (const member of family(topic)) this.topics.delete(member.id);
    this.prune(topic.parent);
    if (!this.leaves().length)
      throw new Refusal(`“${topic.name}” cannot be dropped: no topic would be left.`);
    return `Dropped “${topic.name}”`;
  }

  // A parent goes with its last child.
  prune(id) {
    const topic = this.topics.get(id);
    if (!topic || this.children(id).length) return;
    this.topics.delete(id);
    this.prune(topic.parent);
  }

  addUp() {
    const leaves = this.leaves();
    const total = sum(leaves, (leaf) => leaf.size) || 1;
    for (const topic of this.topics.values())
      topic.size = topic.level < leafLevel ? 0 : topic.size / total;
    for (const leaf of leaves) {
      for (let above = leaf; (above = this.topics.get(above.parent));) above.size += leaf.size;
    }
  }

  get(id) {
    if (!this.topics.has(id)) throw new Refusal(`There is no topic ${id}.`);
    return this.topics.get(id);
  }

  children(id) {
    return [...this.topics.values()].filter((topic) => topic.parent === id);
  }

  leaves() {
    return [...this.topics.values()].filter((topic) => topic.level === leafLevel);
  }
}

// Means weighted by size. The page knows only top words, so their weights are close, not exact.
function blend(topics) {
  const total = sum(topics, (topic) => topic.size + 1e-12);
  const part = (topic) => (topic.size + 1e-12) / total;
  const mean = (key) => sum(topics, (topic) => part(topic) * topic[key]);
  const weights = new Map();
  for (const topic of topics) {
    topic.words.forEach((word, rank) =>
      weights.set(word, (weights.get(word) ?? 0) + part(topic) * topic.weights[rank]),
    );
  }
  const words = descending(weights.keys(), (word) => weights.get(word));
  return {
    size: sum(topics, (topic) => topic.size),
    parts: topics.flatMap((topic) => topic.parts),
    words,
    weights: words.map((word) => weights.get(word)),
    ...Object.fromEntries(
      ["coherence", "x", "y"].filter((key) => key in topics[0]).map((key) => [key, mean(key)]),
    ),
  };
}
