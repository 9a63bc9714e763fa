"""Text files as editors really save them."""

import codecs
import re
import unicodedata
from pathlib import Path

from craftlab.core.errors import InputError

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
        raise InputError(f"{path} is larger than the limit of {max_bytes // 1024} KiB.")
    encoding = _encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].count(b"\n") + 1
        raise InputError(f"{path}:{line}: this is not valid {encoding} text. Save the file as UTF-8.") from None
    # Ctrl-Z is the end mark that some Windows tools append.
    return unicodedata.normalize("NFC", re.sub(r"\r+\n|\r", "\n", text.lstrip("\ufeff").rstrip("\x1a")))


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
