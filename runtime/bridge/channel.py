"""Lines of JSON over standard input and output: one request at a time, during which any thread may ask questions."""

import itertools
import json
import os
import queue
import sys
import threading

_output = os.fdopen(os.dup(1), "w", encoding="ascii")
_output_lock = threading.Lock()
_numbers = itertools.count()
_waiting = {}


def serve(handle):
    # Whatever a library prints must not be taken for a message.
    os.dup2(2, 1)
    requests = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    while True:
        request = requests.get()
        try:
            _send({"result": handle(request["operation"], **request["arguments"])})
        except Exception as error:
            _send({"crash": {"kind": type(error).__name__, "message": str(error)}})


def ask(question, **arguments):
    number = next(_numbers)
    answers = _waiting[number] = queue.SimpleQueue()
    _send({"ask": number, "question": question, "arguments": arguments})
    return answers.get()


def _send(message):
    line = json.dumps(message, allow_nan=False)
    with _output_lock:
        print(line, file=_output, flush=True)


def _listen(requests):
    for line in sys.stdin.buffer:
        message = json.loads(line)
        if "operation" in message:
            requests.put(message)
        else:
            _waiting.pop(message["ask"]).put(message.get("answer"))
    # The other side is done or gone, and nothing here may outlive it.
    os._exit(0)
