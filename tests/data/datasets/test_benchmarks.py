import hashlib
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from tests.commands import read, train
from tests.planted import VOCABULARY, as_texts, planted_corpus
from topicstrata.data.datasets.benchmarks import authors_corpus, split_articles, wikitext_corpus
from topicstrata.errors import InputError


@pytest.fixture
def source(server):
    """The authors' three files, served on loopback."""
    root, url = server
    lines = [f"0\tThe {text} x 42 didn rare\r\x0c\n" for text in as_texts(planted_corpus(600))]
    lines = [line if i < 40 else line.replace(" rare", "") for i, line in enumerate(lines)]
    splits = {"train": [*lines[:500], "0\tcata\tcatb cata\n"], "valid": lines[500:520]}
    checksums = {}
    for split, rows in (splits | {"test": lines[520:]}).items():
        data = "".join(rows).encode()
        (root / f"{split}.txt").write_bytes(data)
        checksums[split] = "git-blob:" + hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest()
    return {"url": url, "checksums": checksums}


def test_the_authors_preprocessing_is_applied_and_cached(source, server, tmp_path):
    with ThreadPoolExecutor(3) as pool:
        corpus, *_ = pool.map(lambda _: authors_corpus("nips", tmp_path, **source), range(3))
    expected = planted_corpus(600).counts.toarray()
    kept = [i for i in np.argsort(VOCABULARY) if (expected[:, i] > 0).sum() >= 50]
    assert corpus.vocabulary == [VOCABULARY[i] for i in kept]
    assert np.array_equal(corpus.counts.toarray(), expected[:, kept])
    assert (corpus.held_out.sum(), corpus.labels) == (80, None)
    for path in [*server[0].iterdir(), *tmp_path.glob("downloads/nips/*.txt")]:
        path.unlink()
    assert authors_corpus("nips", tmp_path, **source).digest() == corpus.digest()


@pytest.mark.parametrize("fault", ["missing", "changed"])
def test_a_failed_download_says_which_file_to_put_where(source, server, tmp_path, fault):
    served, target = server[0] / "valid.txt", tmp_path / "downloads" / "nips" / "valid.txt"
    good = served.read_bytes()
    served.unlink() if fault == "missing" else served.write_bytes(good[:-9])
    with pytest.raises(InputError, match=f"(?s){server[1]}/valid.txt.*put it at {target}"):
        authors_corpus("nips", tmp_path, **source)
    assert not target.exists()
    assert not (tmp_path / "nips").exists()
    target.write_bytes(good[:100])
    with pytest.raises(InputError, match="damaged"):
        authors_corpus("nips", tmp_path, **source)
    target.write_bytes(good)
    assert len(authors_corpus("nips", tmp_path, **source)) == 600


def test_nips_runs_from_its_sources_with_glove(source, server, tmp_path):
    archive = server[0] / "glove.6B.zip"
    with zipfile.ZipFile(archive, "w") as files:
        rows = [f"{word} {i % 7} {i // 20} 1\n" for i, word in enumerate(VOCABULARY)]
        files.writestr("glove.6B.300d.txt", "".join(rows))
    train(
        *("dataset=nips", "model=nsem_gmhtm", "trainer.max_epochs=3", "logger=none"),
        f"dataset.url={source['url']}",
        *(f"dataset.checksums.{split}={value}" for split, value in source["checksums"].items()),
        f"embeddings.url={source['url']}/glove.6B.zip",
        f"embeddings.checksum=sha256:{hashlib.sha256(archive.read_bytes()).hexdigest()}",
        f"hydra.run.dir={tmp_path / 'run'}",
    )
    assert read(tmp_path / "run" / "metrics.json")["embeddings"] == "glove"
    assert read(tmp_path / "run" / "corpus.json")["train_documents"] == 520
    assert len(list(tmp_path.glob("data/nips/glove-*.npy"))) == 1


def test_only_a_title_between_empty_lines_starts_an_article():
    lines = [
        "",
        " = A = \n",
        "",
        " = = Part = = \n",
        "",
        " = wins ; = \n",
        "x",
        "",
        " = B = \n",
        "",
    ]
    assert list(split_articles(lines)) == ["= A = = = Part = = = wins ; = x", "= B ="]


def test_wikitext_from_files_in_the_hubs_layout(tmp_path):
    folder = tmp_path / "downloads" / "wikitext103" / "wikitext-103-v1"
    folder.mkdir(parents=True)
    bodies = ["The Mice <unk> 1999 a", "geese @-@ mice"]
    for split, n in {"train": 8, "validation": 2, "test": 2}.items():
        extra = "" if split == "train" else " unseen"
        texts = [f"{bodies[i % 2] if i > 1 else 'rivers'}{extra}" for i in range(n)]
        lines = [line for text in texts for line in ("", " = T = \n", "", f" {text} \n")]
        pd.DataFrame({"text": lines}).to_parquet(folder / f"{split}-00000-of-00001.parquet")
    corpus = wikitext_corpus("wikitext103", tmp_path, "unused", "wikitext-103-v1", "main")
    assert corpus.vocabulary == ["goose", "mouse"]
    assert corpus.held_out.tolist() == [False] * 8 + [True] * 4
    assert corpus.tokenizer.style == "lemmas"
    (folder / "test-00000-of-00001.parquet").write_bytes(b"cut")
    with pytest.raises(InputError, match="Parquet files in"):
        wikitext_corpus("other", tmp_path, str(folder.parent), "wikitext-103-v1", "main")
