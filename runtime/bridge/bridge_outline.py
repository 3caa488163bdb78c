"""A document's syntax tree as plain data, typed or not."""

import WDL
from bridge_documents import errors_of, load
from WDL import Expr, Tree


def typed(entry, quant_check):
    document, errors = load(entry, quant_check)
    return {"errors": errors, "outline": document and _outline(document)}


def untyped(text):
    try:
        return {"errors": [], "outline": _outline(WDL.parse_document(text))}
    except Exception as error:
        return {"errors": errors_of(error), "outline": None}


def references(expr):
    """The dotted names that an expression reads. Before type checking, a member access hides its children."""
    if isinstance(expr, (Expr.Ident, Expr._LeftName)):
        yield expr.name
    elif expr is not None:
        for child in [expr.expr] if isinstance(expr, Expr.Get) else expr.children:
            yield from references(child)


def _outline(document):
    workflow = document.workflow
    return {
        "wdl_version": document.effective_wdl_version,
        "workflow": workflow and {"name": workflow.name, "body": _body(workflow, workflow.body)},
        "tasks": [{**_item("task", task, task.name), "body": _body(task, task.postinputs)} for task in document.tasks],
    }


def _body(owner, nodes):
    # Without an input section, as in draft-2, a declaration is an input unless it is computed from others.
    def is_input(node):
        return owner.inputs is None and isinstance(node, Tree.Decl) and not any(references(node.expr))

    return [
        *(_declaration("input", it) for it in owner.inputs or []),
        *(_declaration("input", it) if is_input(it) else _node(it) for it in nodes),
        *(_declaration("output", it) for it in owner.outputs or []),
    ]


def _node(node):
    if isinstance(node, Tree.Decl):
        return _declaration("declaration", node)
    if isinstance(node, Tree.Call):
        reads = [name for expr in node.inputs.values() for name in references(expr)]
        call = {"callee": ".".join(node.callee_id), "reads": reads, "after": node.after}
        return {**_item("call", node, node.name), **call}
    kind, name = ("scatter", node.variable) if isinstance(node, Tree.Scatter) else ("conditional", "if")
    return {**_item(kind, node, name, node.expr), "body": [_node(it) for it in node.body]}


def _declaration(kind, node):
    return {**_item(kind, node, node.name, node.expr), "type": str(node.type)}


def _item(kind, node, name, expr=None):
    item = {"kind": kind, "name": name, "range": _range(node.pos), "reads": list(references(expr))}
    return {**item, "expression": _range(expr.pos)} if expr else item


def _range(pos):
    return {"line": pos.line, "column": pos.column, "end_line": pos.end_line, "end_column": pos.end_column}
