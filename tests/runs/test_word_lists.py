from pprint import pformat

import numpy as np
import pytest

from tests.reading import saved
from topicstrata.runs.word_lists import read_lists

TOPICS = [
    ["topic", "3d", "1990", "covid-19", "c++", "o'clock", "sound_quality", "café"],
    ["2020", "engine", "wheel", "brake", "driver", "road", "speed", "petrol"],
]
SUMS = [" + ".join(f'0.0{9 - i}1*"{word}"' for i, word in enumerate(words)) for words in TOPICS]
PAIRS = [(n, [(word, np.float32(0.016)) for word in words]) for n, words in enumerate(TOPICS)]


def each(pattern, parts):
    return "".join(pattern.format(n=n, words=part) for n, part in enumerate(parts))


LINES = [" ".join(words) for words in TOPICS]
PRINTED = {
    "plain": "\n".join(LINES),
    "commas": "\r\n".join(", ".join(words) for words in TOPICS),
    "coloured": "\x1b[32m" + "\x1b[0m\n".join(LINES),
    "lists": str(TOPICS),
    "wrapped lists": pformat(TOPICS, width=30),
    "a list a line": "\n".join(map(str, TOPICS)),
    "numbered": each("{n}. {words}\n", LINES),
    "titled": each("Topic {n}: {words}\n", LINES),
    "titles above": each("Topic #{n}:\n{words}\n\n", LINES),
    "mallet": each("{n}\t2.5\t{words} \n", LINES),
    "mallet with commas": each("{n}\t0,05\t{words} \n", LINES),
    "gensim": str(list(enumerate(SUMS))),
    "gensim lines": "\n".join(map(str, enumerate(SUMS))),
    "gensim wrapped": pformat(list(enumerate(SUMS)), width=50),
    "gensim log": each("INFO : topic #{n} (0.200): {words}\n", SUMS),
    "gensim lsi": each("Topic: {n} \nWords: {words}\n", (x.replace("+ ", "+ -") for x in SUMS)),
    "gensim unquoted": each("topic {n}: {words}\n", (x.replace('"', "") for x in SUMS)),
    "gensim pairs": pformat(PAIRS),
    "weights": "\n".join(" ".join(f"{word} (0.012)" for word in words) for words in TOPICS),
}


@pytest.mark.parametrize("style", PRINTED)
def test_printed_topics_give_their_words_alone(tmp_path, style):
    assert read_lists(saved(tmp_path / "topics.txt", PRINTED[style])) == TOPICS
