import openpyxl
import polars as pl

from topicstrata.support import workbook


def test_excels_limits_are_met_openly_and_text_stays_text(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_ROWS", 3)
    texts = ["😀" * 20_000, "=1+1", "<r><t>&</r>", "http://example.org", "007"]
    table = pl.DataFrame({"=text": texts, "zip": ["01234", *"1234"], "stars": [*"1234", ""]})
    with workbook.workbook(tmp_path / "a.xlsx") as book:
        book.table("a/b", table)
        caveats = " ".join(book.caveats())
    assert "1 cells were cut" in caveats and "goes on over several" in caveats
    first, second = openpyxl.load_workbook(tmp_path / "a.xlsx")
    written, zips, stars = zip(*[*first.values][1:], *[*second.values][1:], strict=True)
    assert written[0].endswith(workbook.CUT) and len(written[0].encode("utf-16-le")) <= 2 * 32_767
    assert [text.replace("\u200b", "") for text in written[1:]] == texts[1:]
    assert (zips, stars) == (("01234", *"1234"), (1, 2, 3, 4, None))
    assert first["A1"].data_type == first["A3"].data_type == "s"
