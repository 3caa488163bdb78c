"""Works out which images a run will name, evaluating only what they depend on and touching no file.

A scope maps each name to a function that gives its value. Whatever only a run can know is absent, or raises.
"""

from functools import lru_cache, partial

from bridge_outline import references
from WDL import Env, StdLib, Tree, Type, Value


class _WithoutFiles(StdLib.Base):
    """The base library already refuses to read."""

    def _write(self, _serialize):
        return lambda _value: _unknown()


_library = lru_cache(maxsize=None)(_WithoutFiles)


def forecast(target, inputs):
    found = _visit(target, {it.name: partial(lambda value: value, it.value) for it in inputs})
    return [{"task": task, "known": known, "image": image} for task, known, image in dict.fromkeys(found)]


def _visit(callee, given):
    library = _library(callee.effective_wdl_version)
    inputs = callee.inputs or []
    if isinstance(callee, Tree.Task):
        return [_image(callee, _declare(inputs + callee.postinputs, {}, given, library), library)]
    return _walk(inputs + callee.body, {}, given, library)


def _walk(body, outer, given, library):
    scope = _declare(body, outer, given, library)
    for node in body:
        if isinstance(node, Tree.Call):
            passed = {name: partial(_evaluate, expr, scope, library) for name, expr in node.inputs.items()}
            prefix = node.name + "."
            nested = {name[len(prefix) :]: value for name, value in given.items() if name.startswith(prefix)}
            yield from _visit(node.callee, {**passed, **nested})
        elif isinstance(node, Tree.WorkflowSection):
            for variables in _passes(node, scope, library):
                yield from _walk(node.body, {**scope, **variables}, given, library)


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


def _image(task, scope, library):
    expr = task.runtime.get("container") or task.runtime.get("docker")
    try:
        value = _evaluate(expr, scope, library) if expr else Value.Null()
        value = value.value[0] if isinstance(value, Value.Array) else value
        return task.name, True, None if isinstance(value, Value.Null) else value.coerce(Type.String()).value
    except Exception:
        return task.name, False, None


def _evaluate(expr, scope, library):
    env = Env.Bindings()
    for name in set(references(expr)):
        env = env.bind(name, scope.get(name, _unknown)())
    return expr.eval(env, library)


def _unknown():
    raise LookupError("only a run can tell")
