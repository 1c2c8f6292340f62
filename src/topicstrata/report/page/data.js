// What the run wrote into the page. `taxonomy/summary.py` describes it.

import { slot } from "./dom.js";

export const data = JSON.parse(slot("data").textContent);

async function unpack(packed, Integers) {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = text.charCodeAt(at);
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  return new Integers(await new Response(stream).arrayBuffer());
}

export const documents = data.documents && {
  ...data.documents,
  ranked: await unpack(data.documents.ranked, Int16Array),
  paths: data.documents.paths && (await unpack(data.documents.paths, Int16Array)),
  poor: data.documents.poor && (await unpack(data.documents.poor, Uint8Array)),
  weights: data.documents.weights && (await unpack(data.documents.weights, Int32Array)),
};
// In a very large corpus, one row stands for all the documents that are alike to the page.
export const weightOf = (row) => documents.weights?.[row] ?? 1;

// A grouping is a label column or, if it has a `unit`, the periods of time.
export const groupings = await Promise.all(
  data.groupings.map(async (grouping) => ({
    ...grouping,
    codes: grouping.codes && (await unpack(grouping.codes, Int32Array)),
  })),
);
export const labelColumns = groupings.filter((grouping) => !grouping.unit);
export const periods = groupings.find((grouping) => grouping.unit);

export const leafLevel = data.topics.at(-1).level;
export const hasExcerpts = data.quotes.some((quote) => quote.text);
