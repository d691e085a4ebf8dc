"""The line to brine. Both sides ask, concurrently, and match replies by id."""

import itertools
import os
import queue
import threading
from typing import Any, Dict, Iterator

from . import frames
from .environment import Environment

Message = Dict[str, Any]
READY = b"\nbrine-python: ready\n"


class Link:
    def __init__(self) -> None:
        """Moves stdin and stdout aside, so that no module and no child process can disturb a frame."""
        self._input, self._output = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        self._pid = os.getpid()
        self._writing = threading.Lock()
        self._ids = itertools.count()
        self._waiting: Dict[int, "queue.Queue[Message]"] = {}
        self.environment = Environment()
        self.write(READY)

    def is_forked(self) -> bool:
        return os.getpid() != self._pid

    def send(self, message: Message) -> None:
        if not self.is_forked():
            self.write(frames.encode(message))

    def ask(self, question: Message) -> Message:
        if self.is_forked():
            raise RuntimeError("a forked process cannot call brine; use a thread")
        number = next(self._ids)
        answers = self._waiting[number] = queue.Queue()
        self.send({**question, "question": number, "environment": self.environment.changes()})
        return answers.get()

    def requests(self) -> Iterator[Message]:
        """Ends with brine. Meanwhile it hands each answer to the thread that waits for it."""
        for message in iter(lambda: frames.read(self._input), None):
            self.environment.adopt(message["environment"])
            if "answer" in message:
                self._waiting.pop(message["answer"]).put(message)
            else:
                yield message

    def write(self, data: bytes) -> None:
        with self._writing:
            self._output.write(data)
            self._output.flush()
