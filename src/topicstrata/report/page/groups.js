// Topic shares by the user's label, or over time.

function groupsView(view) {
  const groupings = Object.keys(data.corpus.groups);
  let grouping = groupings[0];
  const [controls, chart] = [element("div"), element("div", { className: "chart" })];
  view.append(controls, chart);

  // Shows the chosen topic among its siblings, or else the top level.
  function draw() {
    const { names, shares } = data.corpus.groups[grouping];
    const top = childrenOf("").length > 1 ? "" : topics[0].id;
    const siblings = childrenOf(state.topic?.parent || top);
    const shown = (siblings.length ? siblings : topics).filter((topic, rank) => rank < 10 || topic === state.topic);
    const overTime = grouping === "date";
    const groups = names.map(plain);
    controls.replaceChildren(
      choice("Group by", groupings.map((name) => [name, `By ${name}`]), grouping, (name) => {
        grouping = name;
        draw();
      }) || "",
      note("Mean share of each group's documents. Choose a topic to see it among its siblings.", "span"));
    const traces = shown.map((topic, rank) => ({
      name: plain(topic.name),
      meta: topic.id,
      opacity: !shown.includes(state.topic) || topic === state.topic ? 1 : 0.45,
      marker: { color: COLOURS[rank % COLOURS.length] },
      hoverlabel: { namelength: -1 },
      ...(overTime
        ? { mode: "lines+markers", x: groups, y: shares[topic.index] }
        : { type: "bar", orientation: "h", y: groups, x: shares[topic.index] }),
    }));
    const byShare = axis("", { tickformat: ".0%", rangemode: "tozero" });
    const byGroup = axis("", overTime ? { type: "date" } : { type: "category", dtick: 1, autorange: "reversed" });
    chart.style.minHeight = `${overTime ? 0 : 16 * names.length + 220}px`;
    return plot(chart, traces, {
      barmode: "stack",
      showlegend: true,
      legend: { orientation: "h", traceorder: "normal", xref: "container", x: 0, y: -0.06, yanchor: "top" },
      xaxis: overTime ? byGroup : byShare,
      yaxis: overTime ? byShare : byGroup,
    });
  }
  draw().then(() => chart.on("plotly_click", ({ points: [point] }) => go({ topic: byId.get(point.data.meta) })));
  return draw;
}
