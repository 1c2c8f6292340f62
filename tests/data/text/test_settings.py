import json
from dataclasses import asdict

import numpy as np
import pytest

from topicstrata.data.text.settings import TextSettings, word_list
from topicstrata.errors import InputError


def test_equal_settings_are_equal_however_they_were_given():
    settings = TextSettings(stop_words={"b", "a"}, keep_words=None, max_words=np.int64(9))
    assert settings == TextSettings(stop_words=np.array(["a", "b", "a"]), max_words=9)
    assert TextSettings(**json.loads(json.dumps(asdict(settings)))) == settings


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("max_words", x) for x in (-5, 0, 2.5, "9", None)],
        *[("min_documents", x) for x in (-1, 0, 2.5, "2", True, float("nan"))],
        *[("stop_words", x) for x in ("english", [1], 3)],
        ("keep_words", "fire"),
        ("lemmas", "no"),
        ("language", 3),
    ],
)
def test_a_wrong_setting_is_named(name, value):
    with pytest.raises(InputError, match=f"^{name} must be"):
        TextSettings(**{name: value})


def test_a_word_cannot_be_both_dropped_and_kept():
    with pytest.raises(InputError, match="both"):
        TextSettings(stop_words=["fire"], keep_words=["fire"])


def test_word_lists(tmp_path):
    file = tmp_path / "words"
    file.write_text("\ufeff# Ours\r\ncafé\r\n\r\nkind regards, c#\r\n", "utf-8")
    assert word_list(str(file)) == word_list(file) == ("c#", "café", "kind regards")
    assert word_list("node.js,b  .net") == word_list(["b", "node.js", ".net"])
    assert word_list(None) == word_list("") == ()


@pytest.mark.parametrize("name", ["stop.txt", "my words.CSV", "./stop", "lists/stop", "~/stop"])
def test_a_missing_file_is_not_taken_for_a_word(name):
    with pytest.raises(InputError, match="cannot be read"):
        word_list(name)
