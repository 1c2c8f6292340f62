// The bar that marks edits, and the file that takes them to the command line.

import { box, button, element, note, plural, userText } from "./dom.js";
import { attempt, showDialog } from "./editing.js";
import {
  discardStale,
  editsFile,
  isSaved,
  markSaved,
  openEdits,
  redo,
  session,
  tree,
  undo,
} from "./session.js";
import { redraw } from "./state.js";

// The name differs from one round of edits to the next, so that an older file is not taken for it.
function fileName(file) {
  const hash = [...JSON.stringify(file)].reduce(
    (total, letter) => (31 * total + letter.codePointAt(0)) % 1679616,
    0,
  );
  return `edits-${hash.toString(36).padStart(4, "0")}.json`;
}

function download(file) {
  const href = URL.createObjectURL(
    new Blob([JSON.stringify(file, null, 2)], { type: "application/json" }),
  );
  element("a", { href, download: fileName(file) }).click();
}

const command = () => element("code", {}, `topicstrata edit RUN --from ${fileName(editsFile())}`);

function save() {
  download(editsFile());
  markSaved();
  redraw();
  showDialog(
    "Apply your edits to the run",
    element(
      "p",
      {},
      "Your browser has downloaded them. This command applies them, " +
        "and rewrites the tables and this page:",
    ),
    element("pre", {}, command()),
    note(
      "RUN is the run's folder. " +
        "Give the file's full path if it is not in the folder that you are in.",
    ),
    element(
      "ol",
      {},
      tree.descriptions.map((description) => element("li", {}, userText(description))),
    ),
  );
}

export function editBar() {
  const { edits, undone, isKept } = session;
  const [stale] = session.stale;
  const status = isSaved()
    ? [element("strong", {}, `${plural(edits.length, "edit")} saved, not yet applied. `), command()]
    : [
        element("strong", {}, `${plural(edits.length, "unsaved edit")}. `),
        userText(tree.descriptions.at(-1)),
      ];
  return [
    stale &&
      box(
        "notice",
        element(
          "p",
          {},
          `This page was rebuilt since you made ${plural(stale.edits.length, "unsaved edit")}. `,
          "Edits of another run, or of an earlier state of this one, cannot be applied.",
        ),
        box(
          "buttons",
          button("Download them", () => download(stale)),
          button("Discard them", () => attempt(discardStale)),
        ),
      ),
    edits.length + undone.length > 0 &&
      box(
        "notice",
        element(
          "p",
          {},
          edits.length ? status : "No edits.",
          !isKept && " This browser will not keep edits over a reload.",
        ),
        box(
          "buttons",
          button("Undo", () => attempt(undo), { disabled: !edits.length }),
          button("Redo", () => attempt(redo), { disabled: !undone.length }),
          button("Save edits", save, { disabled: !edits.length }),
        ),
      ),
  ];
}

export function openEditsButton() {
  const onchange = async () => {
    const text = await chooser.files[0].text();
    chooser.value = "";
    attempt(() => openEdits(text));
  };
  const chooser = element("input", { type: "file", accept: ".json", hidden: true, onchange });
  return [button("Open a file of edits", () => chooser.click(), { class: "inline" }), chooser];
}
