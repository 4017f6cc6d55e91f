"""Bytes to text. The expected text is always what Python's own codecs encoded."""

import gzip
import json
import subprocess
import sys

import pytest

from detecteval import InputError
from detecteval.data import limits
from detecteval.formats.files.decoding import decode, first_text, read_bytes

TABLE = "image,class\r\n" + "".join(f"img{number}.jpg,고양이\r\n" for number in range(30))
LEGACY_NAMES = [
    ("cp949", ["사람", "자동차", "자전거"]),
    ("cp1252", ["person", "café"]),
    ("cp1252", ["Fußgänger", "Größe"]),
    ("gb18030", ["行人", "汽车", "自行车"]),
    ("cp932", ["ねこ", "いぬ"]),
    ("big5", ["塑膠", "玻璃", "紙張"]),
    ("cp1251", ["кошка", "собака"]),
]


def after_many_images(names):
    images = [{"id": number, "file_name": f"{number}.jpg"} for number in range(10_000)]
    return json.dumps({"images": images, "categories": names}, ensure_ascii=False)


@pytest.mark.parametrize("form", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("text", [TABLE, "[]", ""], ids=["table", "short", "empty"])
def test_unicode_is_read_quietly_whatever_the_option_says(text, form):
    assert decode(text.encode(form), "a.txt") == (text, [])
    assert decode(text.encode(form), "a.txt", "cp1252") == (text, [])


@pytest.mark.parametrize("layout", ["\r\n".join, after_many_images])
@pytest.mark.parametrize(("encoding", "names"), LEGACY_NAMES)
def test_a_legacy_encoding_is_guessed_and_named(encoding, names, layout):
    written = layout(names)
    text, (warning,) = decode(written.encode(encoding), "a.txt")
    assert text == written
    assert warning.code == "encoding-guessed"
    assert encoding.upper() in warning.message


@pytest.mark.parametrize("form", ["utf-16-le", "utf-16-be"])
def test_unmarked_utf16_that_is_also_valid_utf8(form):
    written = "кошка\r\nсобака\r\n"
    assert decode(written.encode(form), "a.txt")[0] == written


def test_a_stray_zero_byte_leaves_utf8_as_it_is():
    written = "café\0,1\n"
    assert decode(written.encode(), "a.txt", "cp1252") == (written, [])


def test_the_option_names_an_encoding_that_is_never_guessed():
    assert decode("γάτα".encode("cp1253"), "a.txt", "cp1253") == ("γάτα", [])


@pytest.mark.parametrize("encoding", [None, "cp1252"])
@pytest.mark.parametrize("form", ["utf-8", "utf-8-sig", "utf-16"])
def test_truncated_unicode_is_refused(form, encoding):
    with pytest.raises(InputError, match="truncated or damaged"):
        decode("고양이\n강아지".encode(form)[:-1], "a.txt", encoding)


def test_damaged_utf8_is_not_read_silently():
    damaged = "café\n".encode() + b"B\xc3r\ndog\n"
    assert [warning.code for warning in decode(damaged, "a.txt")[1]] == ["encoding-guessed"]


def test_binary_data_is_refused():
    with pytest.raises(InputError, match="not text"):
        decode(b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "a.txt")


def test_utf8_does_not_load_the_detector():
    program = (
        "import sys; from detecteval.formats.files.decoding import decode;"
        "decode(b'caf\\xc3\\xa9', 'a.txt'); sys.exit('chardet' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_gzip_of_several_members(tmp_path):
    path = tmp_path / "a.gz"
    path.write_bytes(gzip.compress(b" [1,") + gzip.compress(b"2]"))
    assert read_bytes(path) == b" [1,2]"
    assert first_text(path) == "[1,2]"


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda packed: packed[:-12], "truncated"),
        (lambda packed: packed[:-8] + bytes(8), "damaged"),
        (lambda packed: packed[:10] + b"\xff" * 40, "damaged"),
    ],
    ids=["cut", "checksum", "stream"],
)
def test_broken_gzip_is_refused(tmp_path, spoil, cause):
    path = tmp_path / "a.gz"
    path.write_bytes(spoil(gzip.compress(TABLE.encode())))
    first_text(path)  # leaves the refusal to the reader
    with pytest.raises(InputError, match=cause):
        read_bytes(path)


def test_gzip_is_read_up_to_the_limit_and_no_further(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_ALWAYS_ALLOWED", 100_000)
    path = tmp_path / "a.gz"
    path.write_bytes(gzip.compress(bytes(100_000)))
    assert read_bytes(path) == bytes(100_000)
    path.write_bytes(gzip.compress(bytes(100_001)))
    with pytest.raises(InputError, match="limit"):
        read_bytes(path)
