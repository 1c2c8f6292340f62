"""Lines that many documents repeat: signatures, headers, disclaimers and quotations.

Their words always come together, so a model would make a topic of each.
"""

import numpy as np
import polars as pl
from scipy import sparse

from topicstrata.data.text.counting import count_words
from topicstrata.data.text.tokenizer import Tokenizer

MIN_DOCUMENTS = 8
MIN_WORDS = 4  # A shorter line may be an ingredient, or the answer to a form's question.
MAX_SHARE = 0.5  # Of all the text. Beyond it, repeated lines are the content.
MARGINS = " \t\r\u00a0>|:#"  # With the marks that quote a line.


class RepeatedLines:
    """Notes the lines of a stream of documents. A document of one line is always left whole."""

    def __init__(self) -> None:
        self.sizes = pl.Series(dtype=pl.UInt32)  # Each document's bytes.
        self.places: list[pl.DataFrame] = []  # Each line's document, hash and bytes.
        self.texts: dict[int, str] = {}  # By hash, of the lines that recur within a chunk.

    def note(self, texts: pl.Series) -> None:
        line = pl.col("line")
        lines = (
            texts.str.strip_chars()
            .to_frame("line")
            .with_row_index("document", len(self.sizes))
            .filter(line.str.contains("\n", literal=True))
            .with_columns(line.str.split("\n"))
            .explode("line")
            .with_columns(line.str.strip_chars(MARGINS))
            .with_columns(hash=line.hash(), size=line.str.len_bytes())
            .filter(pl.col("size") >= 3 * MIN_WORDS - 1)
        )
        self.places.append(lines.drop("line"))
        third_copies = lines.filter(pl.int_range(pl.len()).over("hash") == 2)
        self.texts.update(zip(third_copies["hash"], third_copies["line"], strict=True))
        self.sizes.append(texts.str.len_bytes())

    def repeats(
        self, counts: sparse.csr_array, words: pl.Series, tokenizer: Tokenizer, among: np.ndarray
    ) -> sparse.csr_array | None:
        """The part of `counts` that repeats an earlier line, among the documents of a mask."""
        document, places = pl.col("document"), pl.concat(self.places)
        places = places.filter(among[places["document"].to_numpy()])
        places = places.filter(pl.len().over("hash") >= MIN_DOCUMENTS).filter(  # Cheap, so first.
            document.n_unique().over("hash") >= MIN_DOCUMENTS,
            document > document.min().over("hash"),
        )
        if places["size"].to_numpy().sum() > MAX_SHARE * self.sizes.to_numpy()[among].sum():
            return None
        schema = {"hash": pl.UInt64, "line": pl.String}
        texts = pl.DataFrame(list(self.texts.items()), schema, orient="row")
        texts = texts.join(places, on="hash", how="semi").with_row_index("row")
        by_line, _ = count_words(texts["line"].to_list(), tokenizer, words)
        rows, columns = places.join(texts, on="hash").select("document", "row").to_numpy().T
        is_long = (by_line.sum(1) >= MIN_WORDS).astype(np.float32)
        held = sparse.csr_array((is_long[columns], (rows, columns)), (counts.shape[0], len(texts)))
        found = (held @ by_line).minimum(counts)
        return found if found.count_nonzero() else None
