"""Who is at the other end of a loopback connection, as the Linux kernel tells it: sock_diag(7)."""

import os
import socket
import struct
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

Address = tuple[str, int]

_NETLINK_SOCK_DIAG, _SOCK_DIAG_BY_FAMILY, _DUMP_REQUEST = 4, 20, 0x301
_LISTEN, _TIME_WAIT = 10, 6
_HEADER = struct.Struct("=IHHII")
_REQUEST = struct.Struct("=BBxxI48x")
_ANSWER = struct.Struct("=xBxx2s2s16s16s24xII")


class _Socket(NamedTuple):
    local: Address
    remote: Address
    is_listening: bool
    user: int | None
    """None once it is closed, when the kernel reports root."""
    inode: int


def can_tell_users_apart() -> bool:
    """For a server that already listens. Other systems and some sandboxes show no socket."""
    return bool(_all_sockets())


def is_own_user(client: Address, server: Address) -> bool:
    """Whether this server's user made the connection, and not on behalf of someone else.

    False wherever the system cannot tell.
    """
    if not (sockets := _all_sockets()):
        return False
    ends, user = {(each.local, each.remote): each for each in sockets}, os.geteuid()
    if (peer := ends.get((client, server))) is None or peer.user != user:
        return False

    def is_from_a_guest(own: _Socket) -> bool:
        other = ends.get((own.remote, own.local))
        return other.user not in (user, None) if other else own.remote[0] != own.local[0]

    # The user's own proxy connects as the user, but holds its guest's connection meanwhile.
    own = [each for each in sockets if each.user == user and each.local != server]
    ports = {each.local[1] for each in own if each.is_listening}
    accepted = (each for each in own if each.local[1] in ports and not each.is_listening)
    guests = {each.inode for each in accepted if is_from_a_guest(each)}
    if not guests:
        return True
    holders = [held for held in _sockets_by_process() if peer.inode in held]
    return bool(holders) and not any(held & guests for held in holders)


def _all_sockets() -> list[_Socket]:
    if sys.platform == "linux":
        with suppress(OSError):
            return [*_sockets(socket.AF_INET), *_sockets(socket.AF_INET6)]
    return []


def _sockets(family: socket.AddressFamily) -> Iterator[_Socket]:
    """/proc/net/tcp has the same, but is too slow to read for each request."""
    request = _REQUEST.pack(family, socket.IPPROTO_TCP, 0xFFF & ~(1 << _TIME_WAIT))
    header = _HEADER.pack(_HEADER.size + len(request), _SOCK_DIAG_BY_FAMILY, _DUMP_REQUEST, 0, 0)
    with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _NETLINK_SOCK_DIAG) as kernel:
        kernel.send(header + request)
        while messages := memoryview(kernel.recv(2**16)):
            while messages:
                length, kind, *_ = _HEADER.unpack_from(messages)
                if kind != _SOCK_DIAG_BY_FAMILY:
                    return
                state, port, far_port, host, far_host, user, inode = _ANSWER.unpack_from(
                    messages, _HEADER.size
                )
                ends = _address(family, host, port), _address(family, far_host, far_port)
                yield _Socket(*ends, state == _LISTEN, user if inode else None, inode)
                messages = messages[length:]


def _address(family: socket.AddressFamily, host: bytes, port: bytes) -> Address:
    name = socket.inet_ntop(family, host[:4] if family == socket.AF_INET else host)
    return name.removeprefix("::ffff:"), int.from_bytes(port)


def _sockets_by_process() -> Iterator[set[int]]:
    for folder in Path("/proc").glob("[0-9]*"):
        held = set()
        with suppress(OSError):
            for file in (folder / "fd").iterdir():
                with suppress(OSError):
                    if (target := str(file.readlink())).startswith("socket:["):
                        held.add(int(target[8:-1]))
        yield held
