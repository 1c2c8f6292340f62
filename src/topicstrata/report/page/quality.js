// The scores and what they mean, specialization by level, and the training curves.

const MEANINGS = {
  npmi: "Coherence: how often a topic's top words share a document. Higher is better.",
  npmi_strict: "The same, but a pair that never meets scores −1 instead of 0.",
  npmi_by_level: "Coherence of each level, coarse to fine.",
  tu: "Uniqueness: 1 if no word is listed by two topics.",
  diversity: "The share of distinct words among all top-15 words.",
  tree_npmi: "How well each topic's words go with its parent's. Higher is better.",
  clnpmi: "The same, for each parent's two strongest children.",
  clnpmi_published: "That score as the paper's code computes it.",
  overlap: "Words that a parent shares with its two strongest children. Lower is better.",
  pcc: "Parent–child coherence, with a charge for shared words. Higher is better.",
  pcd: "How much parents differ from their children. Higher is better.",
  pncd: "How much parents differ from others' children. Higher is better.",
  sd: "How much siblings differ from each other. Higher is better.",
  relation_npmi: "How well the words of related topics go together. Higher is better.",
  perplexity: "Surprise at one half of a document, given the other. Lower is better.",
  top_share: "The mean share of a document's strongest topic.",
  nmi_by_level: "Agreement of documents' strongest topics with their labels, from 0 to 1.",
  cluster_nmi: "Agreement of the model's document clusters with the labels.",
  purity: "The share of documents that carry their topic's commonest label.",
  accuracy: "How often a label is predicted rightly from topic shares.",
};

function smallChart(parent, title, traces, layout) {
  const chart = element("div", { className: "chart short" });
  parent.append(element("div", {}, element("h3", {}, title), chart));
  return () => plot(chart, traces, layout);
}

function qualityView(view) {
  const { scores, epochs } = data;
  const figure = (value) => value.toFixed(value > 100 ? 0 : 3);
  const rows = Object.keys(MEANINGS).filter((key) => key in scores).map((key) => element("tr", {},
    element("td", {}, key.replaceAll("_", " ")),
    element("td", {}, [scores[key]].flat().map(figure).join(" / ")),
    note(MEANINGS[key], "td")));
  const charts = element("div", { className: "pair" });
  view.append(charts);
  if (rows.length) {
    const caveat = scores.reference_split === "train" ? " Scores on new documents are usually lower." : "";
    view.append(element("h3", {}, "Scores"),
      note(`Measured on the ${scores.reference_split} documents.${caveat}`),
      element("table", { className: "scores" }, rows));
  }

  const drawings = [];
  if (scores.specialization?.length > 1) {
    drawings.push(smallChart(charts, "Specialization by level", [{ type: "bar", y: scores.specialization }],
      { xaxis: axis("Level, coarse to fine", { dtick: 1 }), yaxis: axis("Distance from the corpus") }));
  }
  if (epochs.length) {
    const terms = Object.keys(epochs[0]).filter((key) => !["epoch", "seconds"].includes(key));
    const curves = terms.map((name) =>
      ({ name, mode: "lines", x: epochs.map((each) => each.epoch), y: epochs.map((each) => each[name]) }));
    drawings.push(smallChart(charts, "Training", curves,
      { showlegend: true, legend: { font: { size: 10 } }, xaxis: axis("Epoch"), yaxis: axis("Loss per document") }));
  }
  drawings.forEach((draw) => draw());
  return () => {};
}
