// The two views of labelled points: the relations and the map.

// Labels go, in order, wherever they cover no point and no earlier label. Zooming in shows more.
function placeLabels(chart, labels, points, ranges) {
  const [[left, right], [bottom, top]] = ranges;
  const [width, height] = [chart.clientWidth - 8, chart.clientHeight - 8];
  const pixels = ({ x, y }) => [(width * (x - left)) / (right - left), (height * (y - bottom)) / (top - bottom)];
  const pen = document.createElement("canvas").getContext("2d");
  pen.font = `600 11px ${getComputedStyle(document.body).fontFamily}`;
  const taken = points.map((point) => [...pixels(point), point.radius, point.radius]);
  return labels.flatMap((label) => {
    const [x, y] = pixels(label);
    const [w, h] = [pen.measureText(label.text).width / 2 + 2, 7];
    const gap = (label.radius ?? -1) + 1;
    const shifts = gap ? [[0, h + gap], [0, -h - gap], [w + gap, 0], [-w - gap, 0]] : [[0, 0]];
    const shift = shifts.find(([dx, dy]) =>
      Math.abs(x + dx - width / 2) + w < width / 2 && Math.abs(y + dy - height / 2) + h < height / 2 &&
      !taken.some((box) => Math.abs(x + dx - box[0]) < w + box[2] && Math.abs(y + dy - box[1]) < h + box[3]));
    if (!shift) return [];
    taken.push([x + shift[0], y + shift[1], w, h]);
    return {
      x: label.x, y: label.y, xshift: shift[0], yshift: shift[1], text: plain(label.text),
      showarrow: false, borderpad: 0, bgcolor: "#ffffffb0",
      font: { size: 11, color: gap ? INK : "#566173", weight: gap ? 600 : 400 },
    };
  });
}

// `scene()` gives the points, each with its topic, and any lines and further labels.
function scatter(chart, scene) {
  let zoom = null;
  function draw(reset) {
    if (reset) zoom = null;
    const { points, lines = [], words = [] } = scene();
    const ranges = zoom ?? ["x", "y"].map((name) => {
      const values = points.map((point) => point[name]);
      const [low, high] = [Math.min(...values), Math.max(...values)];
      return [low - 0.07 * (high - low || 1), high + 0.07 * (high - low || 1)];
    });
    const isChosen = (point) => point.topic === state.topic;
    const rank = (point) => 2 * isChosen(point) + point.topic.size;
    const names = [...points].sort((a, b) => rank(b) - rank(a));
    return plot(chart, [...lines, {
      mode: "markers",
      x: points.map((point) => point.x),
      y: points.map((point) => point.y),
      customdata: points.map((point) => point.topic.id),
      hovertext: points.map(({ topic }) => `<b>${topic.id}</b> ${plain(topic.words.slice(0, 6).join(" "))}`),
      hoverinfo: "text",
      marker: {
        opacity: 0.92,
        size: points.map((point) => 2 * point.radius),
        color: points.map((point) => point.colour),
        line: {
          color: points.map((point) => (isChosen(point) ? INK : "#fff")),
          width: points.map((point) => (isChosen(point) ? 3 : 1)),
        },
      },
    }], {
      xaxis: { visible: false, range: [...ranges[0]] },
      yaxis: { visible: false, range: [...ranges[1]] },
      annotations: placeLabels(chart, [...names, ...words], points, ranges),
    });
  }
  draw().then(() => {
    chart.on("plotly_click", ({ points: [point] }) => go({ topic: byId.get(point.customdata) }));
    chart.on("plotly_doubleclick", () => setTimeout(() => draw(true)));
    chart.on("plotly_relayout", (change) => {
      if (Object.keys(change).some((key) => key.includes("range["))) {
        zoom = [chart.layout.xaxis.range, chart.layout.yaxis.range];
      }
      setTimeout(() => chart.isConnected && draw());
    });
  });
  return draw;
}

function asPoint(topic, x, y, colour = topic.colour) {
  const text = topic.name.split(", ").slice(0, 2).join(" ");
  return { topic, x, y, colour, text, radius: 3 + 26 * Math.sqrt(topic.size) };
}

function relationsView(view) {
  let network = data.networks.at(-1);
  const chart = element("div", { className: "chart" });
  const [controls, ranking] = [element("div"), element("table")];
  view.append(controls, chart, element("h3", {}, "Strongest relations"), ranking);

  const draw = scatter(chart, () => {
    const nodes = new Map(network.nodes.map((node) => [node.id, node]));
    const line = (edge) => {
      const ends = [nodes.get(edge.id), nodes.get(edge.other)];
      const isChosen = ends.some((node) => node.id === state.topic?.id);
      return {
        mode: "lines", hoverinfo: "skip", x: ends.map((node) => node.x), y: ends.map((node) => node.y),
        line: { color: isChosen ? INK : "#8d98a970", width: 0.6 + (3 * edge.weight) / network.edges[0].weight },
      };
    };
    return {
      lines: network.edges.map(line),
      points: network.nodes.map(({ id, x, y, community }) =>
        asPoint(byId.get(id), x, y, COLOURS[community % COLOURS.length])),
    };
  });

  function show(level) {
    const previous = network;
    network = data.networks.find((candidate) => candidate.level === Number(level)) ?? network;
    const levels = data.networks.map((each) => [each.level, `Level ${each.level}`]);
    controls.replaceChildren(
      choice("Level", levels, network.level, show) || "",
      note("Colours are Louvain communities. Drag to zoom, and double-click to zoom out.", "span"));
    ranking.replaceChildren(...network.edges.slice(0, 25).map((edge) => element("tr", {},
      [edge.id, edge.other].map((id, end) =>
        element("td", {}, link(byId.get(id), end ? edge.weight.toFixed(3) : ""))))));
    return draw(network !== previous);
  }
  show(state.topic?.level);
  return () => show(state.topic?.level);
}

function mapView(view) {
  const chart = element("div", { className: "chart" });
  view.append(
    note(`Topics with similar words lie together (${data.map.method}). Drag to zoom in and see their words.`),
    chart);
  const points = topics.map((topic) => asPoint(topic, ...data.map.topics[topic.index]));
  const words = data.map.words.map(({ word, x, y }) => ({ text: word, x, y }));
  return scatter(chart, () => ({ points, words }));
}
