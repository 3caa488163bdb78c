"""Lets a workflow hold a URL that has a local copy as it is written, so that it can make the URL of an index from it."""

import WDL.runtime
from bridge_files import copies, local
from bridge_versions import CURRENT
from WDL import Value


def _allowed(cfg, allowlist, what, file, *more, **options):
    if isinstance(file, Value.File) and file.value in copies:
        return file.value
    return _miniwdl_allowed(cfg, allowlist, what, file, *more, **options)


def _has_copy(_cfg, uri, directory=False):
    return not directory and uri in copies


if CURRENT:
    # These two modules only ask whether a URL could be had. They download nothing.
    WDL.runtime._io_helpers.downloadable = WDL.runtime._stdlib.downloadable = _has_copy
    _library = WDL.runtime.workflow.WorkflowStdLib
else:
    _miniwdl_allowed, WDL.runtime.workflow._check_path_allowed = WDL.runtime.workflow._check_path_allowed, _allowed
    _library = WDL.runtime.workflow._StdLib

_miniwdl_readable = _library._devirtualize_filename
_library._devirtualize_filename = lambda self, name: local(_miniwdl_readable(self, name))
