"""The files in WDL values, and where a task finds its own."""

import os
import re

from WDL import Value

# From each URL of the running workflow to its local copy.
copies = {}


def paths(value):
    """Every File and Directory in a value, in order."""
    if isinstance(value, (Value.File, Value.Directory)):
        yield value
    for child in value.children:
        yield from paths(child)


def urls(value):
    return [it.value for it in paths(value) if re.match(r"[a-z][a-z0-9+.-]*://", it.value, re.I)]


def local(path):
    return copies.get(path, path)


def origin(path):
    """The folder in which a file was named. The file itself may be a link to another folder."""
    return os.path.realpath(os.path.dirname(path.rstrip("/")))
