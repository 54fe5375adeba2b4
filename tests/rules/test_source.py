import codecs
import unicodedata

import pytest

from dss.errors import DssError, RuleFileError
from dss.rules.source import decode_source, read_source, version_of

TEXT = '# Thời tiết\nIF sky = "café" THEN play = "có"\n'


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.replace("\n", "\r\n").encode("utf-16"),
        codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
        TEXT.replace("\n", "\r").encode(),
        unicodedata.normalize("NFD", TEXT).encode(),
    ],
)
def test_every_way_of_saving_gives_the_same_text(data):
    assert decode_source(data, None) == TEXT


@pytest.mark.parametrize(
    ("data", "words", "line"),
    [
        ('# a\r\nIF sky = "café" THEN x = y'.encode("cp1252"), "not in UTF-8", 2),
        ("IF sky = clear THEN x = y".encode("utf-16-le"), "not text in UTF-8", None),
        (TEXT.encode("utf-32"), "not text in UTF-8", None),
        (TEXT.encode()[:-3], "middle of a character", 2),
        (TEXT.encode("utf-16")[:-3], "middle of a character", 2),
    ],
)
def test_nothing_is_guessed(data, words, line):
    with pytest.raises(RuleFileError, match=words) as raised:
        decode_source(data, "f.rules")
    (problem,) = raised.value.problems
    assert (problem.source, problem.line) == ("f.rules", line)
    assert "UTF-8" in problem.hint


def test_a_file_that_is_not_there(tmp_path):
    with pytest.raises(DssError, match="cannot read"):
        read_source(tmp_path / "absent.rules")


def test_the_version_is_the_start_of_the_sha256():
    assert version_of("abc") == "ba7816bf8f01"
