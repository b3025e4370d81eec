"""Hosts in network namespaces of the test's own, joined by a bridge with no route to the outside."""

import contextlib
import ctypes
import os
import shutil
import subprocess

_CLONE_NEWNET = 0x40000000
_libc = ctypes.CDLL(None, use_errno=True)


def _check(result):
    if result != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


@contextlib.contextmanager
def _restoring_namespace():
    origin = os.open("/proc/thread-self/ns/net", os.O_RDONLY)
    try:
        yield
    finally:
        _check(_libc.setns(origin, _CLONE_NEWNET))
        os.close(origin)


class Host:
    """A network namespace. It is unnamed, so it disappears with the last process in it."""

    def __init__(self, address=None):
        self.address = address
        with _restoring_namespace():
            _check(_libc.unshare(_CLONE_NEWNET))
            self.namespace = os.open("/proc/thread-self/ns/net", os.O_RDONLY)

    @contextlib.contextmanager
    def entered(self):
        """This thread's new sockets and processes are on the host."""
        with _restoring_namespace():
            _check(_libc.setns(self.namespace, _CLONE_NEWNET))
            yield

    def _feed(self, words, script):
        with self.entered():
            subprocess.run(words, input=script, text=True, check=True)

    def ip(self, *commands):
        self._feed(["ip", "-batch", "-"], "\n".join(commands) + "\n")

    def cut_off(self):
        """Drops every packet, so that its peers hear nothing, not even a refusal."""
        self._feed(["nft", "-f", "-"], """table inet cut {
            chain in { type filter hook input priority 0; iifname "eth0" drop; }
            chain out { type filter hook output priority 0; oifname "eth0" drop; }
        }""")

    def heal(self):
        self._feed(["nft", "-f", "-"], "delete table inet cut")


class Lan:
    @staticmethod
    def why_unavailable():
        if missing := [program for program in ("ip", "nft") if not shutil.which(program)]:
            return f"there is no {', '.join(missing)}: run scripts/setup test"
        try:
            os.close(Host().namespace)
        except OSError as error:
            return f"a network namespace cannot be made: {error}"
        return None

    def __init__(self):
        self._switch = Host()
        self._switch.ip("link add switch type bridge", "link set switch up")
        self._hosts = []
        self.here = self.add_host()

    def add_host(self):
        number = len(self._hosts) + 1
        host = Host(f"192.0.2.{number}")
        self._hosts.append(host)
        self._switch.ip(f"link add port{number} type veth peer name eth0 netns /proc/{os.getpid()}/fd/{host.namespace}",
                        f"link set port{number} master switch up")
        host.ip("link set lo up", f"address add {host.address}/24 dev eth0", "link set eth0 up")
        return host

    def close(self):
        for host in (self._switch, *self._hosts):
            os.close(host.namespace)
