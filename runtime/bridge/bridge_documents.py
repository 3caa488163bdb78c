"""Loads WDL through miniwdl, with every file's text supplied by the other side."""

from functools import lru_cache, partial

import channel
import WDL
from bridge_versions import require_readable
from WDL import Error, _parser

# Workflows share their task libraries, and parsing is half of a load. miniwdl builds a new document from each parse
# tree and leaves the tree as it was. A tree takes far more memory than its text, so those of large files are not kept.
_parse = _parser.parse
_remembered = lru_cache(maxsize=24)(_parse)
_parser.parse = lambda grammar, text, start: (_remembered if len(text) < 150_000 else _parse)(grammar, text, start)

_latest = []


class Refused(Exception):
    """The other side would not supply a file. It knows why."""


def load(entry, quant_check, heard=lambda _exchange: None):
    """Returns the typed document, or None and what is wrong with it."""
    try:
        return WDL.load(entry, check_quant=quant_check, read_source=partial(_read, heard)), []
    except Exception as error:
        return None, errors_of(error)


def load_again(entry, quant_check):
    """As `load`, for callers that leave the document unchanged. It is the last one, if every file is the same."""
    for key, answers, document in _latest:
        if key == (entry, quant_check) and all(channel.ask("read", **question) == it for question, it in answers):
            return document, []
    answers = []
    document, errors = load(entry, quant_check, answers.append)
    if document:
        _latest[:] = [((entry, quant_check), answers, document)]
    return document, errors


def read(uri, siblings, heard=lambda _exchange: None):
    """A file's name and text. `siblings` are the import statements of the file that asks for it."""
    question = _question(uri, siblings)
    found = channel.ask("read", **question)
    heard((question, found))
    if found:
        require_readable(found["text"], found["name"])
        return found
    # Loading stops at the first, and the other side wants to report every import that it refuses.
    for other in siblings:
        channel.ask("read", **_question(other.uri, siblings))
    raise Refused()


async def _read(heard, uri, _folders, importer):
    found = read(uri, importer.imports if importer else [], heard)
    return WDL.ReadSourceResult(source_text=found["text"], abspath=found["name"])


def _question(uri, siblings):
    return {"uri": uri, "at": place(next((it.pos for it in siblings if it.uri == uri), None))}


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
