"""What the readers' tests share."""

import csv
import io

from topicstrata.data.readers.documents import Documents
from topicstrata.data.readers.source import Source

ROWS = [
    ("007", "Le café était fermé, déjà; c’est dommage"),
    ("1234567890123456789", 'She said "no", then\nleft the building'),
    ("NA", ""),
    ("1.10", "null"),
    ("=1+1", "Une crème brûlée très réussie à Orléans"),
]
PROSE = [
    (f"a{i}", f'The {thing} came late, and they said "sorry".\nStill, it works')
    for i, thing in enumerate(["lamp", "desk", "hook", "sofa", "rug", "bed", "pan", "mug"] * 2)
]


def documents(path, told=None, **options):
    return Documents(Source([str(path)], **options), told)


def read(path, told=None, **options):
    found = documents(path, told, **options)
    texts = list(found)
    return list(zip(found.fields()["ids"], texts, strict=True))


def texts(path, told=None, **options):
    return list(documents(path, told, **options))


def account(path, told=None, **options):
    return " ".join(documents(path, told, **options).account())


def delimited(rows, header=("id", "text"), **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows([header, *rows] if header else rows)
    return file.getvalue()


def saved(path, content, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode(encoding) if isinstance(content, str) else content)
    return path
