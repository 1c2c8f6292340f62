import sys
from email.message import EmailMessage

import docx
import pytest
from matplotlib.figure import Figure

from tests.reading import account, documents, read, saved
from topicstrata.errors import InputError

PAGE = """<html><head><meta charset="windows-1252"><title>Menu</title><style>p {color: red}</style>
<body><nav>Home</nav><p>Fish &amp;
<b>c</b>hips<p>Café<script>let a</script><table><tr><td>one<td>two</table>"""


@pytest.fixture
def folder(tmp_path):
    saved(tmp_path / "notes" / "a.txt", "Plain words")
    saved(tmp_path / "b.HTML", PAGE, "cp1252")
    figure = Figure()
    figure.text(0.1, 0.5, "Printed words")
    figure.savefig(tmp_path / "c.pdf")
    word = docx.Document()
    word.add_paragraph("Typed ").add_run("words").bold = True
    word.add_table(1, 1).cell(0, 0).text = "in a table"
    word.save(tmp_path / "d.docx")
    for name, kind, body in [("e", "plain", "Déjà vu"), ("f", "html", "<p>Déjà <i>vu</i>")]:
        mail = EmailMessage()
        mail["From"], mail["Subject"] = "a@example.org", "Café"
        mail.set_content(body, kind, charset="latin-1", cte="base64")
        mail.add_attachment("not this", filename="more.txt")
        saved(tmp_path / f"{name}.eml", mail.as_bytes())
    return tmp_path


def test_each_kind_gives_the_text_that_a_reader_sees(folder):
    assert read(folder) == [
        ("b.HTML", "Menu\nFish & chips\nCafé\none\ntwo"),
        ("c.pdf", "Printed words"),
        ("d.docx", "Typed words\nin a table"),
        ("e.eml", "Café\nDéjà vu"),
        ("f.eml", "Café\nDéjà vu"),
        ("notes/a.txt", "Plain words"),
    ]
    assert documents(folder).fields()["labels"].tolist() == [""] * 5 + ["notes"]
    assert read(folder / "c.pdf") == [(str(folder / "c.pdf"), "Printed words")]


def test_what_is_not_read_is_told(folder):
    for name in ("cut.pdf", "a.png", "b.png", "old.doc", "~$d.docx", ".hidden.txt"):
        saved(folder / name, "x")
    assert "Skipped 3 other files: .doc (1), .png (2)." in account(folder)
    assert "Could not read 1 file, left empty: 'cut.pdf'" in account(folder)
    assert [path.name for path in documents(folder).files()][:3] == ["b.HTML", "c.pdf", "cut.pdf"]


def test_the_missing_extra_is_named(folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    with pytest.raises(InputError, match=r"\[documents\]"):
        documents(folder)


def test_unclosed_tags_lose_no_text_up_to_the_limit(tmp_path):
    assert read(saved(tmp_path / "a.html", "<font>" * 1500 + "the end"))[0][1] == "the end"
    with pytest.raises(InputError, match="2,000 deep"):
        read(saved(tmp_path / "a.html", "<div>" * 100_000 + "</b>" * 100_000))
