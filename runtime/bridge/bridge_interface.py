"""What a workflow or task takes and gives, and whether given inputs fit it."""

import WDL
from bridge_documents import load_again
from bridge_files import paths, paths_as_written
from bridge_forecast import forecast
from WDL import Env, Tree, Type, Value


def describe(entry, quant_check, task, inputs, files):
    document, errors = load_again(entry, quant_check)
    if not document:
        return {"errors": errors, "tasks": [], "target": None}
    target = select(document, task)
    described = target and _describe(target, inputs, set(files))
    return {"errors": [], "tasks": [it.name for it in document.tasks], "target": described}


def declared(text):
    """The names in one file, without its imports. Whether it parses is for `check` to say."""
    try:
        document = WDL.parse_document(text)
    except Exception:
        return {"workflow": None, "tasks": []}
    return {"workflow": document.workflow and document.workflow.name, "tasks": [it.name for it in document.tasks]}


def select(document, task):
    """As miniwdl chooses: the named task, else the workflow, else the only task."""
    if task:
        return next((it for it in document.tasks if it.name == task), None)
    return document.workflow or (document.tasks[0] if len(document.tasks) == 1 else None)


def _describe(target, inputs, files):
    given, bindings = [], Env.Bindings()
    for key, value in inputs.items():
        try:
            with paths_as_written():
                values = WDL.values_from_json({key: value}, target.available_inputs, namespace=target.name)
        except Exception as error:
            given.append({"key": key, "error": str(error), "paths": []})
            continue
        bindings = Env.merge(values, bindings)
        given += [{"key": key, "name": it.name, "paths": _paths(it.value)} for it in values]
    required = {it.name for it in target.required_inputs}
    declared = [it for it in target.available_inputs if not it.name.split(".")[-1].startswith("_")]
    return {
        "kind": "task" if isinstance(target, WDL.Task) else "workflow",
        "name": target.name,
        "wdl_version": target.effective_wdl_version,
        "description": _text(target.meta.get("description")),
        "inputs": [{**_input(it.name, it.value), "required": it.name in required} for it in declared],
        "outputs": [_typed(it.name, it.value) for it in target.effective_outputs],
        "given": given,
        "calls": list(_calls(getattr(target, "body", []), "", False)),
        **forecast(target, bindings, files),
    }


def _calls(body, prefix, scattered):
    for node in body:
        if isinstance(node, Tree.WorkflowSection):
            yield from _calls(node.body, prefix, scattered or isinstance(node, Tree.Scatter))
        elif isinstance(node, Tree.Call):
            name, callee = prefix + node.name, node.callee
            task = {"name": callee.name, "source": callee.pos.abspath} if isinstance(callee, Tree.Task) else None
            outputs = [it.name for it in callee.effective_outputs]
            yield {"name": name, "task": task, "scattered": scattered, "outputs": outputs}
            yield from _calls(getattr(callee, "body", []), name + ".", scattered)


def _input(name, declaration):
    owner = declaration.parent
    meta = getattr(owner, "parameter_meta", {}).get(declaration.name)
    return {
        **_typed(name, declaration.type),
        "default": str(declaration.expr) if declaration.expr else None,
        "description": _text(meta.get("description") or meta.get("help") if isinstance(meta, dict) else meta),
    }


def _text(value):
    return value if isinstance(value, str) else None


def _typed(name, of):
    return {"name": name, "type": str(of), "shape": _shape(of)}


def _shape(of):
    shape = {"kind": type(of).__name__, "optional": of.optional}
    if isinstance(of, Type.Array):
        return {**shape, "nonempty": of.nonempty, "item": _shape(of.item_type)}
    if isinstance(of, Type.Map):
        return {**shape, "key": _shape(of.item_type[0]), "item": _shape(of.item_type[1])}
    if isinstance(of, Type.Pair):
        return {**shape, "members": {"left": _shape(of.left_type), "right": _shape(of.right_type)}}
    if isinstance(of, Type.StructInstance):
        return {**shape, "kind": "Struct", "members": {name: _shape(it) for name, it in of.members.items()}}
    return shape


def _paths(value):
    return [{"path": it.value, "folder": isinstance(it, Value.Directory)} for it in paths(value)]
