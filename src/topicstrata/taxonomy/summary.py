"""A taxonomy, and what it says of a corpus, as plain data for the explorer and the figures.

Topics are referred to by their numbers, which are their places in `topics`.
"""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from topicstrata.fitting.fitted import Fitted
from topicstrata.hierarchy import strongest
from topicstrata.report.figures import N_RELATIONS
from topicstrata.report.layout import topic_map
from topicstrata.taxonomy.page_rows import PageRows
from topicstrata.taxonomy.results import Results
from topicstrata.taxonomy.tree import Taxonomy

N_WORDS, N_RELATED, N_CURVE_POINTS = 30, 8, 200
MOST_QUOTE_BYTES = 4_000_000  # With `MOST_RANKED`, it keeps the page under 10 MB.
QUOTE_OVERHEAD = 60  # Bytes of JSON around a quote's id and text.
CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
NUDGE = 0.01  # Between topics that would lie on one point of the map, as the parts of a split do.


def lay_out(fitted: Fitted, umap: bool = False) -> dict[str, Any]:
    """The slow part of the page, for the model's own topics. A run keeps it through edits."""
    return {"map": topic_map(np.concatenate(fitted.hierarchy.topic_word), umap)}


def summarize(
    taxonomy: Taxonomy, results: Results | None, laid_out: dict[str, Any]
) -> dict[str, Any]:
    """`laid_out` is from `lay_out`. Without `results`, there are only the topics."""
    topics = _topics(taxonomy, results.coherence if results else [], laid_out["map"])
    summary: dict[str, Any] = {
        "state": taxonomy.state,
        "isReshaped": taxonomy.is_reshaped,
        "model": taxonomy.fitted.name,
        "topics": topics,
        "forms": _forms(taxonomy.fitted, topics),
        "relations": _relations(taxonomy),
        "map": laid_out["map"] and laid_out["map"]["method"],
        "epochs": _epochs(taxonomy.fitted),
        "scores": results.scores if results else {},
        "statistics": results.statistics if results else {},
    }
    if results is None:
        return summary | {"documents": None, "groupings": [], "quotes": []}
    rows = PageRows(taxonomy, results)
    groupings = [*rows.coded_groupings(), *_groupings_of_format_1(taxonomy, results)]
    return summary | {
        "documents": rows.documents(),
        "groupings": [grouping for grouping in groupings if len(grouping["values"]) > 1],
        "quotes": _quotes(taxonomy, results, rows.row_of),
    }


def _topics(
    taxonomy: Taxonomy, coherence: list[float], laid_map: dict[str, Any] | None
) -> list[dict[str, Any]]:
    """An edited topic has the mean coherence and position of those that it is made of."""
    measures = {"coherence": coherence} if len(coherence) else {}
    if laid_map:
        measures["x"], measures["y"] = np.transpose(laid_map["points"]).tolist()
    own = "id", "level", "parent", "name", "description", "size"
    topics, n_before = [], Counter[tuple[int, ...]]()
    for topic in taxonomy.topics:
        words = dict(taxonomy.weighted_words(topic, N_WORDS))
        entry = {name: getattr(topic, name) for name in own}
        entry["words"], entry["weights"] = list(words), list(map(_rounded, words.values()))
        for name, values in measures.items():
            entry[name] = _rounded(sum(values[x] * weight for x, weight in topic.mix.items()))
        if laid_map:
            entry["y"] += math.copysign(NUDGE * n_before[*topic.mix], 0.5 - entry["y"])
            n_before[*topic.mix] += 1
        topics.append(entry)
    return topics


def _forms(fitted: Fitted, topics: list[dict[str, Any]]) -> list[list[str]]:
    """For the search: each word on the page that has other forms, followed by them."""
    entries = {x for topic in topics for x in topic["words"]}
    shown = {word for entry in entries for word in entry.split()}
    forms = defaultdict(list)
    for form, word in fitted.tokenizer.forms.items():
        if word in shown:
            forms[word].append(form)
    return [[word, *others] for word, others in forms.items()]


def _relations(taxonomy: Taxonomy) -> list[tuple[int, int, float]]:
    """Each level's strongest and each topic's, as (topic, other, weight)."""
    relations = []
    for level in range(taxonomy.n_levels):
        if (weights := taxonomy.relations(level)) is not None:
            start = taxonomy.numbers[taxonomy.level(level)[0].id]
            # The matrix holds each relation twice.
            is_kept = weights >= np.sort(weights, axis=None)[-2 * N_RELATIONS :][0]
            np.put_along_axis(is_kept, strongest(weights, N_RELATED), True, 1)
            pairs = np.argwhere(np.triu((is_kept | is_kept.T) & (weights > 0), 1)).tolist()
            relations += [(start + a, start + b, _rounded(weights[a, b])) for a, b in pairs]
    return relations


def _epochs(fitted: Fitted) -> list[dict[str, float]]:
    epochs = [
        {"epoch": number} | {name: _rounded(x) for name, x in terms.items() if math.isfinite(x)}
        for number, terms in enumerate(fitted.history, 1)
        if "loss" in terms
    ]
    return epochs[:: len(epochs) // N_CURVE_POINTS + 1]


def _groupings_of_format_1(taxonomy: Taxonomy, results: Results) -> Iterator[dict[str, Any]]:
    """It kept only each topic's mean shares."""
    for name, kept in results.group_shares.items():
        shares = [np.sum([kept["shares"][x] for x in y.mix], 0).tolist() for y in taxonomy.topics]
        unit = "period" if name == "date" else None
        yield {"name": name, "unit": unit, "values": kept["names"], "shares": shares}


def _quotes(taxonomy: Taxonomy, results: Results, row_of: np.ndarray) -> list[dict[str, Any]]:
    """Every leaf's best, then every leaf's second best, for as long as there is room."""
    pool = sorted(results.quotes, key=lambda quote: quote.rank)
    leaves = results.leaves_of(taxonomy, pool)
    quotes, room = [], MOST_QUOTE_BYTES
    for (row, rank, text), leaf in zip(pool, leaves, strict=True):
        if leaf < 0:
            continue
        own_id, text = str(results.ids[row]), text and _printable(text)
        room -= len(f"{own_id}{text}".encode()) + QUOTE_OVERHEAD
        if room < 0:
            break
        shown = {"id": own_id, "text": text}
        quotes.append({"leaf": leaf, "row": int(row_of[row]), "rank": rank} | shown)
    return quotes


def _printable(text: str) -> str:
    return unicodedata.normalize("NFC", CONTROL_CHARACTERS.sub(" ", text))


def _rounded(value: float) -> float:
    return float(f"{value:.4g}")
