import codecs

import pytest
from pydantic import BaseModel, Field

from annotate.errors import StudyError
from annotate.tables.text import read_text
from annotate.toml_files import parse_settings


class Hits(BaseModel):
    votes_per_item: int = Field(default=5, ge=1)


class Settings(BaseModel):
    title: str
    hits: Hits | None = None


GOOD = 'format = 1\ntitle = "Café"\n[hits]\nvotes_per_item = 3\n'


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding, line_end):
    path = tmp_path / "study.toml"
    path.write_bytes(codecs.encode(GOOD.replace("\n", line_end), encoding))

    assert read_text(path) == GOOD
    assert parse_settings(read_text(path), Settings, name="study.toml") == Settings(
        title="Café", hits=Hits(votes_per_item=3)
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("votes_per_item", "vote_per_item", r"line 4: hits.vote_per_item .* 'votes_per_item'\?"),
        ("title", "titel", r"line 2: titel is not a setting. Did you mean 'title'\?$"),
        ("[hits]", "[hit]", r"line 3: hit is not a setting. Did you mean 'hits'"),
        ("[hits]\n", "", r"line 3: .* belongs under \[hits\]"),
        ("= 3", '= 3\ntitle = "x"', "Move it above the first"),
        ("= 3", "= 0", "line 4: hits.votes_per_item is 0. It should be greater than or equal to 1"),
        ("= 3", '= "many"', "line 4: .* a whole number"),
        ('title = "Café"\n', "", "title is missing"),
        ('"Café"', "Café", "line 2: not valid TOML"),
        ('"Café"', "“Café”", "(?s)line 2: .*straight quotes"),
        ('"Café"', r'"C:\data"', "(?s)line 2: .*backslash twice"),
        ("= 3", "= 3\nvotes_per_item = 4", "(?s)line 5: .*set twice"),
        ("title ", "title\xa0", "(?s)line 2: .*invisible character"),
        ("= 3", "= [3,", "(?s)line 4: .*closing bracket"),
        ("format = 1", "format = 2\nnovelty = 1", "format 2, which is newer.*Upgrade"),
        ("format = 1", "format = true", "Write: format = 1"),
        pytest.param("= 3", "= " + "[" * 5000, "too deeply nested", id="nested"),
    ],
)
def test_a_slip_is_reported_with_its_place_and_remedy(old, new, message):
    with pytest.raises(StudyError, match=message) as caught:
        parse_settings(GOOD.replace(old, new), Settings, name="study.toml")
    assert str(caught.value).startswith("study.toml")
