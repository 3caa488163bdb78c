"""miniwdl's container backend: it lays out a task's inputs, and asks the other side to carry out the command."""

import os
from functools import partial

import bridge_urls  # noqa: F401
import channel
import WDL.runtime
from bridge_documents import place
from bridge_files import copies, local, origin, paths, urls
from bridge_reuse import digest_declarations
from bridge_versions import CURRENT
from WDL import Error, Expr, Type, Value
from WDL.runtime import task_container

# The outputs of each task and workflow that has ended well, by its folder.
finished = {}


class FileIsUrl(Error.InputError):
    """The message is the URL."""


class AskingContainer(task_container.TaskContainer):
    folder = None
    limits = {}
    retry_commands = None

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
        self.origins = {}
        # The files of its own that its outputs have named or read.
        self.used = set()

    def add_paths(self, host_paths):
        """Two inputs share a folder exactly when they came from one. miniwdl would mix all whose names differ."""
        for path in host_paths:
            number = self.origins.setdefault(origin(path), len(self.origins))
            name = os.path.basename(path.rstrip("/")) + ("/" if path.endswith("/") else "")
            target = os.path.join(self.container_dir, "work/_miniwdl_inputs", str(number), name)
            self.input_path_map[path], self.input_path_map_rev[target] = target, path

    def host_path(self, container_path, inputs_only=False):
        path = self._locate(container_path, inputs_only)
        if path and self.folder and os.path.normpath(path).startswith(self.folder + "/"):
            self.used.add(os.path.normpath(path))
        return path

    def _locate(self, container_path, inputs_only):
        """An input that the task hands on stays with what the task wrote beside it, such as its index."""
        if container_path in copies:
            return copies[container_path]
        if self.folder and container_path in self.input_path_map_rev and not container_path.endswith("/"):
            relative = os.path.relpath(container_path, os.path.join(self.container_dir, "work"))
            folder = os.path.dirname(os.path.join(self.host_work_dir(), relative))
            beside = os.listdir(folder) if os.path.isdir(folder) else []
            seen_in = os.path.dirname(container_path)
            own = [os.path.join(folder, it) for it in beside if f"{seen_in}/{it}" not in self.input_path_map_rev]
            if own:
                self.used.update(filter(os.path.isfile, own))
                return super().host_path(relative)
        return super().host_path(container_path, inputs_only)

    def process_runtime(self, logger, runtime_eval):
        present = {key: value for key, value in runtime_eval.items() if not isinstance(value, Value.Null)}
        super().process_runtime(logger, {**_respelled(present), **present})
        self.runtime = {key: value.json for key, value in present.items()}
        # The other side repeats a command, since it keeps each attempt's logs.
        self.retries = self.runtime_values.pop("maxRetries", 0)
        self.fail_on_stderr = "failOnStderr" in present and _flag(present["failOnStderr"])
        if self.fail_on_stderr is None:
            raise Error.RuntimeError("invalid setting of runtime.failOnStderr")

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
            retry_commands=self.retry_commands,
            reads_stdout=any(_calls(it.expr, "stdout") for it in self.task.outputs),
            inputs=[{"source": os.path.realpath(it), "target": at} for it, at in self.input_path_map.items()],
            unsupplied=self.unsupplied,
            declarations=self.declarations,
            runtime=self.runtime,
            image=values.get("docker"),
            cpus=values.get("cpu"),
            memory_bytes=values.get("memory_reservation"),
            return_codes=values.get("returnCodes", 0),
            fail_on_stderr=self.fail_on_stderr,
            retries=self.retries,
            env=values["env"],
        )
        if not ended:
            raise WDL.runtime.Terminated(quiet=True)
        self.folder, self.last_exit_code, self.try_counter = ended["folder"], ended["exit_code"], ended["attempts"]

    def host_work_dir(self):
        return os.path.join(self.folder or self.host_dir, "work")

    def host_stdout_txt(self):
        return os.path.join(self.folder or self.host_dir, "stdout.txt")

    def host_stderr_txt(self):
        return os.path.join(self.folder or self.host_dir, "stderr.txt")


def _note_outputs(_cache, outputs, folder, *_, **__):
    finished[os.path.normpath(folder)] = outputs
    return outputs


def _respelled(runtime):
    """Cromwell's keys and those of WDL 1.2, under the names that miniwdl reads."""
    names = {"continueOnReturnCode": "returnCodes", "return_codes": "returnCodes", "max_retries": "maxRetries"}
    values = {name: runtime[key] for key, name in names.items() if key in runtime}
    codes = values.get("returnCodes")
    if codes is not None and _flag(codes) is not None:
        values["returnCodes"] = Value.String("*") if _flag(codes) else Value.Int(0)
    elif isinstance(codes, Value.String) and codes.value.isdigit():
        values["returnCodes"] = codes.coerce(Type.Int())
    return values


def _flag(value):
    """Cromwell takes a Boolean or its text. Anything else gives None."""
    return {"true": True, "false": False}.get(str(value.json).lower())


def _calls(expr, function):
    is_call = isinstance(expr, Expr.Apply) and expr.function_name == function
    return is_call or any(_calls(it, function) for it in expr.children)


def _evaluate_inputs(logger, task, inputs, container, *more, **options):
    """Numbers the input folders alike in every run, and lets no declaration hand the command a URL as a file."""
    container.task = task

    def on_host(file):
        return container.input_path_map_rev.get(file.value) or local(file.value)

    inputs = Value.rewrite_env_paths(inputs, lambda it: local(it.value))
    while True:
        given = [path for it in sorted(inputs, key=lambda it: it.name) for path in paths(it.value)]
        container.add_paths(it.value.rstrip("/") + ("/" if isinstance(it, Value.Directory) else "") for it in given)
        declared = _miniwdl_evaluate_inputs(logger, task, inputs, container, *more, **options)
        remote = [it for it in declared if urls(it.value)]
        for url in (url for it in remote for url in urls(it.value) if url not in copies):
            raise FileIsUrl(url)
        if not remote:
            break
        # A declaration that holds a URL becomes an input, so that those which read it see the copy's path.
        inputs = inputs.filter(lambda it: all(it.name != other.name for other in remote))
        for it in remote:
            inputs = inputs.bind(it.name, Value.rewrite_paths(it.value, on_host))
    named = [path.value for it in task.available_inputs if it.name in declared for path in paths(declared[it.name])]
    supplied = {it.rstrip("/") for it in container.input_path_map_rev}
    container.unsupplied = sorted(it for it in set(named) if it.rstrip("/") not in supplied)
    container.declarations = digest_declarations(task, declared, container.container_dir)
    return declared


def _evaluate_command(cfg, task, logger, container, env, attempt, **options):
    """The other side repeats a command, so it needs the text of each retry where that depends on `task.attempt`."""
    evaluate = partial(_miniwdl_evaluate_command, cfg, task, logger, container, env, **options)
    if WDL.runtime.task._task_command_uses_task_attempt(task.command):
        retries = min(container.retries, container.limits["retries"])
        container.retry_commands = [evaluate(it + 1) for it in range(retries)]
    return evaluate(attempt)


if CURRENT:
    _miniwdl_evaluate_command = WDL.runtime.task._eval_task_command
    WDL.runtime.task._eval_task_command = _evaluate_command
_miniwdl_evaluate_inputs = WDL.runtime.task._eval_task_inputs
WDL.runtime.task._eval_task_inputs = _evaluate_inputs
# miniwdl would move each output to a folder of its own, by a link, and so part a file from its index.
WDL.runtime.task.link_outputs = WDL.runtime.workflow.link_outputs = _note_outputs
