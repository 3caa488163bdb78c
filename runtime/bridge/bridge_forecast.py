"""Works out which images, resources and URLs a run will give its tasks, evaluating only what they depend on and touching no file.

A scope maps each name to a function that gives its value. Whatever only a run can know is absent, or raises.
"""

import math
from contextlib import suppress
from functools import lru_cache, partial

from bridge_documents import place
from bridge_files import urls
from bridge_outline import references
from WDL import Env, Expr, StdLib, Tree, Type, Value
from WDL._util import parse_byte_size


class _WithoutFiles(StdLib.Base):
    """The base library already refuses to read."""

    def _write(self, _serialize):
        return lambda _value: _unknown()


class _Unevaluated(Exception):
    """An expression that only a run can finish. If it is a literal, some of its parts may be known."""

    def __init__(self, expr, scope, library):
        self.expr, self.scope, self.library = expr, scope, library


_library = lru_cache(maxsize=None)(_WithoutFiles)

# The keys of a runtime section that ask for each thing, and how to read their text.
_REQUESTS = {
    "cpus": (["cpu"], lambda text: math.ceil(float(text))),
    "memory_bytes": (["memory"], parse_byte_size),
    "retries": (["maxRetries", "max_retries"], int),
}


def forecast(target, inputs, files):
    """`files` are the URLs that have a local copy."""
    images, requests, remote, texts = {}, {}, {}, set()
    for owner, scope, body in _visit(target, {it.name: partial(lambda value: value, it.value) for it in inputs}):
        if files:
            texts.update(_texts_of_body(body, scope, _library(owner.effective_wdl_version)))
        if not isinstance(owner, Tree.Task):
            continue
        images[_image(owner, scope)] = None
        _note_requests(requests.setdefault(owner.name, {}), owner, scope)
        for it in (owner.inputs or []) + owner.postinputs:
            for url in _urls(it.type, scope[it.name]):
                found = {"task": owner.name, "name": it.name, "url": url, "at": place(it.pos)}
                remote.setdefault((owner.name, url), found)
    return {
        "images": [{"task": task, "known": known, "image": image} for task, known, image in images],
        "requests": [{"task": task, **asked} for task, asked in requests.items()],
        "urls": [it for it in remote.values() if it["url"] not in files],
        "mapped": sorted(files & texts),
    }


def _visit(callee, given):
    """Each task or part of a workflow that may run, with its scope and its nodes, once for each time that it may."""
    library = _library(callee.effective_wdl_version)
    inputs = callee.inputs or []
    if isinstance(callee, Tree.Task):
        declarations = inputs + callee.postinputs
        return [(callee, _declare(declarations, {}, given, library), [*declarations, callee.command])]
    return _walk(callee, inputs + callee.body + [it.expr for it in callee.outputs or []], {}, given)


def _walk(workflow, body, outer, given):
    library = _library(workflow.effective_wdl_version)
    scope = _declare(body, outer, given, library)
    yield workflow, scope, body
    for node in body:
        if isinstance(node, Tree.Call):
            passed = {name: partial(_evaluate, expr, scope, library) for name, expr in node.inputs.items()}
            prefix = node.name + "."
            nested = {name[len(prefix) :]: value for name, value in given.items() if name.startswith(prefix)}
            yield from _visit(node.callee, {**passed, **nested})
        elif isinstance(node, Tree.WorkflowSection):
            for variables in _passes(node, scope, library):
                yield from _walk(workflow, node.body, {**scope, **variables}, given)


def _texts_of_body(body, scope, library):
    for node in body:
        if isinstance(node, Tree.Decl):
            yield from _texts(scope[node.name])
        elif isinstance(node, Tree.WorkflowSection):
            yield from _texts(partial(_evaluate, node.expr, scope, library))
        elif isinstance(node, Expr.Base):
            yield from _texts(partial(_evaluate, node, scope, library))


def _texts(value_of):
    """Every text in a value or, where only a run can finish it, in its known parts, such as what `size` is given."""
    try:
        return _texts_in(value_of())
    except _Unevaluated as it:
        # A name is looked at where it is declared.
        parts = [part for part in it.expr.children if not isinstance(_bare(part), Expr.Ident)]
        return [text for part in parts for text in _texts(partial(_evaluate, part, it.scope, it.library))]
    except Exception:
        return []


def _texts_in(value):
    own = [value.value] if isinstance(value, Value.String) else []
    return own + [text for child in value.children for text in _texts_in(child)]


def _passes(section, scope, library):
    """What each pass through a scatter or conditional adds to the scope."""
    try:
        value = _evaluate(section.expr, scope, library).value
    except Exception:
        return [{}]
    if isinstance(section, Tree.Scatter):
        return [{section.variable: partial(lambda item: item, it)} for it in value or []]
    return [{}] if value else []


def _declare(body, outer, given, library):
    scope = dict(outer)

    def value_of(declaration):
        value = given[declaration.name]() if declaration.name in given else Value.Null()
        keeps_none = declaration.name in given and declaration.type.optional
        if isinstance(value, Value.Null) and declaration.expr and not keeps_none:
            value = _evaluate(declaration.expr, scope, library)
        return value.coerce(declaration.type)

    scope.update({it.name: lru_cache()(partial(value_of, it)) for it in body if isinstance(it, Tree.Decl)})
    return scope


def _image(task, scope):
    library = _library(task.effective_wdl_version)
    expr = task.runtime.get("container") or task.runtime.get("docker")
    try:
        value = _evaluate(expr, scope, library) if expr else Value.Null()
        value = value.value[0] if isinstance(value, Value.Array) else value
        return task.name, True, None if isinstance(value, Value.Null) else value.coerce(Type.String()).value
    except Exception:
        return task.name, False, None


def _note_requests(most, task, scope):
    """Raises each figure in `most` to what this call of the task asks for, where that can be told."""
    for name, (keys, read) in _REQUESTS.items():
        for expr in (task.runtime[key] for key in keys if key in task.runtime):
            with suppress(Exception):
                value = _evaluate(expr, scope, _library(task.effective_wdl_version))
                most[name] = max(most.get(name, 0), read(value.coerce(Type.String()).value))


def _urls(of, value_of):
    if not (of and _holds_paths(of)):
        return []
    try:
        return urls(value_of().coerce(of))
    except _Unevaluated as it:
        parts = [(part, partial(_evaluate, expr, it.scope, it.library)) for part, expr in _parts(of, it.expr)]
        return [url for part in parts for url in _urls(*part)]
    except Exception:
        return []


def _holds_paths(of):
    return isinstance(of, (Type.File, Type.Directory)) or any(map(_holds_paths, of.parameters))


def _parts(of, expr):
    """The type and the expression of each part of a literal."""
    if isinstance(expr, Expr.Array) and isinstance(of, Type.Array):
        return [(of.item_type, it) for it in expr.items]
    if isinstance(expr, Expr.Pair) and isinstance(of, Type.Pair):
        return [(of.left_type, expr.left), (of.right_type, expr.right)]
    if isinstance(expr, Expr.Map) and isinstance(of, Type.Map):
        return [part for entry in expr.items for part in zip(of.item_type, entry)]
    if isinstance(expr, Expr.Struct) and isinstance(of, Type.StructInstance):
        return [(of.members[name], it) for name, it in expr.members.items() if name in of.members]
    if isinstance(expr, Expr.Map) and isinstance(of, Type.StructInstance):
        return [(of.members.get(key.literal.value), it) for key, it in expr.items if key.literal]
    return []


def _bare(expr):
    return expr.expr if isinstance(expr, Expr.Get) and not expr.member else expr


def _evaluate(expr, scope, library):
    if isinstance(_bare(expr), Expr.Ident):
        return scope.get(_bare(expr).name, _unknown)()
    try:
        env = Env.Bindings()
        for name in set(references(expr)):
            env = env.bind(name, scope.get(name, _unknown)())
        return expr.eval(env, library)
    except Exception as error:
        raise _Unevaluated(expr, scope, library) from error


def _unknown():
    raise LookupError("only a run can tell")
