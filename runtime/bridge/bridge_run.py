"""Runs a workflow or task with miniwdl, asking the other side to carry out each command."""

import json
import logging
import os
import re
import resource
import sys
import time
import types
from functools import lru_cache

import channel
import WDL
import WDL.runtime
from bridge_container import AskingContainer, finished
from bridge_documents import finding, load_again
from bridge_files import copies, local, origin
from bridge_interface import select
from WDL import Value
from WDL.runtime import cache, config

# Installed plug-ins are not part of the hashed runner, and looking for them is slow.
_PLUGINS = {
    "container_backend": [("benchlock", AskingContainer)],
    "cache_backend": [("dir", cache.CallCache)],
}
config.load_plugins = lambda _cfg, group: _PLUGINS.get(group, [])
# miniwdl imports the whole Docker client, a third of its start-up, for the name of one error.
sys.modules["docker"] = sys.modules["docker.errors"] = types.SimpleNamespace(BuildError=InterruptedError)
logging.getLogger().addHandler(logging.NullHandler())


def prepare(version):
    if version:
        WDL.parse_document("task t { command {} }" if version == "draft-2" else "version " + version)


def run(entry, quant_check, task, inputs, files, call_outputs, folder, threads, cpu_seconds, task_limits):
    AskingContainer.limits = task_limits
    finished.clear()
    copies.clear()
    copies.update(files)
    hard = resource.getrlimit(resource.RLIMIT_CPU)[1]
    soft = int(time.process_time()) + cpu_seconds
    resource.setrlimit(resource.RLIMIT_CPU, (soft if hard == resource.RLIM_INFINITY else min(soft, hard), hard))
    document, errors = load_again(entry, quant_check)
    if not document:
        return {"errors": errors}
    target = select(document, task)
    try:
        values = WDL.values_from_json(inputs, target.available_inputs, target.required_inputs, namespace=target.name)
        _, outputs = WDL.runtime.run(_configuration(threads), target, values, run_dir=os.path.join(folder, "."))
        kept = {it.name: _keep(it.name, it.value).json for it in outputs}
        kept.update({name: [_keep(name, it).json for it in _shards(folder, name)] for name in call_outputs})
        return {"errors": [], "outputs": _exact(kept)}
    except Exception as error:
        return {"errors": [], "failure": _cause(error)}


def _shards(root, name):
    """A call's output, once for each time that the call ran. Its folders are `call-NAME`, then any padded indices."""
    *calls, output = name.split(".")
    pattern = re.escape(os.path.normpath(root)) + "".join(rf"/call-{it}(-\d+)*" for it in calls)
    return [finished[folder][output] for folder in sorted(finished) if re.fullmatch(pattern, folder)]


@lru_cache(maxsize=1)
def _configuration(threads):
    overrides = {
        # The other side stops a failed run's tasks, and sets every limit.
        "scheduler": {
            "container_backend": "benchlock",
            "task_concurrency": threads,
            "subworkflow_concurrency": threads,
            "fail_fast": "false",
            # A tag would put input values into the names of calls.
            "scatter_tag_max": 0,
        },
        "task_runtime": {"defaults": "{}", "cpu_max": -1, "memory_max": -1},
    }
    cfg = config.Loader(logging.getLogger("benchlock"), filenames=[], overrides=overrides)
    # With no downloader, a URL is a file that was not supplied.
    cfg._downloaders = ({}, {})
    return cfg


def _keep(output, value):
    def keep(file):
        path = local(file.value)
        name = os.path.basename(path.rstrip("/"))
        return channel.ask("keep", output=output, name=name, origin=origin(path), path=os.path.realpath(path))

    return Value.rewrite_paths(value, keep)


def _exact(value):
    """A number that the other side cannot hold, such as the NaN of 0/0 or a 64-bit hash, goes as its text.

    An object goes as its entries, whose order the other side's parser keeps.
    """

    def number(text):
        return json.loads(text) if abs(float(text)) < 2**53 else text

    numbers = {"parse_constant": str, "parse_int": number, "parse_float": number}
    return json.loads(json.dumps(value), object_pairs_hook=lambda entries: {"entries": entries}, **numbers)


def _cause(error):
    pos = folder = None
    while isinstance(error, WDL.runtime.RunFailed) and error.__cause__:
        pos, folder, error = error.exe.pos, error.run_dir, error.__cause__
    kind = type(error.__cause__ if isinstance(error.__cause__, MemoryError) else error).__name__
    return {**finding(kind, str(error), getattr(error, "pos", pos)), "folder": folder}
