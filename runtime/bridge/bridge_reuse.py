"""What it takes to reuse a task: a command that is the same in every run, and the files that its outputs need."""

import hashlib
import io
import json
import os

import channel
import WDL.runtime
from bridge_versions import CURRENT
from WDL import StdLib, Value

_OUTPUT_LIBRARY = "TaskOutputStdLib" if CURRENT else "OutputStdLib"


def digest_declarations(task, declared, folder):
    """A task's declarations decide which files its outputs name, even where its command is the same."""
    text = json.dumps([sorted([it.name, json.dumps(it.value.json)] for it in declared), list(map(str, task.outputs))])
    return hashlib.sha256(text.replace(folder, "").encode()).hexdigest()


def _evaluate_outputs(logger, run_id, task, env, container):
    outputs = _miniwdl_evaluate_outputs(logger, run_id, task, env, container)
    channel.ask("finished", number=container.number, used=sorted(container.used))
    return outputs


class _OutputLibrary(getattr(WDL.runtime.task, _OUTPUT_LIBRARY)):
    """A file that `glob` finds counts as used, even if only the number of them is."""

    def __init__(self, version, logger, container):
        super().__init__(version, logger, container)
        find = self.glob.F

        def glob(pattern):
            found = find(pattern)
            names = (os.path.relpath(it.value, container.container_dir) for it in found.value)
            container.used.update(os.path.join(container.folder, it) for it in names)
            return found

        self.glob.F = glob


def _write(library, serialize):
    """Names the file of `write_lines` and its kin by its content, so that a command is the same in every run."""

    def write(value):
        content = io.BytesIO()
        serialize(value, content)
        path = os.path.join(library._write_dir, "tmp" + hashlib.sha256(content.getvalue()).hexdigest()[:32])
        os.makedirs(library._write_dir, exist_ok=True)
        if not os.path.exists(path):
            with open(path, "wb") as file:
                file.write(content.getvalue())
            os.chmod(path, 0o664)
        return Value.File(library._virtualize_filename(path))

    return write


_miniwdl_evaluate_outputs = WDL.runtime.task._eval_task_outputs
WDL.runtime.task._eval_task_outputs = _evaluate_outputs
setattr(WDL.runtime.task, _OUTPUT_LIBRARY, _OutputLibrary)
StdLib.Base._write = _write
