// Topic shares by the user's label, or over time.

function groupsView(view) {
  const groupings = Object.keys(data.corpus.groups);
  let grouping = groupings[0];
  const [controls, legend] = [element("div"), element("div", { className: "legend" })];
  const chart = element("div", { className: "chart" });
  view.append(controls, legend, chart);

  // Shows the chosen topic among its siblings, or else the top level.
  function draw() {
    const { names, shares } = data.corpus.groups[grouping];
    const top = childrenOf("").length > 1 ? "" : topics[0].id;
    const siblings = childrenOf(state.topic?.parent || top);
    const shown = (siblings.length ? siblings : topics).filter((topic, rank) => rank < 10 || topic === state.topic);
    const overTime = grouping === "date";
    const groups = names.map(plain);
    const room = Math.floor(chart.clientWidth / 13);
    const short = (name) => plain(name.length > room ? `${name.slice(0, room - 1)}…` : name);
    controls.replaceChildren(
      choice("Group by", groupings.map((name) => [name, `By ${name}`]), grouping, (name) => {
        grouping = name;
        draw();
      }) || "",
      note("Mean share of each group's documents. Choose a topic to see it among its siblings.", "span"));
    const colour = (rank) => COLOURS[rank] ?? INK;
    legend.replaceChildren(...shown.map((topic, rank) => link(topic, "", colour(rank))));
    const traces = shown.map((topic, rank) => ({
      name: plain(topic.name),
      meta: topic.id,
      opacity: !shown.includes(state.topic) || topic === state.topic ? 1 : 0.45,
      marker: { color: colour(rank) },
      hoverlabel: { namelength: -1 },
      ...(overTime
        ? { mode: "lines+markers", x: groups, y: shares[topic.index] }
        : { type: "bar", orientation: "h", y: groups, x: shares[topic.index] }),
    }));
    const byShare = axis("", { tickformat: ".0%", rangemode: "tozero" });
    const byGroup = axis("", overTime ? { type: "date" } : { type: "category", tickvals: groups, ticktext: names.map(short), autorange: "reversed" });
    chart.style.minHeight = `${overTime ? 0 : 16 * names.length + 60}px`;
    return plot(chart, traces, {
      barmode: "stack",
      xaxis: overTime ? byGroup : byShare,
      yaxis: overTime ? byShare : byGroup,
    });
  }
  draw().then(() => chart.on("plotly_click", ({ points: [point] }) => go({ topic: byId.get(point.data.meta) })));
  return draw;
}
