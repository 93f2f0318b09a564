"""The addresses at which a server can be reached, from this machine and from others."""

import ipaddress
import os
import re
import socket
from pathlib import Path

import psutil

from sta_explorer.service.state.folders import is_loopback

EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}
CONTAINER_MARKS = ("/.dockerenv", "/run/.containerenv")
# Those of containers, virtual machines and VPNs, which no phone in the room is on.
VIRTUAL_INTERFACE = re.compile(r"docker|br-|veth|virbr|vmnet|vboxnet|vmware|u?tun|wg", re.I)


def local_url(host: str, port: int, prefix: str) -> str:
    name = EVERY_ADDRESS.get(host, host)
    return f"http://{f'[{name}]' if ':' in name else name}:{port}{prefix}/"


def network_url(host: str, port: int, prefix: str) -> str | None:
    """For other machines. A container knows neither its host's address nor the published port."""
    if is_loopback(host) or _is_in_a_container():
        return None
    address = _network_address() if host == "0.0.0.0" else host
    return local_url(address, port, prefix) if address and address != "::" else None


def _is_in_a_container() -> bool:
    return "KUBERNETES_SERVICE_HOST" in os.environ or any(Path(m).exists() for m in CONTAINER_MARKS)


def _network_address() -> str | None:
    working = {name for name, state in psutil.net_if_stats().items() if state.isup}
    addresses = (
        ipaddress.ip_address(entry.address)
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in working and entry.family == socket.AF_INET and not VIRTUAL_INTERFACE.match(name)
    )
    return next((str(a) for a in addresses if not a.is_loopback and not a.is_link_local), None)
