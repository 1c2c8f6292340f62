"""NPMI of a default model's topics on a corpus's test documents, against gensim's `c_npmi`."""

from argparse import ArgumentParser

import numpy as np
from gensim.corpora import Dictionary
from gensim.models import CoherenceModel

from benchmarks.timing import call
from topicstrata import TopicModel
from topicstrata.data.datasets.folder import read_folder
from topicstrata.metrics.coherence import N_TOP, Coherence

if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="a prepared corpus with test documents")
    corpus = read_folder(parser.parse_args().corpus)
    lists = np.concatenate(TopicModel().fit(corpus).fitted_.hierarchy.top_words(N_TOP))
    test, words = corpus.select(corpus.held_out).counts, np.array(corpus.vocabulary)
    call(f"{len(lists)} topics", lambda: Coherence(lists).measure(test))

    texts = [words[row.indices].repeat(row.data.astype(int)).tolist() for row in test]
    given = {
        "topics": words[lists].tolist(),
        "texts": texts,
        "dictionary": Dictionary([corpus.vocabulary]),
        "coherence": "c_npmi",
        "topn": N_TOP,
    }
    # We count pairs by document. gensim does so too with a window as long as the longest one.
    for window in (10, max(map(len, texts))):
        model = CoherenceModel(**given, window_size=window)
        call(f"  gensim, window of {window}", model.get_coherence, 1)
