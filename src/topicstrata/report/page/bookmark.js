// A drawing replaces the page's elements. A bookmark finds the new one that has an old one's key.

export class Bookmark {
  constructor(node) {
    this.region = node?.closest("#view, #topic, #tabs, #edits");
    this.key = this.region && node.dataset.key;
    if (!this.key) return;
    this.rank = this.candidates().indexOf(node);
    this.top = node.getBoundingClientRect().top;
    this.caret = node.selectionStart;
  }

  candidates() {
    const keyed = [...this.region.querySelectorAll("[data-key]:not(:disabled)")];
    return keyed.filter((node) => node.dataset.key === this.key);
  }

  find() {
    const candidates = this.key ? this.candidates() : [];
    return candidates[this.rank] ?? candidates[0];
  }

  // Puts it back at the height of the window where it was.
  restoreScroll() {
    const node = this.find();
    if (node) scrollBy(0, node.getBoundingClientRect().top - this.top);
  }

  // Returns whether it is still there.
  restoreFocus() {
    const node = this.find();
    node?.focus({ preventScroll: true });
    if (this.caret != null) node?.setSelectionRange(this.caret, this.caret);
    return Boolean(node);
  }
}

// Safari gives no focus to a link or a button that is clicked.
export function focusClicked({ target }) {
  target.closest("a[data-key], button[data-key]")?.focus({ preventScroll: true });
}
