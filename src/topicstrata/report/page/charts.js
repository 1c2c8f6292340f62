// Lines and intervals. Shapes stretch with the page and text does not, so labels are never scaled.

import { box, cssPercent, element, number, percent } from "./dom.js";
import { largest } from "./statistics.js";

const FEW_DOCUMENTS = 20; // A period with fewer sets no scale, and its point is hollow.

const isThin = (cell) => cell.total < FEW_DOCUMENTS;
const canvas = (...shapes) =>
  element(
    "svg",
    { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": "true" },
    shapes,
  );
const line = (points) =>
  `M${points.map(([x, y]) => `${x.toFixed(4)} ${(1 - y).toFixed(4)}`).join("L")}`;

// Round values from at most `low` to at least `high`.
export function ticks(low, high, leastStep = 0) {
  const rough = Math.max((high - low || Math.abs(high) || 1) / 4, leastStep);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.floor(low / step);
  const length = Math.max(2, Math.ceil(high / step - 1e-9) - first + 1);
  return Array.from({ length }, (_, place) => Number(((first + place) * step).toPrecision(10)));
}

export const percentTick = (share) => `${Number((100 * share).toPrecision(10))}%`;

export const describeCell = (cell) =>
  cell.total === undefined
    ? percent(cell.share)
    : `${number(cell.count)} of ${number(cell.total)} · ${percent(cell.share)}`;
export const describeRange = (cell) => `${percent(cell.low)} to ${percent(cell.high)}`;

// Axes around a plot. `names` stand at equal steps along the bottom.
function frame(label, names, yTicks, format, ...contents) {
  const every = Math.ceil(names.length / (innerWidth < 700 ? 3 : 6));
  const gridLines = yTicks.map((tick, place) =>
    element(
      "div",
      { class: "tick", style: `bottom: ${cssPercent(place / (yTicks.length - 1))}` },
      element("span", {}, format(tick)),
    ),
  );
  const xLabels = names.map(
    (name, place) =>
      place % every === 0 &&
      element(
        "span",
        { class: "step", style: `left: ${cssPercent((place + 0.5) / names.length)}` },
        name,
      ),
  );
  return element(
    "div",
    { class: "plot", role: "img", "aria-label": label },
    gridLines,
    xLabels,
    contents,
  );
}

// Strips that name their period under the pointer.
const strips = (titles, inside) =>
  box(
    "strips",
    titles.map((title, place) => element("div", { title }, inside(place))),
  );

function shareScale(cells) {
  const solid = cells.filter((cell) => !isThin(cell));
  return largest(solid.length > 1 ? solid : cells, (cell) => cell.high ?? cell.share) || 0.01;
}

// The share as a line, in the band of its interval. Empty periods are passed over.
function shareShapes(cells, top, colour) {
  const points = (key) =>
    cells.flatMap((cell, place) =>
      cell.total === 0 ? [] : [[(place + 0.5) / cells.length, Math.min(cell[key] / top, 1)]],
    );
  return canvas(
    "high" in cells[0] &&
      element("path", {
        class: "band",
        fill: colour,
        d: line([...points("high"), ...points("low").reverse()]),
      }),
    element("path", { class: "line", stroke: colour, d: line(points("share")) }),
  );
}

export const sparkline = (cells, colour) =>
  box("sparkline", shareShapes(cells, shareScale(cells), colour));

export function shareChart(names, cells, colour) {
  const yTicks = ticks(0, shareScale(cells));
  const top = yTicks.at(-1);
  const point = (place) =>
    cells[place].total !== 0 &&
    element("i", {
      class: isThin(cells[place]) ? "point hollow" : "point",
      style: `bottom: ${cssPercent(Math.min(cells[place].share / top, 1))}; color: ${colour}`,
    });
  return frame(
    "The topic's share of each period",
    names,
    yTicks,
    percentTick,
    shareShapes(cells, top, colour),
    strips(
      cells.map((cell, place) => `${names[place]}: ${describeCell(cell)}`),
      point,
    ),
  );
}

export function countChart(names, counts) {
  const yTicks = ticks(0, largest(counts), 1);
  const column = (place) =>
    element("i", {
      class: "column",
      style: `height: ${cssPercent(counts[place] / yTicks.at(-1))}`,
    });
  return box(
    "low",
    frame(
      "Documents in each period",
      names,
      yTicks,
      number,
      strips(
        counts.map((count, place) => `${names[place]}: ${number(count)}`),
        column,
      ),
    ),
  );
}

export function lineChart(label, names, values) {
  const yTicks = ticks(Math.min(...values), Math.max(...values));
  const [low, high] = [yTicks[0], yTicks.at(-1)];
  const points = values.map((value, place) => [
    (place + 0.5) / values.length,
    (value - low) / (high - low),
  ]);
  return box(
    "low",
    frame(
      label,
      names,
      yTicks,
      String,
      canvas(element("path", { class: "line", stroke: "currentColor", d: line(points) })),
    ),
  );
}

// A share as a bar with whiskers, on a scale that ends at `top`, and a mark for the `usual` share.
export function intervalBar(cell, top, colour, usual) {
  const at = (share) => cssPercent(Math.min(share / top, 1));
  return box(
    "interval",
    element("i", { class: "value", style: `width: ${at(cell.share)}; background: ${colour}` }),
    element("i", { class: "usual", style: `left: ${at(usual)}` }),
    "high" in cell &&
      element("i", {
        class: "whiskers",
        title: `95% interval: ${describeRange(cell)}`,
        style: `left: ${at(cell.low)}; right: calc(100% - ${at(cell.high)})`,
      }),
  );
}
