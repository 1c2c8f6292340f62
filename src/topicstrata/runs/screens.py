"""What the commands tell the user."""

import shlex
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.text import Text
from rich.tree import Tree

from topicstrata.data.corpus import Corpus
from topicstrata.support.spreadsheet import MAX_DOCUMENTS
from topicstrata.support.terminal import plain, say
from topicstrata.taxonomy.drift import changed
from topicstrata.taxonomy.edits import Topic
from topicstrata.taxonomy.placement import Placement, census
from topicstrata.taxonomy.tree import Taxonomy

N_LINES = 24  # Of the tree's top, so that it and what follows fit one screen.
N_WORDS, N_CHANGES = 8, 5


def show_input(account: list[str], corpus: Corpus) -> None:
    for sentence in account:
        say(sentence)
    figures = corpus.statistics()
    languages = " and ".join(corpus.tokenizer.languages)
    say(f"Language: {languages}. The vocabulary has {len(corpus.vocabulary):,} words.")
    if share := figures["share_in_repeated_lines"]:
        say(f"{share:.1%} of the words are in repeated lines, which are learned from once.")


def show_top(taxonomy: Taxonomy, placed: Placement) -> None:
    """The top level by name, and as many of the largest topics under it as there is room for."""
    counts, n_documents = placed.counts(len(taxonomy.topics)), len(placed.topics)
    order = [x for x in taxonomy.depth_first(counts) if counts[x]]
    roots = [x for x in order if taxonomy.parents[x] < 0]
    n_children = (N_LINES - len(roots)) // len(roots) - 1
    sizes = " / ".join(str(len(taxonomy.level(level))) for level in range(taxonomy.n_levels))
    top = Tree(Text(f"{sizes} topics in {n_documents:,} documents", "bold"))

    def add(branch: Tree, members: list[int], most: int) -> list[Tree]:
        shown = members if len(members) <= most + 1 else members[:most]
        nodes = [branch.add(_line(taxonomy.topics[x], counts[x], n_documents)) for x in shown]
        if len(shown) < len(members):
            branch.add(Text(f"and {len(members) - len(shown)} more", "dim"))
        return nodes

    for root, node in zip(roots, add(top, roots, N_LINES), strict=False):
        if n_children > 1:
            add(node, [x for x in order if taxonomy.parents[x] == root], n_children)
    Console().print(top, "")


def show_notes(counts: Iterable[int], n_documents: int) -> None:
    """From how many documents have each of the `NOTES`."""
    n_unread, n_unfit = counts
    unfit = f"{n_unfit:,} ({n_unfit / max(n_documents, 1):.0%}) fit no topic"
    say(f"Of the documents, {unfit} and {n_unread:,} had no known word.")


def show_changes(before: Taxonomy, after: Taxonomy) -> None:
    """As a diff of the two trees, and then the topics that only gained or lost most documents."""
    old, new = _described(before), _described(after)
    lines = [
        f"  {'-' if topic not in new else '+' if topic not in old else '~'} {line}"
        for topic, line in (old | new).items()
        if old.get(topic) != new.get(topic)
    ]
    if lines[N_LINES:]:
        lines[N_LINES - 1 :] = [f"  and {len(lines) - N_LINES + 1} more"]
    if (old_counts := census(before)) is not None and (counts := census(after)) is not None:
        moves = [
            (int(old_counts[before.numbers[topic]]) if topic in old else 0, int(count), topic)
            for topic, count in zip(after.numbers, counts, strict=True)
        ]
        for was, now, topic in sorted(moves, key=lambda x: -abs(x[1] - x[0]))[:N_CHANGES]:
            if was != now:
                lines.append(f"  {was:,} → {now:,} documents in {topic} {after[topic].name}")
    say("\n".join(lines))


def _described(taxonomy: Taxonomy) -> dict[str, str]:
    return {
        topic.id: f"{topic.id} {topic.name}" + (f" (under {topic.parent})" if topic.parent else "")
        for topic in taxonomy.topics
    }


def show_whole_tree(taxonomy: Taxonomy) -> None:
    nodes, words = {"": Tree(Text("Topics", "bold"))}, taxonomy.top_words(N_WORDS)
    for number in taxonomy.depth_first([topic.size for topic in taxonomy.topics]):
        topic, listed = taxonomy.topics[number], ", ".join(words[number])
        label = Text.assemble((f"{topic.id} {topic.size:.1%} ", "cyan"), plain(listed))
        nodes[topic.id] = nodes[topic.parent].add(label)
    Console().print(nodes[""], "")


def show_next_steps(folder: Path, example: str, n_documents: int) -> None:
    run = shlex.quote(str(folder))
    say(f"Saved in {folder}. Next:")
    say(f"  Browse and correct   open {folder / 'report.html'}")
    say(f'  Rename or merge      topicstrata edit {run} --rename {example} "Your name"')
    if n_documents <= MAX_DOCUMENTS:
        say(f"  Make a workbook      topicstrata export {run} --out themes.xlsx")
    else:
        say(f"  Export the texts     topicstrata export {run} --out themes.csv")
    say(f"  Sort new texts       topicstrata apply {run} NEW.csv --out topics.csv")


def show_drift(taxonomy: Taxonomy, before: np.ndarray, after: np.ndarray) -> None:
    """From two (n_topics,) counts of documents."""
    is_leaf = np.array([topic.level == taxonomy.n_levels - 1 for topic in taxonomy.topics])
    n_before, n_after = int(before[is_leaf].sum()), int(after[is_leaf].sum())
    moved = changed(before, n_before, after, n_after)
    if not len(moved):
        say("Against the fit, no topic grew or shrank by more than chance.")
    old, new = before / max(n_before, 1), after / max(n_after, 1)
    for title, sign in (("Grew", 1), ("Shrank", -1)):
        if found := [x for x in moved if sign * (new[x] - old[x]) > 0][:N_CHANGES]:
            say(f"{title} against the fit:")
        for x in found:
            topic = taxonomy.topics[x]
            say(f"  {old[x]:6.1%} → {new[x]:6.1%} {after[x]:>7,}  {topic.id}  {topic.name}")


def _line(topic: Topic, count: int, n_documents: int) -> Text:
    figures = f"  {count:,} ({count / n_documents:.0%})"
    return Text.assemble((f"{topic.id} ", "cyan"), plain(topic.name), (figures, "dim"))
