"""Method calls between a kernel and its server, over a private pipe."""

from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection
from typing import Any

from sta_explorer.tables.errors import InputError

STOPPED = "The dashboard's server has stopped. Call explore again."


class Caller:
    """Calls go through one thread, so an interrupted cell never leaves half a message behind."""

    def __init__(self, connection: Connection) -> None:
        self._connection, self._thread = connection, ThreadPoolExecutor(1)

    def __call__(self, method: str, *arguments: Any) -> Any:
        answer = self._thread.submit(self._exchange, method, arguments).result()
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _exchange(self, *call: Any) -> Any:
        try:
            self._connection.send(call)
            return self._connection.recv()
        except (EOFError, OSError):
            return InputError(STOPPED)


def answer_call(connection: Connection, target: object) -> None:
    method, arguments = connection.recv()
    try:
        answer = getattr(target, method)(*arguments)
    except Exception as error:
        answer = error
    connection.send(answer)
