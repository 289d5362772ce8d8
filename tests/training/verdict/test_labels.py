import pytest

from evenblur.errors import DataSetError
from evenblur.training.verdict.labels import find_labels
from tests.pictures import saved, scene

CLEAN = "file,label,frame,group\np1/a b.png,keep,,P1\np2/b.png,retake,0,P2\np2/b.png,unsure,,P2\n"
SAVED_AS = {
    "clean": CLEAN,
    "semicolons and Windows": "\ufeff"
    + CLEAN.replace(",", ";").replace("/", "\\").replace("\n", "\r\n"),
    "tabs": CLEAN.replace(",", "\t"),
    "a title and empty rows": "My labels, January\n\n" + CLEAN.replace("\n", "\n,,,\n"),
    "capitals and spaces": CLEAN.replace("file,label", "File, LABEL ").replace("keep", " Keep"),
    "a decimal frame": CLEAN.replace(",0,", ",0.0,"),
}


@pytest.fixture
def labels(tmp_path):
    for name in "p1/a b.png", "p2/b.png":
        saved(scene(40, 50), tmp_path / name)

    def read(text, encoding="utf-8"):
        (tmp_path / "labels.csv").write_bytes(text.encode(encoding))
        return find_labels(tmp_path / "labels.csv")

    return read


@pytest.mark.parametrize("variant", SAVED_AS)
def test_a_table_is_read_as_spreadsheets_save_it(labels, variant):
    found = [(each.label, each.group, each.read().width) for each in labels(SAVED_AS[variant])]
    assert found == [("keep", "p1", 50), ("retake", "p2", 50)]


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("keep", "good", "line 2: 'good' is not a label"),
        ("a b.png", "c.png", "line 2: there is no file"),
        (",0,", ",1.000,", "line 3: '1.000' is not a frame"),
        ("label", "class", "names the columns file, label"),
    ],
)
def test_a_mistake_is_named(labels, right, wrong, message):
    with pytest.raises(DataSetError, match=message):
        labels(CLEAN.replace(right, wrong))


def test_another_encoding_is_named(labels):
    with pytest.raises(DataSetError, match="UTF-8"):
        labels(CLEAN, "utf-16")
