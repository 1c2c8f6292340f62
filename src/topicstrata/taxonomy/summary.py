"""A taxonomy, and what it says of a corpus, as plain data for the explorer and the figures.

Topics are referred to by their numbers, which are their places in `topics`. The page counts the
documents itself, so that its counts can follow a reader's edits.
"""

import math
import re
import unicodedata
import zlib
from base64 import b64encode
from collections import Counter, defaultdict
from typing import Any

import numpy as np
import pandas as pd

from topicstrata.fitting.fitted import Fitted
from topicstrata.hierarchy import POOR_FIT, strongest
from topicstrata.report.figures import N_RELATIONS
from topicstrata.report.layout import topic_map
from topicstrata.taxonomy.placement import route
from topicstrata.taxonomy.results import Results
from topicstrata.taxonomy.tree import Taxonomy

N_WORDS, N_RELATED, N_CURVE_POINTS = 30, 8, 200
# These two keep the page under 10 MB.
MOST_RANKED = 1_600_000  # Entries in the documents' lists of their best leaves.
MOST_QUOTE_BYTES = 4_000_000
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
    return {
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
        "documents": _documents(taxonomy, results) if results else None,
        "groupings": _groupings(taxonomy, results) if results else [],
        "quotes": _quotes(taxonomy, results) if results else [],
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


def _documents(taxonomy: Taxonomy, results: Results) -> dict[str, Any]:
    """`ranked` is (depth, count): each document's best leaves that are left, and then −1."""
    ranked = route(taxonomy, results.places.ranked, results.sides)
    if taxonomy.is_reshaped:
        ranked = np.take_along_axis(ranked, np.argsort(ranked < 0, axis=1, kind="stable"), 1)
    count, n_known = ranked.shape
    depth = min(n_known, max(2, MOST_RANKED // max(count, 1)))
    is_format_1 = taxonomy.fitted.version == 1  # Its documents' topics need not lie on one path.
    return {
        "count": count,
        "depth": depth,
        "isCut": depth < n_known,
        "ranked": _packed(ranked[:, :depth].T, "<i2"),
        "paths": _packed(results.placement(taxonomy).topics, "<i2") if is_format_1 else None,
        "poor": None if is_format_1 else _packed(results.places.fit < POOR_FIT, "u1"),
    }


def _groupings(taxonomy: Taxonomy, results: Results) -> list[dict[str, Any]]:
    """The label columns and the periods. `codes` gives each document's value, or −1."""
    groupings: list[dict[str, Any]] = []
    for name, column in results.groups.items():
        codes, labels = pd.factorize(pd.Series(column, dtype=str).replace("", None), sort=True)
        groupings.append({"name": name, "values": labels.tolist(), "codes": _packed(codes, "<i4")})
    if periods := results.periods():
        coded = {"values": periods.names, "codes": _packed(periods.codes, "<i4")}
        groupings.append({"name": "date", "unit": periods.unit, **coded})
    for name, kept in results.group_shares.items():  # Of format 1: each topic's mean shares.
        shares = [np.sum([kept["shares"][x] for x in y.mix], 0).tolist() for y in taxonomy.topics]
        unit = "period" if name == "date" else None
        groupings.append({"name": name, "unit": unit, "values": kept["names"], "shares": shares})
    return [grouping for grouping in groupings if len(grouping["values"]) > 1]


def _quotes(taxonomy: Taxonomy, results: Results) -> list[dict[str, Any]]:
    """Every leaf's best, then every leaf's second best, for as long as there is room."""
    pool = sorted(results.quotes, key=lambda quote: quote.rank)
    rows = [quote.row for quote in pool]
    sides = {name: side[rows] for name, side in results.sides.items()}
    leaves = route(taxonomy, results.places.ranked[rows, :1], sides)[:, 0].tolist()
    quotes, room = [], MOST_QUOTE_BYTES
    for (row, rank, text), leaf in zip(pool, leaves, strict=True):
        if leaf < 0:
            continue
        own_id, text = str(results.ids[row]), text and _printable(text)
        room -= len(f"{own_id}{text}".encode()) + QUOTE_OVERHEAD
        if room < 0:
            break
        quotes.append({"leaf": leaf, "row": row, "rank": rank, "id": own_id, "text": text})
    return quotes


def _printable(text: str) -> str:
    return unicodedata.normalize("NFC", CONTROL_CHARACTERS.sub(" ", text))


def _packed(array: np.ndarray, dtype: str) -> str:
    return b64encode(zlib.compress(array.astype(dtype).tobytes(), 1)).decode()


def _rounded(value: float) -> float:
    return float(f"{value:.4g}")
