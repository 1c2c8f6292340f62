// The frame of the page. Any change draws all of it again, and the reader keeps their place.

import { Bookmark, focusClicked } from "./bookmark.js";
import { data, documents, hasExcerpts, labelColumns, periods } from "./data.js";
import { fill, plural, slot } from "./dom.js";
import { attempt } from "./editing.js";
import { groupsView } from "./groups.js";
import { mapView } from "./map.js";
import { overviewView } from "./overview.js";
import { topicPanel } from "./panel.js";
import { qualityView } from "./quality.js";
import { relationsView } from "./relations.js";
import { editBar, openEditsButton } from "./saving.js";
import { startSearch } from "./search.js";
import { findStaleEdits, isOurStorage, redo, restoreEdits, tree, undo } from "./session.js";
import { chosenTopic, followAddress, go, memory, place, redraw } from "./state.js";
import { treeView } from "./tree.js";
import { trendsView } from "./trends.js";
import { choosing, linkTo } from "./widgets.js";

// A view takes its width, and returns its elements.
const VIEWS = new Map(
  [
    ["overview", overviewView],
    ["tree", treeView],
    periods && ["trends", trendsView],
    labelColumns.length && ["groups", groupsView],
    data.relations.length && ["relations", relationsView],
    data.map && ["map", mapView],
    ["quality", qualityView],
  ].filter(Boolean),
);
const HEADED_BY_TOPIC = ["trends", "groups"];
const CHANGED_BY_TOPIC = [...HEADED_BY_TOPIC, "tree", "map"];

let drawn = {}; // The topic and the window's width at the last drawing.
let opener = null; // What chose the topic. It gets the focus back when the panel closes.

function draw() {
  if (!VIEWS.has(place.view)) place.view = "overview";
  const topic = chosenTopic();
  const tab = (view) =>
    linkTo(
      { view, level: null },
      { "data-key": view, "aria-current": view === place.view && "page" },
      view[0].toUpperCase() + view.slice(1),
    );
  const sizes = tree.levels.map((level) => level.length).join(" / ");
  fill(
    slot("subtitle"),
    documents && `${plural(documents.count, "document")} · `,
    `${sizes} topics`,
  );
  fill(slot("tabs"), [...VIEWS.keys()].map(tab));
  fill(slot("edits"), editBar());
  slot("topic").hidden = !topic;
  slot("topic").classList.toggle("raised", Boolean(memory.get("sheet")));
  fill(slot("topic"), topic && topicPanel(topic));
  if (topic?.id !== drawn.topic) slot("topic").scrollTop = 0;
  document.body.style.setProperty("--edits-height", `${slot("edits").offsetHeight}px`);
  fill(slot("view"), VIEWS.get(place.view)(slot("view").clientWidth));
  drawn = { topic: topic?.id, width: innerWidth };
}

// `change` is what the reader has just chosen, if anything.
function onRedraw({ detail: change }) {
  const [active, hadTopic] = [new Bookmark(document.activeElement), drawn.topic];
  const isFromView = active.region === slot("view");
  if (change?.topic && active.region !== slot("topic")) {
    // Where choosing a topic changes the view, the sheet stays low so that the change is seen.
    memory.set("sheet", !(isFromView && CHANGED_BY_TOPIC.includes(place.view)));
    opener = active;
  }
  if (change?.view) memory.set("sheet", false);
  draw();

  if (change?.topic && HEADED_BY_TOPIC.includes(place.view)) scrollTo(0, 0);
  else if (isFromView) active.restoreScroll();

  const isClosed = hadTopic && !drawn.topic;
  const focusTop = () =>
    (slot("topic").querySelector("h2") ?? slot("view")).focus({ preventScroll: true });
  if (change?.topic) focusTop();
  else if (active.region && !active.restoreFocus() && !(isClosed && opener?.restoreFocus()))
    focusTop();
}

function onPageKey(event) {
  if (event.target.closest("input, select, dialog")) return;
  const isUndoKey = (event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "z";
  if (isUndoKey) attempt(event.shiftKey ? redo : undo);
  else if (event.key === "/") slot("search").select();
  else if (event.key === "Escape" && chosenTopic()) go(choosing(null));
  else return;
  event.preventDefault();
}

document.title = data.statistics.name ? `Topics of ${data.statistics.name}` : "Topics";
fill(slot("title"), document.title);
fill(
  slot("footer"),
  hasExcerpts
    ? "This page contains excerpts of documents. Share it as you would share them. "
    : "This page contains no excerpts of documents. ",
  openEditsButton(),
);
addEventListener("redraw", onRedraw);
addEventListener("popstate", followAddress);
addEventListener("click", focusClicked, { capture: true });
addEventListener("keydown", onPageKey);
addEventListener("resize", () => innerWidth !== drawn.width && redraw());
addEventListener("storage", (event) => {
  if (!isOurStorage(event)) return;
  restoreEdits();
  redraw();
});
findStaleEdits();
restoreEdits();
followAddress();
startSearch();
