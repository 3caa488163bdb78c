"""Remembers what miniwdl works out anew for each name in a workflow, which is most of its time on a large one.

It is for the process that checks, which has one thread.
"""

from functools import cached_property, lru_cache

from WDL import Env, StdLib, Tree


def _remember(owner, name):
    remembered = cached_property(getattr(owner, name).fget)
    remembered.__set_name__(owner, name)
    setattr(owner, name, remembered)


def _resolve(bindings, name):
    """Bindings are a linked list that grows at its head, so each takes over the index of the nearest that has one."""
    newer, link = [], bindings
    while link is not None and "_index" not in vars(link):
        newer.append(link._binding)
        link = link._next
    bindings._index = index = {} if link is None else vars(link).pop("_index")
    index.update((it.name, it) for it in reversed(newer) if it)
    return index[name]


# None of these can be read before it is final.
for _owner in (Tree.Task, Tree.Workflow, Tree.Call):
    _remember(_owner, "available_inputs")
    _remember(_owner, "required_inputs")
Env.Bindings.resolve_binding = _resolve
# The linters build the whole library for each operator that they meet.
StdLib.TaskOutputs = lru_cache(maxsize=None)(StdLib.TaskOutputs)
