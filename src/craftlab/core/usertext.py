"""Text files as editors really save them."""

import codecs
import re
import unicodedata
from pathlib import Path

from craftlab.core.errors import InputError

MAX_ACCENTS = 100
"""On one letter. Composing them takes time by the square of their number."""
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)


def read_text(path: Path, max_bytes: int) -> str:
    """The file's text, with plain line ends and composed accents."""
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > max_bytes:
        limit = f"{max_bytes >> 20} MiB" if max_bytes >> 20 else f"{max_bytes >> 10} KiB"
        raise InputError(f"{path} is larger than the limit of {limit}.")
    encoding = _encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].count(b"\n") + 1
        raise InputError(f"{path}:{line}: this is not valid {encoding} text. Save the file as UTF-8.") from None
    # Ctrl-Z is the end mark that some Windows tools append.
    text = re.sub(r"(?<!\r)\r++\n", "\n", text.lstrip("\ufeff").rstrip("\x1a")).replace("\r", "\n")
    return composed(text, str(path))


def composed(text: str, source: str, first_line: int = 1) -> str:
    accents = "" if text.isascii() else "".join(c for c in set(text) if unicodedata.category(c).startswith("M"))
    if accents and (heap := re.search(f"(?<![{accents}])[{accents}]{{{MAX_ACCENTS + 1}}}", text)):
        line = first_line + text.count("\n", 0, heap.start())
        raise InputError(f"{source}:{line}: a letter has more than the limit of {MAX_ACCENTS} accents.")
    return unicodedata.normalize("NFC", text)


def _encoding(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    if data[1:2] == b"\0":
        return "utf-16-le"
    if data[:1] == b"\0":
        return "utf-16-be"
    # Bytes above 127 of which none form a UTF-8 character are the "ANSI" of Western Windows.
    return "cp1252" if data.decode("utf-8", "ignore").isascii() else "utf-8"
