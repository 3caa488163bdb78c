"""Runs a workflow or task with miniwdl, asking the other side to carry out each command."""

import json
import logging
import os
import resource
import sys
import time
import types

import channel
import WDL
import WDL.runtime
from bridge_documents import finding, load, place
from bridge_interface import select
from WDL import Expr, Value
from WDL.runtime import cache, config, task_container


class AskingContainer(task_container.TaskContainer):
    folder = None
    limits = {}

    @classmethod
    def global_init(cls, cfg, logger):
        pass

    @classmethod
    def detect_resource_limits(cls, cfg, logger):
        return cls.limits

    def __init__(self, cfg, run_id, host_dir):
        super().__init__(cfg, run_id, host_dir)
        reply = channel.ask("reserve")
        self.number, self.container_dir = reply["number"], reply["seen_as"]

    def process_runtime(self, logger, runtime_eval):
        present = {key: value for key, value in runtime_eval.items() if not isinstance(value, Value.Null)}
        super().process_runtime(logger, present)
        self.runtime = {key: value.json for key, value in present.items()}
        self.runtime_values.pop("maxRetries", None)

    def _run(self, logger, terminating, command):
        raise NotImplementedError()

    def run(self, logger, command):
        values = self.runtime_values
        ended = channel.ask(
            "task",
            number=self.number,
            folder=self.host_dir,
            name=self.task.name,
            at=place(self.task.pos),
            command=command,
            reads_stdout=any(_calls(it.expr, "stdout") for it in self.task.outputs),
            inputs=[{"source": os.path.realpath(it), "target": at} for it, at in self.input_path_map.items()],
            runtime=self.runtime,
            image=values.get("docker"),
            cpus=values.get("cpu"),
            memory_bytes=values.get("memory_reservation"),
            return_codes=values.get("returnCodes", 0),
            env=values["env"],
        )
        if not ended:
            raise WDL.runtime.Terminated(quiet=True)
        self.folder, self.last_exit_code = ended["folder"], ended["exit_code"]

    def host_work_dir(self):
        return os.path.join(self.folder or self.host_dir, "work")

    def host_stdout_txt(self):
        return os.path.join(self.folder or self.host_dir, "stdout.txt")

    def host_stderr_txt(self):
        return os.path.join(self.folder or self.host_dir, "stderr.txt")


def _introduce_task(_cfg, _logger, _run_ids, _run_dir, task, **received):
    received = yield received
    received["container"].task = task
    received = yield received
    yield received


def _calls(expr, function):
    is_call = isinstance(expr, Expr.Apply) and expr.function_name == function
    return is_call or any(_calls(it, function) for it in expr.children)


# Installed plug-ins are not part of the hashed runner, and looking for them is slow.
_PLUGINS = {
    "container_backend": [("benchlock", AskingContainer)],
    "cache_backend": [("dir", cache.CallCache)],
    "task": [("benchlock", _introduce_task)],
}
config.load_plugins = lambda _cfg, group: _PLUGINS.get(group, [])
# miniwdl imports the whole Docker client, a third of its start-up, for the name of one error.
sys.modules["docker"] = sys.modules["docker.errors"] = types.SimpleNamespace(BuildError=InterruptedError)
logging.getLogger().addHandler(logging.NullHandler())


def prepare(version):
    if version:
        WDL.parse_document("task t { command {} }" if version == "draft-2" else "version " + version)


def run(entry, quant_check, task, inputs, folder, threads, cpu_seconds, task_limits):
    AskingContainer.limits = task_limits
    hard = resource.getrlimit(resource.RLIMIT_CPU)[1]
    soft = int(time.process_time()) + cpu_seconds
    resource.setrlimit(resource.RLIMIT_CPU, (soft if hard == resource.RLIM_INFINITY else min(soft, hard), hard))
    document, errors = load(entry, quant_check)
    if not document:
        return {"errors": errors}
    target = select(document, task)
    try:
        values = WDL.values_from_json(inputs, target.available_inputs, target.required_inputs, namespace=target.name)
        _, outputs = WDL.runtime.run(_configuration(threads), target, values, run_dir=os.path.join(folder, "."))
        return {"errors": [], "outputs": _exact({it.name: _keep(it.name, it.value).json for it in outputs})}
    except Exception as error:
        return {"errors": [], "failure": _cause(error)}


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
        name = os.path.basename(file.value.rstrip("/"))
        return channel.ask("keep", output=output, name=name, path=os.path.realpath(file.value))

    return Value.rewrite_paths(value, keep)


def _exact(value):
    """A number that the other side cannot hold, such as the NaN of 0/0 or a 64-bit hash, goes as its text."""

    def number(text):
        return json.loads(text) if abs(float(text)) < 2**53 else text

    return json.loads(json.dumps(value), parse_constant=str, parse_int=number, parse_float=number)


def _cause(error):
    pos = folder = None
    while isinstance(error, WDL.runtime.RunFailed) and error.__cause__:
        pos, folder, error = error.exe.pos, error.run_dir, error.__cause__
    kind = type(error.__cause__ if isinstance(error.__cause__, MemoryError) else error).__name__
    return {**finding(kind, str(error), getattr(error, "pos", pos)), "folder": folder}
