"""Bytes to text, whichever way the file was saved."""

import codecs
import re

import charset_normalizer

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_OTHER_SCRIPTS = ["cp1251", "cp1253", "cp932", "gb18030", "cp950", "cp949"]
_SAMPLE = 64 * 1024

# From the surrogates that stand for bytes that are not UTF-8, to those bytes in Windows-1252.
_WESTERN = {0xDC00 + b: bytes([b]).decode("cp1252", "ignore") for b in range(0x80, 0x100)}


def narrow(content: bytes) -> bytes:
    """The content in an encoding that extends ASCII, with LF line ends and no byte order mark.

    This stops short of text because iCalendar may fold a line in the middle of a character.
    """
    if wide := _wide_encoding(content):
        content = content.decode(wide, "replace").encode()
    content = content.replace(codecs.BOM_UTF8, b"").removesuffix(b"\x1a")
    return content.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def decode(content: bytes) -> str:
    """UTF-8 where the bytes allow it, else the Windows code page that fits."""
    try:
        return content.decode()
    except UnicodeDecodeError:
        if encoding := _other_script(content):
            return content.decode(encoding, "replace")
        return content.decode(errors="surrogateescape").translate(_WESTERN)


def _wide_encoding(content: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows in its ASCII characters: a zero on one side of each.
    even, odd = content[0:4096:2].count(0), content[1:4096:2].count(0)
    if max(even, odd) > max(8 * min(even, odd), len(content[:4096]) // 20):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _other_script(content: bytes) -> str | None:
    """Western text has an accent here and there; other scripts fill whole words with high bytes."""
    lines = [line for line in content[: 16 * _SAMPLE].split(b"\n") if not _is_utf8(line)]
    sample = b"\n".join(lines)[:_SAMPLE]
    in_words = sum(map(len, re.findall(rb"[\x80-\xff]{4,}", sample)))
    if in_words * 2 <= len(re.findall(rb"[\x80-\xff]", sample)):
        return None
    match = charset_normalizer.from_bytes(sample, cp_isolation=_OTHER_SCRIPTS).best()
    return match.encoding if match else None


def _is_utf8(line: bytes) -> bool:
    return line.isascii() or line.decode(errors="ignore").encode() == line
