import pytest

from annotate.errors import InputError
from annotate.tables import limits
from annotate.tables.text import read_text

TEXT = "name\ncafé “Größe” – 5 €, ação\n"


@pytest.mark.parametrize("end", ["\n", "\r", "\r\n", "\r\r\n"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_encodings_and_line_ends(tmp_path, encoding, end):
    (tmp_path / "t").write_bytes(TEXT.replace("\n", end).encode(encoding))
    assert read_text(tmp_path / "t") == TEXT


def test_guesses_are_told(read):
    assert "Windows-1252: line 2 holds 'café'" in read(TEXT.encode("cp1252")).notes[0]
    assert "garbled" in read("name\ncafÃ©\n").notes[0]


@pytest.mark.parametrize(
    "line",
    [
        "привет".encode("cp1251"),
        "日本語のテキスト".encode("shift_jis"),
        "中文文本".encode("gbk"),
        "café".encode("mac_roman"),
        "było".encode("cp1250"),
        "café ".encode() + "café".encode("cp1252"),
    ],
)
def test_other_encodings_are_refused_not_garbled(read, line):
    with pytest.raises(InputError, match=r"line 2: .*Save it as UTF-8"):
        read(b"name\n" + line)


def test_paths_that_cannot_be_read(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SOURCE_BYTES", 3)
    (tmp_path / "big").write_text("four")
    for name, message in [("", "is a folder"), ("gone", "does not exist"), ("big", "the limit")]:
        with pytest.raises(InputError, match=message):
            read_text(tmp_path / name)
