// The hierarchy as nested tiles.

function tint(colour, strength) {
  const channels = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
  return `rgb(${channels.map((value) => Math.round(255 - strength * (255 - value)))})`;
}

function treeView(view) {
  const chart = element("div", { className: "chart" });
  view.append(note("Area is share of the corpus. Click a tile to open it, and a heading to go back up."), chart);
  const parents = new Set(topics.map((topic) => topic.parent));

  // Opens the chosen topic, or the parent of a leaf, and shows two levels below it if they fit.
  function draw() {
    const chosen = state.topic;
    const opened = !chosen ? "" : parents.has(chosen.id) ? chosen.id : chosen.parent;
    const below = childrenOf(opened);
    chart.style.minHeight = `${(below.length * 5000) / chart.clientWidth}px`;
    const nTiles = below.flatMap((topic) => childrenOf(topic.id)).length;
    const depth = nTiles * 11000 < chart.clientWidth * chart.clientHeight ? 2 : 1;
    const lastLevel = below[0].level + depth - 1;
    const label = (topic) => parents.has(topic.id) && topic.level < lastLevel
      ? `<b>${plain(topic.name)}</b>`
      : topic.name.split(/,? /).map(plain).join("<br>");
    return plot(chart, [{
      type: "treemap",
      ids: ["all", ...topics.map((topic) => topic.id)],
      parents: ["", ...topics.map((topic) => topic.parent || "all")],
      labels: ["All topics", ...topics.map(label)],
      values: [0, ...topics.map((topic) => (parents.has(topic.id) ? 0 : topic.size))],
      hovertext: ["All topics", ...topics.map((topic) =>
        `<b>${topic.id} · ${percent(topic.size)}</b><br>${plain(topic.words.slice(0, 8).join(" "))}`)],
      hoverinfo: "text",
      level: opened || "all",
      maxdepth: depth + 1,
      textfont: { size: 14, color: INK },
      textposition: "middle center",
      tiling: { pad: 3 },
      marker: {
        colors: ["#fff", ...topics.map((topic) => tint(topic.colour, Math.max(0.14, 0.55 - 0.22 * topic.level)))],
        pad: { t: 24, l: 4, r: 4, b: 4 },
        cornerradius: 5,
        line: {
          color: ["#fff", ...topics.map((topic) => (topic === chosen ? INK : "#fff0"))],
          width: 2,
        },
      },
    }], { height: chart.clientHeight, margin: { l: 0, r: 0, t: opened ? 26 : 0, b: 0 } });
  }

  draw().then(() => chart.on("plotly_treemapclick", ({ points: [{ id }] }) => {
    const isOpen = id === chart.data[0].level && byId.has(id);
    go({ topic: byId.get(isOpen ? byId.get(id).parent : id) ?? null });
    return false;
  }));
  return draw;
}
