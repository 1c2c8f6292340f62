// The map: topics with similar words lie together, and labels go wherever there is room.

import { data, leafLevel } from "./data.js";
import { box, button, element, fill, note, shorten, textWidth, userText } from "./dom.js";
import { tree } from "./session.js";
import { chosenTopic, go, memory, place } from "./state.js";
import { descending, sum } from "./statistics.js";
import { isWithin } from "./taxonomy.js";
import { choosing, levelChoice, otherWords, sizeOf, topicLink } from "./widgets.js";
import { Camera, steer } from "./zoom.js";

const MARGIN = 0.06;
const LABEL_LINE = 16; // Pixels, as in the style sheet.
const REACH = 24; // Of a tap, in pixels.
const [N_TRIED, N_FORCED, N_WITH_WORDS] = [200, 10, 25];
const camera = new Camera();

export function mapView(width) {
  const [level, levelControl] = levelChoice(leafLevel);
  const height = Math.round(Math.max(340, Math.min(innerHeight - 260, 1.25 * width)));
  const surface = element("div", {
    class: "map",
    style: `height: ${height}px`,
    tabindex: 0,
    role: "group",
    "data-key": "map",
    "aria-label": "Map of topics. Plus and minus zoom, and the arrow keys move it.",
  });
  let dots = [];
  const draw = () => {
    dots = placeDots(tree.levels[level], width, height);
    fill(
      surface,
      element("svg", { width, height, "aria-hidden": "true" }, dots.map(drawDot).reverse()),
      placeLabels(dots, width, height).map(drawLabel),
    );
  };
  steer(surface, camera, draw, (x, y) => {
    const distance = (dot) => Math.hypot(dot.x - x * width, dot.y - y * height);
    const [nearest] = descending(
      dots.filter((dot) => distance(dot) < Math.max(dot.radius, REACH)),
      (dot) => -distance(dot),
    );
    if (nearest) go(choosing(nearest.topic));
  });
  const control = (text, action) =>
    button(text, () => {
      action();
      draw();
    });
  draw();
  // A topic that has just been chosen elsewhere must not be out of sight.
  if (chosenTopic() && place.topic !== memory.get("mapped") && !dots[0]?.isChosen) {
    camera.reset();
    draw();
  }
  memory.set("mapped", place.topic);
  return [
    box(
      "controls",
      levelControl,
      box(
        "buttons",
        control("Zoom in", () => camera.zoom(1.6)),
        control("Zoom out", () => camera.zoom(1 / 1.6)),
        control("Show all", () => camera.reset()),
      ),
    ),
    surface,
    note(
      `Topics with similar words lie together (${data.map}); long distances mean little. ` +
        "Area is share. ",
      "Scroll or pinch to zoom in for more names and their words, and drag to move.",
    ),
    leafLevel > 0 &&
      box(
        "key",
        tree.themes.map((theme) => topicLink(theme, { "data-key": `key ${theme.id}` })),
      ),
  ];
}

// Those in sight. The chosen topic and its family come first, then the largest.
function placeDots(topics, width, height) {
  const chosen = chosenTopic();
  const scaled = (value) => camera.scale * (MARGIN + (1 - 2 * MARGIN) * value);
  const dots = topics.map((topic) => ({
    topic,
    x: width * (camera.x + scaled(topic.x)),
    y: height * (camera.y + scaled(topic.y)),
    radius: 2.5 + 0.08 * Math.sqrt(width * height * topic.share),
    isChosen: Boolean(chosen) && (isWithin(topic, chosen) || isWithin(chosen, topic)),
  }));
  return descending(
    dots.filter(({ x, y }) => x >= 0 && x <= width && y >= 0 && y <= height),
    (dot) => dot.isChosen,
  );
}

function drawDot({ topic, x, y, radius, isChosen }) {
  return element(
    "circle",
    { cx: x, cy: y, r: radius, fill: topic.colour, class: isChosen && "chosen" },
    element("title", {}, `${topic.name}: ${sizeOf(topic)}`),
  );
}

const overlap = (a, b) =>
  Math.abs(a.x - b.x) < a.reachX + b.reachX && Math.abs(a.y - b.y) < a.reachY + b.reachY;

// A label never covers another. Only the first few may cover dots, and then as few as they can.
function placeLabels(dots, width, height) {
  const obstacles = dots.map(({ x, y, radius }) => ({
    x,
    y,
    reachX: 0.7 * radius,
    reachY: 0.7 * radius,
  }));
  const hasWords = camera.scale > 1 && dots.length <= N_WITH_WORDS;
  const isInSight = ({ x, y, reachX, reachY }) =>
    x > reachX && x < width - reachX && y > reachY && y < height - reachY;
  const labels = [];
  dots.slice(0, N_TRIED).forEach(({ topic, x, y, radius }, rank) => {
    const name = shorten(topic.name, width < 600 ? 22 : 34);
    const words = hasWords && shorten(otherWords(topic, 3), 34);
    const reachX =
      Math.max(textWidth(name, "500 12px"), words ? textWidth(words, "12px") : 0) / 2 + 3;
    const reachY = (words ? 2 : 1) * (LABEL_LINE / 2);
    const [across, down] = [radius + reachX + 1, radius + reachY + 1];
    const inward = Math.min(Math.max(x, reachX + 1), width - reachX - 1) - x; // Near an edge.
    const [best] = [
      [across, 0],
      [-across, 0],
      [inward, -down],
      [inward, down],
    ]
      .map(([dx, dy]) => ({ topic, name, words, x: x + dx, y: y + dy, reachX, reachY }))
      .filter((label) => isInSight(label) && !labels.some((other) => overlap(label, other)))
      .map((label) => ({ ...label, nCovered: sum(obstacles, (dot) => overlap(label, dot)) }))
      .sort((a, b) => a.nCovered - b.nCovered);
    if (best && (!best.nCovered || rank < N_FORCED)) labels.push(best);
  });
  return labels;
}

function drawLabel({ topic, name, words, x, y, reachX, reachY }) {
  const style = `left: ${x - reachX}px; top: ${y - reachY}px; width: ${2 * reachX}px`;
  return topicLink(
    topic,
    { class: "label", style, title: topic.name },
    userText(name),
    words && userText(words),
  );
}
