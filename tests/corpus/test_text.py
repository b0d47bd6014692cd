import pytest

from grammetry.corpus.text import read_lines
from grammetry.errors import InputError

WESTERN = "Plain.\nL’été à São Paulo: “größer”, ¿no? 5 € – œuvre, 3 m², coração…\n"
WINDOWS = [
    ("cp1251", "Это простой текст"),
    ("cp1253", "Καλημέρα κόσμε"),
    ("cp1250", "Była sobie żółta łąka"),
    ("cp1254", "Işık çok güzel değil"),
    ("shift_jis", "これは文章です。"),
    ("gbk", "这是一个句子"),
]


def read(tmp_path, content, encoding=None):
    (tmp_path / "a.txt").write_bytes(content)
    return "".join(read_lines(tmp_path / "a.txt", encoding))


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "codec", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_usual_encodings_and_line_ends_need_no_setting(tmp_path, codec, end):
    assert read(tmp_path, WESTERN.replace("\n", end).encode(codec)) == WESTERN


def test_windows_1252_is_found_late_in_a_file_and_announced(tmp_path, caplog):
    text = "plain\n" * 5000 + "café"
    assert read(tmp_path, text.encode("cp1252")) == text
    assert "is read as cp1252" in caplog.text


@pytest.mark.parametrize("word", ["naïve", "Brontë", "£5", "don’t", "½", "José"])
def test_one_accent_is_enough_to_tell_windows_1252(tmp_path, word):
    text = f"id,text\n1,The teacher wrote {word} on the board and left the room."
    assert read(tmp_path, text.encode("cp1252")) == text


@pytest.mark.parametrize(("codec", "text"), WINDOWS)
def test_the_other_code_pages_of_windows_are_read_and_announced(tmp_path, caplog, codec, text):
    assert read(tmp_path, f"{text}\n".encode(codec) * 3) == f"{text}\n" * 3
    assert "If that is wrong, set `encoding`" in caplog.text


@pytest.mark.parametrize("codec", ["mac_roman", "cp850", "cp437", "cp1252", "utf-16-le"])
def test_the_setting_is_obeyed(tmp_path, caplog, codec):
    text = "Le café est fermé pendant l'été."
    assert read(tmp_path, text.encode(codec), codec) == text
    assert not caplog.text


@pytest.mark.parametrize("codec", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(tmp_path, codec):
    text = "plain words\n" * 100_000 + WESTERN
    assert read(tmp_path, text.encode(codec)) == text


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("shift", range(4))
def test_a_character_may_lie_across_any_boundary_of_a_long_file(tmp_path, codec, shift):
    text = "plain " * 100 + "a" * shift + "👩" * 70_000
    assert read(tmp_path, text.encode(codec)) == text


@pytest.mark.parametrize(
    "text",
    ["x", "\x02\x02\x02 Hi", "a +AGEAYgBj- ~{b~}", "MZ twins", '<meta charset="koi8-r"> café'],
)
def test_utf8_that_resembles_something_else_is_still_utf8(tmp_path, text):
    assert read(tmp_path, text.encode()) == text


def test_ascii_with_a_control_character_brings_no_warning(tmp_path, caplog):
    text = "The child points to the shelf.\n" * 20 + "\x151234_1567\x15"
    assert read(tmp_path, text.encode()) == text and not caplog.text


def test_a_byte_order_mark_outranks_the_setting(tmp_path):
    assert read(tmp_path, WESTERN.encode("utf-16"), "cp1251") == WESTERN


def test_a_wrong_setting_gives_the_line(tmp_path):
    with pytest.raises(InputError, match="line 5001: this is not utf-8"):
        read(tmp_path, b"plain\n" * 5000 + b"caf\xe9\n", "utf-8")
    with pytest.raises(InputError, match="no encoding 'klingon'"):
        read(tmp_path, b"plain", "klingon")


def test_the_text_itself_is_untouched(tmp_path):
    text = "cafe\u0301\xa0司马 👩‍🔬\x00\x0c\u2028\x1b[0m\t \n"
    assert read(tmp_path, text.encode()) == text
