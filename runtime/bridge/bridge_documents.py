"""Loads WDL through miniwdl, with every file's text supplied by the other side."""

from functools import lru_cache

import channel
import WDL
from WDL import Error, Lint, _parser

# Findings must not depend on whether shellcheck happens to be installed.
Lint._shellcheck_available = False

# Workflows share their task libraries, and parsing is half of a load. miniwdl builds a new document from each parse
# tree and leaves the tree as it was. A tree takes far more memory than its text, so those of large files are not kept.
_parse = _parser.parse
_remembered = lru_cache(maxsize=24)(_parse)
_parser.parse = lambda grammar, text, start: (_remembered if len(text) < 150_000 else _parse)(grammar, text, start)


class Refused(Exception):
    """The other side would not supply a file. It knows why."""


def load(entry, quant_check):
    """Returns the typed document, or None and what is wrong with it."""
    try:
        return WDL.load(entry, check_quant=quant_check, read_source=_read), []
    except Exception as error:
        return None, errors_of(error)


def check(entry, quant_check):
    document, errors = load(entry, quant_check)
    lint = Lint.collect(Lint.lint(document)) if document else []
    return {
        "errors": errors,
        "lint": [finding(kind, message, pos) for pos, kind, message, suppressed in lint if not suppressed],
    }


async def _read(uri, _folders, importer):
    found = _ask(uri, importer)
    if found:
        return WDL.ReadSourceResult(source_text=found["text"], abspath=found["name"])
    # miniwdl stops at the first, and the other side wants to report every import that it refuses.
    for other in importer.imports if importer else []:
        _ask(other.uri, importer)
    raise Refused()


def _ask(uri, importer):
    pos = next((it.pos for it in importer.imports if it.uri == uri), None) if importer else None
    return channel.ask("read", uri=uri, at=place(pos))


def errors_of(error):
    while isinstance(error, Error.ImportError) and error.__cause__:
        error = error.__cause__
    if isinstance(error, Refused):
        return []
    errors = error.exceptions if isinstance(error, Error.MultipleValidationErrors) else [error]
    return [finding(type(it).__name__, str(it), getattr(it, "pos", None)) for it in errors]


def finding(kind, message, pos):
    return {"kind": kind, "message": message, "at": place(pos)}


def place(pos):
    return pos and {"name": pos.abspath, "line": pos.line, "column": pos.column}
