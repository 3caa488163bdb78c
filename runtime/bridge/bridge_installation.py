"""Says where Python, miniwdl and its dependencies lie, without importing them."""

import importlib.metadata
import importlib.util
import os
import re
import sys


def locate():
    packages = {}
    _add("miniwdl", packages)
    if "miniwdl" in packages:
        # An editable installation lists none of its modules.
        packages["miniwdl"]["roots"] = [os.path.dirname(importlib.util.find_spec("WDL").origin)]
    return {
        "python": os.path.realpath(sys.executable),
        "python_version": "%d.%d.%d" % sys.version_info[:3],
        "prefix": os.path.realpath(sys.base_prefix),
        "packages": list(packages.values()),
    }


def _add(requirement, packages):
    name = re.sub(r"[-_.]+", "-", re.match(r"[\w.-]+", requirement).group()).lower()
    if name in packages or re.search(r"\bextra\s*==", requirement):
        return
    try:
        package = importlib.metadata.distribution(name)
    except importlib.metadata.PackageNotFoundError:
        return
    metadata = package.metadata
    packages[name] = {"name": name, "version": metadata["Version"], "roots": _roots(package)}
    for dependency in metadata.get_all("Requires-Dist") or package.requires or []:
        _add(dependency, packages)


def _roots(package):
    """The package's top-level modules. System packages often have no record of their files."""
    names = set(re.findall(r"^(\w+(?=/)|\w[^/,\n]*\.(?:py|so)(?=,))", package.read_text("RECORD") or "", re.M))
    for name in (package.read_text("top_level.txt") or "").split():
        names |= {name, name + ".py"}
    paths = (str(package.locate_file(name)) for name in sorted(names - {"__pycache__"}))
    return [path for path in paths if os.path.exists(path)]
