"""Tells the owner's connections over loopback from those of the machine's other accounts."""

import ipaddress
import os
import socket
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

type Address = tuple[str, int]


class Listener(socket.socket):
    """Looks up each connection as it arrives. An SSH tunnel's belongs to whoever logged in."""

    def __init__(self, bound: socket.socket) -> None:
        super().__init__(fileno=bound.detach())
        self.owners: set[Address] = set()

    def accept(self) -> tuple[socket.socket, Any]:
        connection, peer = super().accept()
        self.owners.discard(peer[:2])  # ports are used again
        if _is_owner(peer[:2], connection.getsockname()[:2]):
            self.owners.add(peer[:2])
        return connection, peer


def _is_owner(client: Address, server: Address) -> bool:
    if sys.platform == "linux":
        # root can read the data folder anyway, and is who relays Windows's browser into WSL.
        return _linux_account(client, server) in (os.geteuid(), 0)
    return _is_held_by_own_process(client, server)


def _linux_account(client: Address, server: Address) -> int | None:
    """psutil will not do here, since Linux hides the open files of a user's own sshd."""
    for table, prefix in ("tcp", ""), ("tcp6", "" if ":" in client[0] else "::ffff:"):
        ends = " ".join(_as_in_proc(prefix + host, port) for host, port in (client, server))
        with suppress(OSError), Path("/proc/net", table).open() as lines:
            for fields in (line.split() for line in lines if f": {ends} " in line):
                if fields[9] != "0":  # a socket that was closed has no inode, and shows as root's
                    return int(fields[7])
    return None


def _as_in_proc(host: str, port: int) -> str:
    words = memoryview(ipaddress.ip_address(host).packed).cast("I")
    return "".join(f"{word:08X}" for word in words) + f":{port:04X}"


def _is_held_by_own_process(client: Address, server: Address) -> bool:
    owner = psutil.Process().username()
    for process in psutil.process_iter(["username"]):
        with suppress(psutil.Error):
            connections = (
                process.net_connections("tcp") if process.info["username"] == owner else []
            )
            if any((each.laddr, each.raddr) == (client, server) for each in connections):
                return True
    return False
