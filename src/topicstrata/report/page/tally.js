// Documents counted by topic and by label or period, and what changed over time.

import { leafLevel, periods, weightOf } from "./data.js";
import { tree } from "./session.js";
import { differ, proportion, sum } from "./statistics.js";
import { lineage } from "./taxonomy.js";

// A topic's share of each group. A run of format 1 kept no counts, so its cells lack them.
class Tally {
  constructor(grouping) {
    this.groups = grouping.values.map((_, group) => group);
    this.sums = new Map(tree.topics.map((topic) => [topic, new Map()]));
    if (grouping.codes) {
      this.totals = grouping.values.map(() => 0);
      grouping.codes.forEach((group, row) => {
        if (group < 0) return;
        this.totals[group] += weightOf(row);
        this.add(tree.topicsOf(row), group, weightOf(row));
      });
    } else {
      grouping.shares.forEach((shares, part) => {
        const home = tree.homes[part];
        const topics = tree.isReshaped ? lineage(home?.level === leafLevel && home) : [home];
        shares.forEach((share, group) => this.add(topics, group, share));
      });
    }
  }

  add(topics, group, amount) {
    for (const topic of topics) {
      const sums = this.sums.get(topic);
      sums.set(group, (sums.get(group) ?? 0) + amount);
    }
  }

  // Of one group, or of several as one.
  cell(topic, groups) {
    const [sums, members] = [this.sums.get(topic), [groups].flat()];
    const amount = sum(members, (group) => sums.get(group) ?? 0);
    return this.totals
      ? proportion(amount, this.total(members))
      : { share: amount / members.length };
  }

  total(groups) {
    return sum([groups].flat(), (group) => this.totals[group]);
  }

  series(topic) {
    return this.groups.map((group) => this.cell(topic, group));
  }

  // The periods, cut where the documents are most nearly halved.
  halves() {
    const half = this.total(this.groups) / 2;
    let [cut, before] = [1, this.totals[0]];
    while (cut < this.groups.length - 1 && before + this.totals[cut] / 2 <= half)
      before += this.totals[cut++];
    return [this.groups.slice(0, cut), this.groups.slice(cut)];
  }
}

const tallies = new WeakMap();

export function tallyOf(grouping) {
  if (!tallies.has(tree)) tallies.set(tree, new Map());
  const ofTree = tallies.get(tree);
  if (!ofTree.has(grouping)) ofTree.set(grouping, new Tally(grouping));
  return ofTree.get(grouping);
}

// From the earlier documents to the later. `direction` is 0 if chance may explain it.
export function changeOf(topic) {
  const tally = tallyOf(periods);
  if (!tally.totals) return null;
  const [before, after] = tally.halves().map((half) => tally.cell(topic, half));
  const isClear = differ(before, after, tree.levels[topic.level].length);
  return { before, after, direction: isClear ? Math.sign(after.share - before.share) : 0 };
}

export function spanOf(groups) {
  const [first, last] = [periods.values[groups[0]], periods.values[groups.at(-1)]];
  const isWeekly = periods.unit === "week"; // A week goes by the date of its Monday.
  if (first === last) return isWeekly ? `the week of ${first}` : first;
  return `${isWeekly ? "the weeks of " : ""}${first} to ${last}`;
}
