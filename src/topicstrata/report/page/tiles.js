// Topics as nested tiles whose areas are their shares. Text is never shrunk to fit.

import { element, remark, textWidth, userText } from "./dom.js";
import { sum } from "./statistics.js";
import { subtopicsOf } from "./taxonomy.js";
import { countOf, otherWords, sizeOf, topicLink } from "./widgets.js";

const [LINE, PADDING, GAP] = [16, 6, 2]; // Pixels, as in the style sheet.
const N_OTHER_WORDS = 5;
const LEAST_NAMED = 0.6; // Of the area. Tiles that are mostly blank say less than the outline.

// Returns nothing if the names do not fit.
export function tiles(topics, width, height) {
  const placed = squarify(topics, { x: 0, y: 0, width, height });
  return (
    areMostlyNamed(placed) &&
    element("div", { class: "tiles", style: `height: ${height}px` }, placed.map(drawFamily))
  );
}

// With its children inside it, if their names fit too.
function drawFamily(tile) {
  const nLines = linesOf(`${tile.topic.name} ${countOf(tile.topic)}`, tile.width - 4, "600 13px");
  const heading = nLines * LINE + 2 * PADDING;
  const inside = {
    x: tile.x + 3,
    y: tile.y + heading,
    width: tile.width - 6,
    height: tile.height - heading - 3,
  };
  const children = inside.height > 2 * LINE ? squarify(subtopicsOf(tile.topic), inside) : [];
  if (!areMostlyNamed(children)) return drawTile(tile);
  return [
    drawTile(tile, "tile parent", true),
    children.map((child) => drawTile(child, "tile child")),
  ];
}

// The name, the count and some more words, for as long as there is room.
function drawTile(tile, name = "tile", isHeading = false) {
  const { topic, x, y, width, height } = tile;
  const label = `${topic.name}: ${sizeOf(topic)}`;
  const style =
    `left: ${x}px; top: ${y}px; width: ${Math.max(width - GAP, 1)}px;` +
    `height: ${Math.max(height - GAP, 1)}px; --colour: ${topic.colour}`;
  const [spare, words] = [spareLines(tile), otherWords(topic, N_OTHER_WORDS)];
  const shown = isHeading || spare >= 0 ? topic.name : abbreviation(tile);
  return topicLink(
    topic,
    { class: name, style, title: label, "aria-label": label },
    shown && userText(shown),
    (isHeading || spare >= 1) && [" ", remark(countOf(topic))],
    !isHeading &&
      spare >= 2 + linesOf(words, width, "13px") &&
      element("span", { class: "note words" }, words),
  );
}

const spareLines = ({ topic, width, height }, text = topic.name) =>
  Math.floor((height - GAP - 2 * PADDING) / LINE) - linesOf(text, width, "500 13px");

// As many of the name's first words as fit, or else as many of its letters.
function abbreviation(tile) {
  const starts = [...tile.topic.name.matchAll(/,? /g)].map(
    ({ index }) => `${tile.topic.name.slice(0, index)}…`,
  );
  const cuts = [4, 6, 8].map((length) => `${[...tile.topic.name].slice(0, length).join("")}…`);
  const fits = (start) => spareLines(tile, start) >= 0;
  return starts.findLast(fits) ?? cuts.findLast(fits);
}

function areMostlyNamed(placed) {
  const area = ({ width, height }) => width * height;
  return (
    sum(
      placed.filter((tile) => spareLines(tile) >= 0),
      area,
    ) >
    LEAST_NAMED * sum(placed, area)
  );
}

// Lines break at spaces, and between Chinese characters.
function linesOf(text, width, font) {
  const room = width - GAP - 2 * PADDING - 1;
  let [nLines, current] = [1, ""];
  for (const piece of text.match(/\p{sc=Han}\p{P}* *|[^\p{sc=Han} ]+ */gu) ?? []) {
    if (textWidth(piece.trim(), font) > room) return Infinity;
    if (textWidth((current + piece).trim(), font) > room) [nLines, current] = [nLines + 1, ""];
    current += piece;
  }
  return nLines;
}

// The squarified treemap: a row takes topics for as long as that makes its tiles squarer.
function squarify(topics, area) {
  const [placed, waiting] = [[], topics.filter((topic) => topic.share > 0)];
  let { x, y, width, height } = area;
  const shareOf = (some) => sum(some, (topic) => topic.share);
  const scale = (width * height) / shareOf(waiting);
  while (waiting.length) {
    const isColumn = width > 1.5 * height; // Names suit wide tiles.
    const side = isColumn ? height : width;
    const thickness = (n) => (scale * shareOf(waiting.slice(0, n))) / side;
    const worst = (n) =>
      Math.max(
        ...[waiting[0], waiting[n - 1]].map((topic) =>
          Math.abs(
            Math.log(((scale * topic.share) / thickness(n) ** 2) * (isColumn ? 1.5 : 1 / 1.5)),
          ),
        ),
      );
    let n = 1;
    while (n < waiting.length && worst(n + 1) <= worst(n)) n++;
    const across = thickness(n);
    let along = isColumn ? y : x;
    for (const topic of waiting.splice(0, n)) {
      const length = (scale * topic.share) / across;
      placed.push(
        isColumn
          ? { topic, x, y: along, width: across, height: length }
          : { topic, x: along, y, width: length, height: across },
      );
      along += length;
    }
    if (isColumn) [x, width] = [x + across, width - across];
    else [y, height] = [y + across, height - across];
  }
  return placed;
}
