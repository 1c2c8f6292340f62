"""How text becomes words. A model saves its tokenizer, so that new text is read the same way."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, Self

import polars as pl
import stopwordsiso
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from topicstrata.errors import InputError, optional_import

HAN = r"\p{Han}"
OTHER_UNSPACED = r"ー\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
# Too long for a word, in a script that is written without spaces.
UNSEGMENTED = rf"[{HAN}]{{6,}}|[{HAN}{OTHER_UNSPACED}]{{13,}}"
ADDRESS = r"\w://|^\W*www\.|\w@[\w-]+\.\w"
WORD = r"\p{L}[\p{L}\p{M}\p{N}\u200c\u200d]{0,39}[\p{L}\p{M}\p{N}]\b"
CONTRACTIONS = "aren couldn didn doesn don hadn hasn haven isn ll shouldn ve wasn weren wouldn"


@dataclass(frozen=True)
class Tokenizer:
    """Words are lower-cased and composed (NFC), and have at least two characters.

    "words" start with a letter; web and e-mail addresses are skipped. The benchmarks' "letters" are
    runs of letters, and their "lemmas" the English lemmas of tokens that start with a to z.
    """

    style: Literal["words", "letters", "lemmas"] = "words"
    language: str = "en"

    @classmethod
    def suited_to(cls, sample: Sequence[str], language: str | None = None) -> Self:
        """By default the language is that whose stop words the sample uses most."""
        language = language and language.lower()
        if language and not stopwordsiso.has_lang(language):
            known = ", ".join(sorted(stopwordsiso.langs()))
            raise InputError(f"There are no stop words for {language!r}; there are for {known}.")
        texts = pl.Series(sample, dtype=pl.String).str.slice(0, 2000)
        if _share(texts, rf"[{HAN}{OTHER_UNSPACED}]") > 0.2:
            is_chinese = _share(texts, f"[{OTHER_UNSPACED}]") < 0.02
            language = language or ("zh" if is_chinese else None)
            if language != "zh" and _share(texts, UNSEGMENTED) > 0.1:
                raise InputError(
                    "These texts have no spaces between their words. Chinese is segmented for you "
                    "(language zh); for another language, put in the spaces first."
                )
        if language is None:
            words = cls().words(texts.str.slice(0, 500).str.extract_all(r"\S+").explode()).explode()
            counts = dict(words.drop_nulls().value_counts().iter_rows())
            used = {
                code: sum(counts.get(word, 0) for word in stopwordsiso.stopwords(code))
                for code in ["en", *sorted(stopwordsiso.langs())]
            }
            language = max(used, key=used.__getitem__)
        return cls("words", language)

    def stop_words(self, more: Iterable[str]) -> list[str]:
        """Those of the language, and `more`. The benchmarks' styles have only the latter."""
        listed = set(more)
        if self.style == "words" and self.language == "en":
            # The multilingual collection's English list has such words as "computer".
            listed |= {*ENGLISH_STOP_WORDS, *CONTRACTIONS.split(), "did", "does", "just"}
        elif self.style == "words":
            listed |= stopwordsiso.stopwords(self.language)
        return self.lower(pl.Series(list(listed), dtype=pl.String)).to_list()

    def words(self, tokens: pl.Series) -> pl.Series:
        """A list of words for each token, which is a piece of text with no whitespace.

        >>> Tokenizer().words(pl.Series(["Rock'n'roll,", "me@example.org", "MP3"])).to_list()
        [['rock', 'roll'], [], ['mp3']]
        """
        tokens = self.lower(tokens)
        if self.style == "letters":
            return tokens.str.extract_all(r"[\p{L}\p{Nl}\p{No}_]{2,}")
        if self.style == "lemmas":
            from simplemma import lemmatize

            wanted = zip(tokens, tokens.str.contains("^[a-z]."), strict=True)
            lemmas = [
                lemmatize(token, "en").lower() if is_word else "" for token, is_word in wanted
            ]
            return pl.Series(lemmas, dtype=pl.String).str.extract_all(r"\S+")
        if self.language == "zh":
            cut = optional_import("rjieba", extra="zh").cut
            tokens = tokens.str.replace_all(r"[[:graph:]]*(?:://|www\.|@)[[:graph:]]*", " ")
            tokens = pl.Series([" ".join(cut(token)) for token in tokens], dtype=pl.String)
        tokens = tokens.set(tokens.str.contains(ADDRESS), "").str.replace_all(UNSEGMENTED, " ")
        return tokens.str.replace_all("_", " ", literal=True).str.extract_all(rf"\b{WORD}")

    def lower(self, tokens: pl.Series) -> pl.Series:
        # Composing is slow, and leaves ASCII as it is.
        if len(wide := (tokens.str.len_bytes() > tokens.str.len_chars()).arg_true()):
            composed = tokens[wide].str.normalize("NFC").str.replace_all("\u00ad", "", literal=True)
            tokens = tokens.clone().scatter(wide, composed)
        if self.language == "tr":
            tokens = tokens.str.replace_many({"İ": "i", "I": "ı"})
        return tokens.str.to_lowercase()


def _share(texts: pl.Series, pattern: str) -> float:
    """How much of the texts' letters and marks the pattern covers."""
    covered = texts.str.len_chars() - texts.str.replace_all(pattern, "").str.len_chars()
    return int(covered.sum()) / max(int(texts.str.count_matches(r"[\p{L}\p{M}]").sum()), 1)
