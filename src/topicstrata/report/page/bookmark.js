// A drawing replaces the page's elements. A bookmark finds the new one that has an old one's key.

const CONTROLS = "a:not([tabindex]), button:not(:disabled), select, input";

export class Bookmark {
  constructor(node) {
    this.region = node?.closest("#view, #topic, #tabs, #edits");
    if (!this.region) return;
    // A button for more stands for the first of what it shows, which takes its place.
    this.key = !node.matches(".more") && node.dataset.key;
    this.rank = this.sameKey().indexOf(node);
    this.position = this.all(CONTROLS).indexOf(node);
    this.top = node.getBoundingClientRect().top;
    this.caret = node.selectionStart;
  }

  all(selector) {
    return [...(this.region?.querySelectorAll(selector) ?? [])];
  }

  sameKey() {
    return this.all("[data-key]:not(:disabled)").filter((node) => node.dataset.key === this.key);
  }

  find() {
    return this.sameKey()[this.rank] ?? this.sameKey()[0];
  }

  // Puts it back at the height of the window where it was.
  restoreScroll() {
    const node = this.find();
    if (node) scrollBy(0, node.getBoundingClientRect().top - this.top);
  }

  // Gives the focus to it, or else to what has taken its place. Returns whether anything has it.
  restoreFocus() {
    const node = this.find() ?? this.all(CONTROLS)[this.position];
    node?.focus({ preventScroll: true });
    if (this.caret != null) this.find()?.setSelectionRange(this.caret, this.caret);
    return Boolean(node);
  }
}

// Safari gives no focus to a link or a button that is clicked.
export function focusClicked({ target }) {
  target.closest("a[data-key], button[data-key]")?.focus({ preventScroll: true });
}
