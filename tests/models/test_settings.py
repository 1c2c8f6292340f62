from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest

from topicstrata.errors import InputError
from topicstrata.models import model_class
from topicstrata.models.core.job import Job


@pytest.mark.parametrize(
    ("model", "values", "message"),
    [
        ("etm", {"learning_rate": "0.1"}, "learning_rate must be a number, not '0.1'"),
        ("etm", {"epochs": 2.5}, "epochs must be a whole number"),
        ("etm", {"hidden": True}, "hidden must be a whole number"),
        ("etm", {"train_word_vectors": "false"}, "must be True or False"),
        ("etm", {"learning_rate": np.nan}, "learning_rate cannot be nan"),
        ("etm", {"patience": np.int64(-1)}, "patience cannot be -1"),
        ("cluhtm", {"candidates": 5}, "must be a list, each entry a whole number"),
    ],
)
def test_an_option_of_the_wrong_kind_is_named(model, values, message):
    with pytest.raises(InputError, match=message):
        model_class(model).options_type.of(model, values)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"device": "cpu"}, "fit has no option 'device'; it has accelerator, devices"),
        ({"devices": "auto"}, "devices must be a whole number"),
        ({"accelerator": "tpu"}, "choose from auto, cpu, cuda"),
        ({"logger": True}, "logger must be a Logger"),
        ({"callbacks": [print]}, "callbacks must be a list, each entry a Callback"),
        ({"checkpoint": 1}, "checkpoint must be a path"),
        ({"profiler": "fast"}, "choose from simple"),
    ],
)
def test_a_job_of_the_wrong_kind_is_named(values, message):
    with pytest.raises(InputError, match=message):
        Job.of("fit", values)


def test_values_of_a_kindred_type_become_plain():
    given = {"epochs": np.int64(3), "learning_rate": 1, "train_word_vectors": np.True_}
    options = asdict(model_class("etm").options_type.of("etm", given))
    assert [type(options[name]) for name in given] == [int, float, bool]
    assert Job(checkpoint="last.ckpt").checkpoint == Path("last.ckpt")
