"""The files in WDL values, and where a task finds its own."""

import os
import re
from contextlib import contextmanager

from WDL import Value

# From each URL of the running workflow to its local copy.
copies = {}


def paths(value):
    """Every File and Directory in a value, in order."""
    if isinstance(value, (Value.File, Value.Directory)):
        yield value
    for child in value.children:
        yield from paths(child)


@contextmanager
def paths_as_written():
    """The other side knows a given file by its text, from which miniwdl 1.15 would drop `..` and the like."""
    canonical = getattr(Value, "_canonicalize_local_path", None)
    Value._canonicalize_local_path = lambda path, directory: path
    try:
        yield
    finally:
        Value._canonicalize_local_path = canonical


def urls(value):
    return [it.value for it in paths(value) if re.match(r"[a-z][a-z0-9+.-]*://", it.value, re.I)]


def local(path):
    return copies.get(path, path)


def origin(path):
    """The folder in which a file was named. The file itself may be a link to another folder."""
    return os.path.realpath(os.path.dirname(path.rstrip("/")))
