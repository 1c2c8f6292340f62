// Where the reader is. The address holds it, so that a link, a reload and Back all restore it.

import { tree } from "./session.js";

const NOWHERE = { view: "overview", topic: null, level: null, by: null, quote: null };

export const place = { ...NOWHERE };
// What is unfolded, typed or zoomed. It outlasts a drawing, but is not worth an address.
export const memory = new Map();

export const chosenTopic = () => tree.find(place.topic);
export const redraw = (detail) => dispatchEvent(new CustomEvent("redraw", { detail }));

export function addressOf(change) {
  const entries = Object.entries({ ...place, ...change }).filter(([, value]) => value !== null);
  return `#${new URLSearchParams(entries)}`;
}

export function go(change) {
  const address = addressOf(change);
  // A page inside a notebook has no address of its own.
  if (location.protocol !== "about:" && address !== location.hash)
    history.pushState(null, "", address);
  Object.assign(place, change);
  redraw(change);
}

export function followAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  for (const [key, otherwise] of Object.entries(NOWHERE))
    place[key] = address.get(key) ?? otherwise;
  redraw();
}

export function remember(key, value) {
  memory.set(key, value);
  redraw();
}
