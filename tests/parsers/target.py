"""What the property tests and benchmarks/fuzz.py share: a parser, and what must hold of it for any bytes."""

import re

from hypothesis import HealthCheck, settings

steady = settings(derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))


class Target:
    seeds = ()
    """Inputs that the parser accepts."""
    words = ()
    """Pieces that mean something to it."""
    modules = ()
    """Those whose coverage can guide a fuzzer."""

    def __init__(self, folder):
        self.folder = folder

    def check(self, data):
        """Whether `data` was accepted. It raises if a property is broken, or if an error is not one of craftlab's."""
        raise NotImplementedError

    def close(self):
        pass

    def saved(self, name, data):
        (self.folder / name).write_bytes(data)
        return self.folder / name


def text_of(data):
    """Half of a UTF-16 pair can arrive in JSON, so it can here."""
    try:
        return data.decode(errors="surrogatepass")
    except UnicodeDecodeError:
        return data.decode(errors="replace")


def encoded(*texts):
    return tuple(text.encode(errors="surrogatepass") for text in texts)


def damaged(data, edits):
    """Each edit is a place from 0 to 1, a number of bytes to cut there or None for the whole word, and what to put."""
    for place, cut, put in edits:
        start = end = int(place * len(data))
        if cut is None:
            start, end = next((it.span() for it in re.finditer(rb"[\w.]+", data) if it.end() > start), (start, end))
        data = data[:start] + put + data[end + (cut or 0) :]
    return data
