import numpy as np
import pytest
from sentence_transformers import SentenceTransformer
from sklearn.preprocessing import normalize

from tests.reviews import reviews
from tests.tiny_encoder import build_encoder
from topicstrata import TopicModel
from topicstrata.data.corpus import Corpus
from topicstrata.data.encoder import PASSAGE_BYTES, Encoder, passage, read_vectors
from topicstrata.data.vectors import PRETRAINED_LENGTH, Embeddings
from topicstrata.errors import InputError
from topicstrata.fitting.inputs import encoder_named
from topicstrata.support.files import data_home

TEXTS = ["cata catb secret", "oak", "", "dog elm dog elm dog elm dog", "oak"]


def test_vectors_are_the_models_own_in_input_order_whatever_the_batch(tiny_encoder):
    model = SentenceTransformer(str(tiny_encoder))
    alone = np.stack([model.encode(text, normalize_embeddings=True) for text in TEXTS])
    encoder = Encoder(tiny_encoder)
    documents, phrases = encoder.documents(iter(TEXTS)), encoder.phrases(TEXTS)
    assert documents.dtype == phrases.dtype == np.float32
    np.testing.assert_allclose(phrases, alone, atol=0.02)  # Allows for bfloat16.
    alone[TEXTS.index("")] = 0
    np.testing.assert_allclose(documents, alone, atol=0.02)
    assert encoder.documents([]).shape == encoder.phrases([]).shape == (0, 32)


def test_a_text_is_encoded_once_and_the_cache_does_not_hold_it(tiny_encoder, monkeypatch):
    first = Encoder(tiny_encoder).documents(TEXTS)
    encoder, seen = Encoder(tiny_encoder), []
    encode, _ = encoder._encode, encoder.width
    monkeypatch.setattr(encoder, "_encode", lambda texts: seen.extend(texts) or encode(texts))
    again = encoder.documents(["new", *TEXTS, "new"])
    assert seen == ["new"]
    np.testing.assert_array_equal(again[1:-1], first)
    (cache,) = data_home().glob("encoded/*")
    assert b"secret" not in cache.read_bytes()


def test_other_weights_in_the_same_folder_do_not_get_the_old_vectors(tmp_path):
    old = Encoder(build_encoder(tmp_path / "encoder")).documents(TEXTS)
    new = Encoder(build_encoder(tmp_path / "encoder", seed=1)).documents(TEXTS)
    assert np.abs(old - new).max() > 0.1


def test_a_saved_model_knows_its_encoder_from_another_of_that_name(tmp_path):
    texts, folder = reviews()["text"], build_encoder(tmp_path / "encoder")
    TopicModel(n_topics=4, encoder=folder, max_epochs=1).fit(texts).save(tmp_path / "model")
    model = TopicModel.load(tmp_path / "model")
    encoder_named.cache_clear()
    encoder_named(str(folder))._model.bfloat16()  # As another machine may run it.
    assert model.transform(texts).shape == (240, 4)
    build_encoder(folder, seed=1)
    encoder_named.cache_clear()
    with pytest.raises(InputError, match="no longer the encoder"):
        model.transform(texts)


@pytest.mark.parametrize("words", [("cat ", "dog ", "oak "), ("猫", "狗", "树")])
def test_a_long_text_is_read_at_its_start_middle_and_end(words):
    read = passage("".join(word * 20_000 for word in words))
    assert all(word in read for word in words)
    assert len(read.encode()) <= PASSAGE_BYTES + 2


def test_mail_headers_and_markup_are_not_read(tiny_encoder):
    texts = [
        "From: al@example.org\nSubject: Oak\nLines: 1\n\nElm",
        "<p>Oak <b>Elm</b></p>",
        "Oak Elm",
    ]
    assert len(np.unique(Encoder(tiny_encoder).documents(texts), axis=0)) == 1


def test_a_folder_without_a_model_is_refused_on_first_use(tmp_path):
    encoder = Encoder(tmp_path)
    with pytest.raises(InputError, match="Could not load the encoder"):
        encoder.documents(TEXTS)


def test_a_damaged_cache_is_named(tiny_encoder):
    Encoder(tiny_encoder).documents(TEXTS)
    (cache,) = data_home().glob("encoded/*")
    cache.write_bytes(b"rubbish" * 100)
    with pytest.raises(InputError, match=cache.name):
        Encoder(tiny_encoder).documents(TEXTS)


def test_own_vectors_become_unit_rows_and_the_original_stays(tmp_path):
    given = np.array([[3, 4], [0, 0], [0, -2]], np.float32)
    np.save(tmp_path / "vectors.npy", given)
    for source in (given, given.tolist(), tmp_path / "vectors.npy"):
        np.testing.assert_allclose(read_vectors(source, 3, 2), [[0.6, 0.8], [0, 0], [0, -1]])
    assert given[0, 0] == 3


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (np.ones((2, 4)), "2 rows, but there are 3 documents"),
        (np.ones((3, 5)), "5 columns, but the model was fitted to vectors of 4"),
        (np.ones(3), "shape"),
        (np.full((3, 4), "a"), "must be numbers"),
        (np.array([[1.0] * 4, [np.nan] * 4, [1.0] * 4]), "row 2"),
        (np.zeros((3, 4)), "all zero"),
        (np.array([{}, {}, {}]), "cannot be read"),  # Saved as a pickle.
    ],
)
def test_unusable_vectors_are_refused(tmp_path, given, message):
    np.save(tmp_path / "vectors.npy", given)
    with pytest.raises(InputError, match=message):
        read_vectors(tmp_path / "vectors.npy", 3, 4)


def test_word_vectors_come_from_the_same_encoder_about_their_mean(tiny_encoder):
    words = ["oak", "dog", "elm"]
    vectors = Embeddings("transformer", model=str(tiny_encoder)).vectors(
        Corpus.of([[1] * 3], words), 0
    )
    unit = SentenceTransformer(str(tiny_encoder)).encode(words, normalize_embeddings=True)
    expected = PRETRAINED_LENGTH * normalize(unit - unit.mean(0))
    np.testing.assert_allclose(vectors, expected, atol=0.3)  # Allows for bfloat16.
