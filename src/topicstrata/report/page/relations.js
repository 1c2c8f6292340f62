// Topics that go together: small clusters with an arc for each relation, then the strongest pairs.

import { leafLevel } from "./data.js";
import { box, element, note, table } from "./dom.js";
import { tree } from "./session.js";
import { chosenTopic } from "./state.js";
import { descending } from "./statistics.js";
import { lineage } from "./taxonomy.js";
import { levelChoice, paged, section, topicLink } from "./widgets.js";

const CLUSTER_SIZE = 7;
const N_ARCS = 2; // Of each topic.
const [ROW, ARCS] = [38, 64]; // Pixels, as in the style sheet.

export function relationsView() {
  const [level, levelControl] = levelChoice(leafLevel);
  const relations = tree.relations.filter(({ ends }) => ends[0].level === level);
  const chosen = chosenTopic();
  const found = descending(clustersOf(relations), (members) => members.includes(chosen));
  const [clusters, pairs] = [
    paged(`clusters ${level}`, found, 9),
    paged(`pairs ${level}`, relations, 15),
  ];
  const drawPair = ({ ends, weight }, rank) => [
    ...ends.map((end) => topicLink(end, { "data-key": `pair ${rank} ${end.id}` })),
    [weight.toFixed(3), crossesThemes(ends) && note("across themes")],
  ];
  return [
    box("controls", levelControl),
    !relations.length && note("The model found no relations on this level."),
    relations.length > 0 && [
      section(
        "Topics that go together",
        note(
          "Arcs are each topic's strongest relations in its cluster, " +
            "and a thicker one is stronger. ",
          "Colours are themes, so a mixed cluster cuts across the tree.",
        ),
        box(
          "clusters",
          clusters.shown.map((members) => drawCluster(members, relations, chosen)),
        ),
        clusters.more,
      ),
      section(
        "Strongest relations",
        table(["Topic", "Goes with", "Strength"], pairs.shown.map(drawPair), "pairs"),
        pairs.more,
      ),
    ],
  ];
}

function crossesThemes(ends) {
  const [first, second] = ends.map((end) =>
    lineage(end).find((topic) => tree.themes.includes(topic)),
  );
  return first !== ends[0] && first !== second;
}

// Single linkage, strongest relation first, up to a size that is easy to read.
function clustersOf(relations) {
  const [clusterOf, clusters] = [new Map(), []];
  for (const { ends } of relations) {
    for (const end of ends.filter((topic) => !clusterOf.has(topic))) {
      clusterOf.set(end, clusters.push([end]) - 1);
    }
    const [first, second] = ends.map((end) => clusterOf.get(end)).sort((a, b) => a - b);
    if (first === second || clusters[first].length + clusters[second].length > CLUSTER_SIZE)
      continue;
    for (const topic of clusters[second]) clusterOf.set(topic, first);
    clusters[first].push(...clusters[second].splice(0));
  }
  return clusters.filter((members) => members.length > 1);
}

function drawCluster(members, relations, chosen) {
  const within = relations.filter(({ ends }) => ends.every((end) => members.includes(end)));
  const strongest = members.flatMap((topic) =>
    within.filter(({ ends }) => ends.includes(topic)).slice(0, N_ARCS),
  );
  const arcs = [...new Set(strongest)].map(({ ends, weight }) => {
    const [from, to] = ends.map((end) => (members.indexOf(end) + 0.5) * ROW);
    const bulge = ARCS - (1.25 * ARCS * Math.abs(from - to)) / (ROW * CLUSTER_SIZE) - 10;
    return element("path", {
      d: `M${ARCS} ${from}C${bulge} ${from} ${bulge} ${to} ${ARCS} ${to}`,
      class: ends.includes(chosen) && "chosen",
      "stroke-width": 0.6 + (3.5 * weight) / relations[0].weight,
    });
  });
  return box(
    "cluster",
    element("svg", { width: ARCS, height: ROW * members.length, "aria-hidden": "true" }, arcs),
    element(
      "ul",
      {},
      members.map((topic) => element("li", {}, topicLink(topic))),
    ),
  );
}
