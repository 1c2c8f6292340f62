// The panel about the chosen topic, and the search box.

const part = (title, items) => (items.length ? [element("h3", {}, title), ...items] : []);

function wordBars(topic) {
  return topic.words.slice(0, 15).map((word, rank) => {
    const weight = topic.weights[rank];
    const style = `width: ${(100 * weight) / topic.weights[0]}%; background: ${topic.colour}`;
    return element("div", { className: "word" },
      element("bdi", {}, word), element("i", { style }), note(percent(weight), "span"));
  });
}

function relatedTo(topic) {
  return data.relations
    .filter((edge) => edge.id === topic.id || edge.other === topic.id)
    .slice(0, 5)
    .map((edge) => link(byId.get(edge.id === topic.id ? edge.other : edge.id), edge.weight.toFixed(3)));
}

function typicalOf(topic) {
  return (data.corpus.documents?.[topic.index] ?? []).map(({ id, share, excerpt }) =>
    element("blockquote", {}, note(`${id} · ${percent(share)} on this topic`),
      excerpt && element("p", { dir: "auto" }, excerpt)));
}

function describe(topic) {
  if (!topic) {
    return [
      element("h2", {}, "Choose a topic"),
      note("Pick one here or in any view, or search for a word."),
      ...part("Top level", childrenOf("").map((root) => link(root))),
    ];
  }
  const coherence = data.corpus.coherence?.[topic.index];
  const facts = [topic.id, `${percent(topic.size)} of the corpus`];
  if (coherence !== undefined) facts.push(`coherence ${coherence.toFixed(2)}`);
  return [
    element("h2", { dir: "auto" }, topic.name),
    note(facts.join(" · ")),
    ...part("Words", wordBars(topic)),
    ...part("Parent", topic.parent ? [link(byId.get(topic.parent))] : []),
    ...part("Children", childrenOf(topic.id).map((child) => link(child))),
    ...part("Related", relatedTo(topic)),
    ...part("Typical documents", typicalOf(topic)),
  ];
}

function search(query) {
  const terms = query.normalize("NFC").toLowerCase().split(/[\s,]+/).filter(Boolean);
  const match = (topic, term) => {
    const exact = topic.words.indexOf(term);
    if (exact >= 0) return 1 + topic.weights[exact];
    const rank = topic.words.findIndex((word) => word.startsWith(term));
    return rank >= 0 ? topic.weights[rank] + 1e-6 : 1e-7 * topic.name.toLowerCase().includes(term);
  };
  const found = topics
    .map((topic) => ({ topic, score: terms.reduce((all, term) => all * match(topic, term), 1) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, 30)
    .map(({ topic }) => link(topic, topic.id));
  const box = document.getElementById("matches");
  box.replaceChildren(...(found.length ? found : [note("No topic has this among its top words.")]));
  box.hidden = !terms.length;
}
