"""Checks and lints as `miniwdl check` does, but each file once, however many documents import it.

miniwdl loads an import afresh at every statement that leads to it. Here a checked document is shared by all that import
the same text with the same imports. Its name differs from one entry to the next, so its positions hold a number.
"""

import itertools
from functools import cached_property, lru_cache
from typing import NamedTuple

import bridge_shortcuts  # noqa: F401
from bridge_documents import errors_of, finding, read
from WDL import Error, Lint, Tree, _parser

# Findings must not depend on whether shellcheck happens to be installed.
Lint._shellcheck_available = False

# As in `WDL.load`.
_MAX_DEPTH = 10
_KEPT_FILES = 2048
_numbers = itertools.count()


def check(entry, quant_check):
    load = _Load(quant_check)
    try:
        root = load.file(entry, [], 1)
    except Exception as error:
        return {"errors": [load.named(it) for it in errors_of(error)], "lint": []}
    return {"errors": [], "lint": list(_lint_under(root, set()))}


class _Text:
    """A file's text, which may have other imports in another place."""

    def __init__(self, text):
        self.text, self.number, self.error = text, f"#{next(_numbers)}", None
        try:
            self._unused = self._parse()
            self.imports = list(self._unused.imports)
        except Exception as error:
            self.error = error

    def new_document(self):
        document, self._unused = self._unused or self._parse(), None
        return document

    def _parse(self):
        return _parser.parse_document(self.text, uri=self.number, abspath=self.number)


class _Checked:
    """A text with its imports, after type checking."""

    def __init__(self, text, imports, quant_check):
        self.text, self.imports, self.quant_check, self.error = text, imports, quant_check, None
        self.document = text.new_document()
        self.document.imports = [it._replace(doc=to.document) for it, to in zip(text.imports, imports)]
        try:
            self.document.typecheck(check_quant=quant_check)
        except Exception as error:
            self.error = error

    @cached_property
    def twin(self):
        """For a second import of it in one file: the linter tells imports apart by their documents."""
        return _Checked(self.text, self.imports, self.quant_check)

    @cached_property
    def lint(self):
        """That of the file as a whole, and that of its parts."""
        for it in self.imports:
            # Linting also gives each task the link to its document, which a call to it needs.
            it.lint
        self.document.__class__ = _WithoutImports
        found = Lint.collect(Lint.lint(self.document))
        whole = len(getattr(self.document, "lint", []))
        return found[:whole], found[whole:]


class _WithoutImports(Tree.Document):
    """Keeps miniwdl's walkers in one file."""

    @property
    def children(self):
        return (it for it in super().children if not isinstance(it, Tree.Document))


_text = lru_cache(_KEPT_FILES)(_Text)
_checked = lru_cache(_KEPT_FILES)(_Checked)


class _File(NamedTuple):
    name: str
    checked: _Checked
    imports: list


class _Load:
    """One entry's files. The other side is asked for each, whatever is remembered: it decides what may be imported."""

    def __init__(self, quant_check):
        self._quant_check = quant_check
        self._files = {}
        self._names = {}

    def file(self, uri, siblings, depth):
        found = read(uri, siblings)
        key = found["name"], depth
        if key not in self._files:
            self._files[key] = self._load(found["name"], _text(found["text"]), depth)
        return self._files[key]

    def named(self, found):
        at = found["at"]
        return {**found, "at": at and {**at, "name": self._names.get(at["name"], at["name"])}}

    def _load(self, name, text, depth):
        self._require_sound(name, text, text.error)
        statements = [it._replace(pos=it.pos._replace(abspath=name)) for it in text.imports]
        if statements and depth == _MAX_DEPTH:
            raise Error.ImportError(statements[0].pos, statements[0].uri)
        files = [self.file(it.uri, statements, depth + 1) for it in statements]
        checked = _checked(text, _kept_apart(it.checked for it in files), self._quant_check)
        self._require_sound(name, text, checked.error)
        return _File(name, checked, files)

    def _require_sound(self, name, text, error):
        self._names[text.number] = name
        if error:
            raise error.with_traceback(None)


def _kept_apart(imports):
    apart = []
    for it in imports:
        while it in apart:
            it = it.twin
        apart.append(it)
    return tuple(apart)


def _lint_under(file, seen):
    """In miniwdl's order."""
    if file.name in seen:
        return
    seen.add(file.name)
    whole, parts = file.checked.lint
    yield from _findings(file, whole)
    for it in file.imports:
        yield from _lint_under(it, seen)
    yield from _findings(file, parts)


def _findings(file, lint):
    for pos, kind, message, suppressed in lint:
        if not suppressed:
            yield finding(kind, message, pos._replace(abspath=file.name))
