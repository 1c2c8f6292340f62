// The frame of the page. A view draws itself, and returns what to call when the selection changes.

const VIEWS = new Map([
  ["tree", treeView],
  data.networks.length && ["relations", relationsView],
  data.map && ["map", mapView],
  (data.epochs.length || data.scores.npmi !== undefined) && ["quality", qualityView],
  Object.keys(data.corpus.groups ?? {}).length && ["groups", groupsView],
].filter(Boolean));
const fill = (id, ...children) => document.getElementById(id).replaceChildren(...children);
let shown = null;

function render() {
  fill("tabs", ...[...VIEWS.keys()].map((name) => element("button",
    { onclick: () => go({ view: name }), ariaCurrent: name === state.view || null },
    name[0].toUpperCase() + name.slice(1))));
  fill("topic", ...describe(state.topic));
  document.getElementById("topic").scrollTop = 0;
  document.getElementById("matches").hidden = true;
  if (shown?.name === state.view) return void shown.update();
  document.querySelectorAll(".js-plotly-plot").forEach((chart) => Plotly.purge(chart));
  fill("view");
  shown = { name: state.view, update: VIEWS.get(state.view)(document.getElementById("view")) };
}

function go(change) {
  Object.assign(state, change);
  const address = new URLSearchParams({ view: state.view, ...(state.topic && { topic: state.topic.id }) });
  // A page inside a notebook has no address of its own.
  if (location.protocol !== "about:") history.pushState(null, "", `#${address}`);
  render();
}

function followAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  state.view = VIEWS.has(address.get("view")) ? address.get("view") : "tree";
  state.topic = byId.get(address.get("topic")) ?? null;
  render();
}

const statistics = data.corpus.statistics;
const sizes = Array.from({ length: topics.at(-1).level + 1 },
  (_, level) => topics.filter((topic) => topic.level === level).length);
document.title = statistics ? `Topics of ${statistics.name}` : "Topics";
fill("title", document.title);
fill("subtitle", [
  `${sizes.join(" / ")} topics`,
  data.model,
  statistics && `${statistics.train_documents.toLocaleString("en")} documents`,
].filter(Boolean).join(" · "));
fill("privacy", data.corpus.documents?.flat().some((each) => each.excerpt)
  ? "This page contains excerpts of documents. Share it as you would share them."
  : "This page contains no excerpts of documents.");

const box = document.getElementById("search");
box.oninput = box.onfocus = () => search(box.value);
box.addEventListener("keydown", ({ key }) => {
  if (key === "Enter") document.querySelector("#matches:not([hidden]) button")?.click();
});
addEventListener("popstate", followAddress);
followAddress();
