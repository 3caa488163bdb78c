"""benchlock's bridge to miniwdl. It reads no WDL file, starts no task and decides nothing: it asks the other side.

Usage: main.py ADDRESS_SPACE_BYTES [MODULE_FOLDER...]
"""

import gc
import importlib
import os
import resource
import sys


def main():
    address_space, *folders = sys.argv[1:]
    if sys.platform == "linux":
        limit(resource.RLIMIT_AS, int(address_space))
    # Isolated mode leaves this folder off the path, and -S leaves off the installed packages.
    sys.path += [os.path.dirname(os.path.abspath(__file__)), *folders]
    # Grammars and syntax trees are many small objects that stay alive; scanning them often is a tenth of the time.
    gc.set_threshold(200_000)
    import channel

    def handle(operation, **arguments):
        module, function = operation.split(".")
        return getattr(importlib.import_module("bridge_" + module), function)(**arguments)

    channel.serve(handle)


def limit(kind, amount):
    hard = resource.getrlimit(kind)[1]
    amount = amount if hard == resource.RLIM_INFINITY else min(amount, hard)
    resource.setrlimit(kind, (amount, amount))


main()
