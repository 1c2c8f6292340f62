import shutil

import pytest

from topicstrata.fitting import code

MODELS = "etm", "hyperminer", "nsem_gmhtm_plus", "sawetm"


@pytest.mark.parametrize(
    ("edited", "changed"),
    [
        ("models/etm.py", {"etm"}),
        ("models/sawetm.py", {"sawetm", "hyperminer"}),
        ("models/nsem_gmhtm_plus/options.py", {"nsem_gmhtm_plus"}),
        ("models/core/neural.py", set(MODELS)),
        ("metrics/coherence.py", set(MODELS)),
        ("models/a_new_model.py", set()),
        ("experiment/compare.py", set()),
    ],
)
def test_an_edit_changes_the_digest_of_the_models_that_it_reaches(
    tmp_path, monkeypatch, edited, changed
):
    copy = shutil.copytree(code.PACKAGE, tmp_path / "copy", ignore=lambda *_: ["__pycache__"])
    before = {name: code.code_digest(name) for name in MODELS}
    monkeypatch.setattr(code, "PACKAGE", copy)
    monkeypatch.setattr(code.models, "__path__", [str(copy / "models")])
    with (copy / edited).open("a") as file:
        file.write("SCALE = 2\n")
    assert {
        name for name in MODELS if code.code_digest.__wrapped__(name) != before[name]
    } == changed


def test_another_version_of_a_library_changes_the_digest(monkeypatch):
    before = code.code_digest("etm")
    monkeypatch.setattr(code, "version", lambda name: "0.1")
    assert code.code_digest.__wrapped__("etm") != before
