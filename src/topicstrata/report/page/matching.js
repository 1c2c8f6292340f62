// What a query finds among the topics' names and words, and in the excerpts.

import { data } from "./data.js";
import { tree } from "./session.js";
import { descending, largest, sum } from "./statistics.js";

const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;
const LETTER = "[\\p{L}\\p{M}\\p{N}]";
const ENDINGS = "(?:e|es|s|ed|ing|ings|y|ies|ied)";

// Lower case without accents. The length stays, so a place in the result is a place in the text.
function fold(text) {
  const plain = (letter) => {
    const base = letter.normalize("NFKD").replace(/[\u0300-\u036f]/g, "");
    return base.length === letter.length ? base : letter;
  };
  return text.replace(/[^\0-~\p{sc=Han}]/gu, plain).toLowerCase();
}

const wordsOf = (text) => fold(text.normalize("NFC")).match(new RegExp(`${LETTER}+`, "gu")) ?? [];

// The forms that the run counted as one word, by each of them.
const FORMS = new Map(
  data.forms
    .map((forms) => forms.map((form) => wordsOf(form).join(" ")).filter(Boolean))
    .flatMap((forms) => forms.map((form) => [form, forms])),
);

// A word in any of its forms: those that the run knows, and those with regular English endings.
function anyForm(word) {
  const stem = word
    .replace(new RegExp(`(?<=...)(?<!s(?=s$))${ENDINGS}$`), "")
    .replace(/([^aeiouls\d])\1$/, "$1");
  const regular = `${stem}(?:${stem.at(-1)}?${ENDINGS})?`;
  return `(?:${[word, regular, ...(FORMS.get(word) ?? [])].join("|")})`;
}

// Words that must follow each other. The last may be half typed, and then matches less surely.
class Term {
  constructor(words) {
    const isUnspaced = UNSPACED.test(words.join(""));
    const [before, after] = isUnspaced ? ["", ""] : [`(?<!${LETTER})`, `(?!${LETTER})`];
    const forms = isUnspaced ? words : words.map(anyForm);
    const gap = `[^\\p{L}\\p{N}]${isUnspaced ? "*" : "+"}`;
    this.whole = new RegExp(before + forms.join(gap) + after, "u");
    this.begun = new RegExp(
      before + [...forms.slice(0, -1), words.at(-1)].join(gap) + (after && `${LETTER}*`),
      "u",
    );
    // Every match holds one of these, which are far quicker to look for.
    this.clues = [words[0].slice(0, 2), ...(FORMS.get(words[0]) ?? [])];
  }

  find(folded) {
    return (
      this.clues.some((clue) => folded.includes(clue)) &&
      (this.whole.exec(folded) ?? this.begun.exec(folded))
    );
  }

  score(folded) {
    if (!this.find(folded)) return 0;
    return this.whole.test(folded) ? 1 : 0.3;
  }
}

// Chinese has no spaces, so a query is cut into words as a reader would cut it.
function segment(word) {
  if (!UNSPACED.test(word) || !Intl.Segmenter) return [word];
  return [...new Intl.Segmenter("zh", { granularity: "word" }).segment(word)].map(
    (piece) => piece.segment,
  );
}

function termsOf(query) {
  return query.split(/["“”]/).flatMap((piece, place) => {
    const words = wordsOf(piece);
    const isQuoted = place % 2 && words.length;
    return isQuoted ? [new Term(words)] : words.flatMap(segment).map((word) => new Term([word]));
  });
}

// Texts are folded once, and not at every key.
const foldedTexts = new WeakMap();

function onceFor(owner, make) {
  if (!foldedTexts.has(owner)) foldedTexts.set(owner, make());
  return foldedTexts.get(owner);
}

// A name counts for more than a word, and a top word for more than a lesser one.
function topicScore(topic, term) {
  const [name, description, ...words] = onceFor(topic, () =>
    [topic.name, topic.description, ...topic.words].map(fold),
  );
  const inWords = largest(words, (word) => term.score(word) / (1 + words.indexOf(word) / 4));
  return 2 * term.score(name) + 0.5 * term.score(description) + Math.max(inWords, 0);
}

const quoteScore = (quote, term) => term.score(onceFor(quote, () => fold(quote.text)));

// The items that have every term, best first. If none has, those that have any, and `isPartial`.
function bestMatches(items, score, terms, phrase) {
  const found = items
    .map((item) => ({ item, scores: terms.map((term) => score(item, term)).filter(Boolean) }))
    .filter(({ scores }) => scores.length);
  const complete = found.filter(({ scores }) => scores.length === terms.length);
  const kept = complete.length ? complete : found;
  for (const match of kept) match.total = sum(match.scores) + score(match.item, phrase);
  const ranked = descending(kept, ({ total }) => total).map(({ item }) => item);
  return { items: ranked, isPartial: !complete.length };
}

export function findMatches(query) {
  const [terms, none] = [termsOf(query), { items: [] }];
  const named = tree.byId.get(query.trim().toUpperCase());
  if (named || !terms.length)
    return { topics: named ? { items: [named] } : none, quotes: none, terms };
  const phrase = new Term(wordsOf(query));
  const quotable = data.quotes.filter((quote) => quote.text && tree.homes[quote.leaf]);
  return {
    topics: bestMatches(tree.topics, topicScore, terms, phrase),
    quotes: bestMatches(quotable, quoteScore, terms, phrase),
    terms: [phrase, ...terms],
  };
}

// The [start, end] of each term's first match in a text, in order and without overlaps.
export function spansOf(terms, text) {
  const spans = terms
    .map((term) => term.find(fold(text)))
    .filter(Boolean)
    .map((match) => [match.index, match.index + match[0].length])
    .sort((a, b) => a[0] - b[0] || b[1] - a[1]);
  return spans.filter(([start], place) => spans.slice(0, place).every(([, end]) => end <= start));
}
