// The reader's edits: made, undone, and kept in the browser until they are applied.

import { data } from "./data.js";
import { Refusal } from "./rules.js";
import { Taxonomy } from "./taxonomy.js";

// Each state of a run has its own entry, as a tab may still show the page that was here before.
const STORAGE_PREFIX = `topicstrata:${location.pathname}#`;
const STORAGE_KEY = STORAGE_PREFIX + data.state;

export let tree = new Taxonomy([]);
export const session = {
  edits: [],
  undone: [],
  saved: "[]", // The edits that were last saved to a file, as JSON.
  stale: [], // Files of the unsaved edits that were made before this page was rebuilt.
  isKept: true, // Whether the browser lets the page store anything.
};

export const isSaved = ({ edits, saved } = session) => saved === JSON.stringify(edits);
const wouldBeLost = (kept) => kept.edits.length > 0 && !isSaved(kept);
export const editsFile = () => ({ state: data.state, edits: session.edits });

// An impossible edit throws a `Refusal`, and changes nothing.
export function makeEdit(edit) {
  replaceEdits([...session.edits, edit], []);
}

export function undo() {
  if (session.edits.length)
    replaceEdits(session.edits.slice(0, -1), [...session.undone, session.edits.at(-1)]);
}

export function redo() {
  if (session.undone.length)
    replaceEdits([...session.edits, session.undone.at(-1)], session.undone.slice(0, -1));
}

export function markSaved() {
  session.saved = JSON.stringify(session.edits);
  store();
}

export function discardStale() {
  const { state } = session.stale.shift();
  withStorage((storage) => storage.removeItem(STORAGE_PREFIX + state));
}

export function openEdits(text) {
  const file = parse(text);
  if (typeof file?.state !== "string" || !Array.isArray(file.edits))
    throw new Refusal("This is not a file of edits.");
  if (file.state !== data.state) {
    const isSameFit = file.state.split("-")[0] === data.state.split("-")[0];
    throw new Refusal(
      isSameFit
        ? "These edits were made for another state of this run. It has been edited since, " +
            "or they have been applied."
        : "These edits were made for another run.",
    );
  }
  if (wouldBeLost(session)) throw new Refusal("Save or undo the edits in this page first.");
  replaceEdits(file.edits, []);
  markSaved();
}

// From an earlier visit, or from another tab.
export function restoreEdits() {
  const kept = parse(withStorage((storage) => storage.getItem(STORAGE_KEY)));
  if (!kept) return;
  tree = new Taxonomy(kept.edits);
  Object.assign(session, kept);
}

// On loading, when this page is the newest. Of earlier ones, only what would be lost is kept.
export function findStaleEdits() {
  withStorage((storage) => {
    for (const [key, text] of Object.entries(storage)) {
      if (key === STORAGE_KEY || !key.startsWith(STORAGE_PREFIX)) continue;
      const [state, kept] = [key.slice(STORAGE_PREFIX.length), JSON.parse(text)];
      if (wouldBeLost(kept)) session.stale.push({ state, edits: kept.edits });
      else storage.removeItem(key);
    }
  });
}

export const isOurStorage = (event) => event.key === STORAGE_KEY;

function replaceEdits(edits, undone) {
  tree = new Taxonomy(edits);
  Object.assign(session, { edits, undone });
  store();
}

function store() {
  const { edits, undone, saved } = session;
  withStorage((storage) => storage.setItem(STORAGE_KEY, JSON.stringify({ edits, undone, saved })));
}

// A page in a notebook, or in a strict browser, has no storage.
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    session.isKept = false;
    return null;
  }
}

function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}
