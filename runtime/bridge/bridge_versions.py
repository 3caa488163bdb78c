"""What miniwdl before 1.15 would get wrong without a word: it is corrected where that is simple, and else refused."""

import os
import re

from WDL import Error, Expr, StdLib, Tree, Type, Value

CURRENT = hasattr(Error.SourceNode, "source_dir")


class NeedsNewerMiniwdl(Exception):
    """The message names what the document has."""

    def __init__(self, what, pos):
        super().__init__(what)
        self.pos = pos


def require_readable(text, name):
    """Older versions take WDL 1.2 for its draft: they read its paths otherwise, and call its new parts mistakes."""
    declared = not CURRENT and re.match(r"((?:\s|#[^\n]*\n)*)version\s+1\.2\b", text)
    if declared:
        line = declared.group(1).count("\n") + 1
        raise NeedsNewerMiniwdl("WDL 1.2", Error.SourcePosition(name, name, line, 1, line, 1))


def _typecheck(document, check_quant=True):
    """Older versions take two Float keys for one when they agree to six decimals."""
    _miniwdl_typecheck(document, check_quant)
    nodes = [it for it in document.children if not isinstance(it, Tree.Document)]
    for node in nodes:
        nodes += node.children
        if isinstance(node, (Expr.Map, Expr.Apply)) and _has_float_keys(node.type):
            raise NeedsNewerMiniwdl("A map with Float keys", node.pos)


def _has_float_keys(of):
    return isinstance(of, Type.Map) and isinstance(of.item_type[0], Type.Float)


def _arithmetic(name, operation):
    """Older versions round every quotient down, so that 7.0 / 2 is 3.0."""
    return _miniwdl_arithmetic(name, _divide if name == "/" else operation)


def _divide(left, right):
    return left / right if isinstance(left, float) else left // right


def basename(path, suffix=None):
    """Older versions give nothing for an empty suffix."""
    ending = suffix and suffix.value
    name = path.value[: -len(ending)] if ending and path.value.endswith(ending) else path.value
    return Value.String(os.path.basename(name))


if not CURRENT:
    _miniwdl_typecheck, Tree.Document.typecheck = Tree.Document.typecheck, _typecheck
    _miniwdl_arithmetic, StdLib._ArithmeticOperator = StdLib._ArithmeticOperator, _arithmetic
    StdLib.basename = basename
