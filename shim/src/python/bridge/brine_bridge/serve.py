"""The bridge's main loop: gives each request a thread."""

import atexit
import os
import queue
import sys
import threading
from typing import Callable, Iterator

from . import calls, dunders, frames, imports, loader, logs, operations, packages, real_salt
from .calls import Call
from .catalog import catalog
from .failures import FOLDER, BadArguments, explain, labels
from .link import Link, Message


def serve() -> None:
    link = Link()
    requests = link.requests()
    start = next(requests)
    catalog.fill(start)
    labels.update({os.path.join(FOLDER, entry["path"]): entry["label"] for entry in catalog.own})
    loader.dunders.update(dunders.BY_KIND)
    sys.stdout = sys.stderr = os.fdopen(2, "w", buffering=1, encoding="utf-8", errors="backslashreplace", closefd=False)
    logs.install(link)
    packages.install(start)
    imports.install()
    if catalog.borrows:
        real_salt.install(dunders.BY_KIND)
    calls.pass_on_to_threads()
    calls.follow_umask()

    # The main thread works whenever it is free, as only it may handle signals.
    for_main: "queue.Queue[Message]" = queue.Queue()
    main_is_busy = threading.Lock()
    threading.Thread(target=_hand_out, args=(link, requests, for_main, main_is_busy), daemon=True).start()
    while True:
        _work(link, for_main.get(), main_is_busy.release)


def _hand_out(link: Link, requests: Iterator[Message], for_main: "queue.Queue[Message]", main_is_busy: threading.Lock) -> None:
    try:
        for request in requests:
            if main_is_busy.acquire(blocking=False):
                for_main.put(request)
            else:
                threading.Thread(target=_work, args=(link, request, lambda: None), daemon=True).start()
    except Exception as error:
        print(explain(error))
    # Modules remove their temporary files in these.
    atexit._run_exitfuncs()
    # No thread that a module left behind may keep the interpreter alive.
    os._exit(0)


def _work(link: Link, request: Message, done: Callable[[], None]) -> None:
    call = Call(link, request)
    umask = calls.set_umask(call.umask)
    with call.in_hand():
        try:
            loader.site().enter(request)
            value = operations.ALL[request["op"]](call)
            reply = frames.encode({"reply": request["id"], "value": value, "environment": link.environment.changes()})
        except BaseException as error:
            text = explain(error).encode("utf-8", "backslashreplace").decode()
            reply = frames.encode({"reply": request["id"], "error": text, "bad_argument": isinstance(error, BadArguments)})
    if link.is_forked():
        os._exit(0)
    calls.set_umask(umask)
    done()
    link.write(reply)
