"""Costs to plant in the kernel, and the network namespace that keeps them from the rest of the machine."""
import ctypes
import os
import socket
import struct
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from support import program

CLONE_NEWNET = 0x40000000
OWN_NAMESPACE = "/proc/thread-self/ns/net"
HOST_NAMESPACE = os.open(OWN_NAMESPACE, os.O_RDONLY)
UNUSED_PORTS = range(1, 20000)  # They lie below those of the servers and of the clients.


def call(name, *arguments):
    if getattr(ctypes.CDLL(None, use_errno=True), name)(*arguments) != 0:
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")


def insist_on_own_network():
    assert os.stat(OWN_NAMESPACE).st_ino != os.fstat(HOST_NAMESPACE).st_ino, "this is the host's network"


def configure(name, *arguments, lines=()):
    insist_on_own_network()
    subprocess.run([program(name), *arguments], input="".join(f"{line}\n" for line in lines), text=True, check=True)


@contextmanager
def moved_by(*move):
    origin = os.open(OWN_NAMESPACE, os.O_RDONLY)
    try:
        call(*move)
        yield
    finally:
        call("setns", origin, CLONE_NEWNET)
        os.close(origin)


@contextmanager
def own_network():
    """Moves this thread, and so whatever it starts, to a new namespace with only a loopback."""
    with moved_by("unshare", CLONE_NEWNET):
        configure("ip", "link", "set", "lo", "up")
        # It does nothing until it has filters. Adding it under load would drop packets, and stall the clients.
        configure("tc", "qdisc", "add", "dev", "lo", "clsact")
        # A legacy table never loses its hooks, so every stretch gets them, and not only those after the first rules.
        Iptables(0).add()
        # A loopback is exempt from IPsec's policies by default. This setting belongs to the namespace.
        Path("/proc/sys/net/ipv4/conf/lo/disable_policy").write_text("0")
        yield


def host_network():
    return moved_by("setns", HOST_NAMESPACE, CLONE_NEWNET)


def traffic():
    """The packets and the bytes of TCP payload that this namespace's loopback has carried."""
    size, packets = map(int, Path("/proc/thread-self/net/dev").read_text().partition(" lo:")[2].split()[:2])
    return packets, size - 52 * packets


class Plant:
    """A packet pays about `base_ns`, and `unit_ns` for each rule. These only give a first size."""

    base_ns = 0

    def __init__(self, size):
        self.size = size
        self.ports = UNUSED_PORTS[:size]

    @classmethod
    def size_for(cls, nanoseconds):
        return max(1, round((nanoseconds - cls.base_ns) / cls.unit_ns))


class Nftables(Plant):
    area, base_ns, unit_ns = "firewall", 60, 42

    def rules(self):
        return [f"tcp dport {port} drop" for port in self.ports]

    def add(self):
        chain = ["chain input {", "type filter hook input priority 0", *self.rules(), "}"]
        configure("nft", "-f", "-", lines=["table ip planted {", *chain, "}"])

    def remove(self):
        configure("nft", "delete table ip planted")


class Conntrack(Nftables):
    """One rule turns the tracking on. Where that costs too little, more rules ask it about the connection."""

    base_ns, unit_ns = 500, 22

    def rules(self):
        return [f"ct mark {mark} drop" for mark in self.ports]


class Iptables(Plant):
    area, base_ns, unit_ns = "firewall", 60, 42

    def add(self):
        self.restore(f"-A INPUT -p tcp --dport {port} -j DROP" for port in self.ports)

    def remove(self):
        self.restore([])

    def restore(self, rules):
        configure("iptables-legacy-restore", lines=["*filter", *rules, "COMMIT"])


class TcFilters(Plant):
    area, base_ns, unit_ns = "traffic_control", 60, 12

    def add(self):
        rule = "filter add dev lo egress protocol ip prio 1 u32 match ip dport {} 0xffff classid 1:1"
        configure("tc", "-batch", "-", lines=map(rule.format, self.ports))

    def remove(self):
        configure("tc", "filter", "del", "dev", "lo", "egress")


class TcPrograms(Plant):
    """Classic BPF, which the kernel compiles to code with no symbol. Each looks for UDP, of which there is none."""

    area, base_ns, unit_ns = "traffic_control", 60, 40

    def add(self):
        rule = 'filter add dev lo ingress prio {} bpf bytecode "4,48 0 0 23,21 0 1 17,6 0 0 1,6 0 0 0" classid 1:1'
        configure("tc", "-batch", "-", lines=map(rule.format, self.ports))

    def remove(self):
        configure("tc", "filter", "del", "dev", "lo", "ingress")


class PacketTaps(Plant):
    """Each is like a tcpdump that waits for UDP, of which there is none."""

    area, base_ns, unit_ns = "packet_capture", 200, 300
    ETH_P_ALL, SO_ATTACH_FILTER = 3, 26
    ONLY_UDP = [(0x30, 0, 0, 23), (0x15, 0, 1, socket.IPPROTO_UDP), (0x06, 0, 0, 65535), (0x06, 0, 0, 0)]

    def add(self):
        insist_on_own_network()
        code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in self.ONLY_UDP))
        only_udp = struct.pack("HP", len(self.ONLY_UDP), ctypes.addressof(code))
        self.taps = [socket.socket(socket.AF_PACKET, socket.SOCK_RAW, 0) for _ in range(self.size)]
        for tap in self.taps:
            tap.setsockopt(socket.SOL_SOCKET, self.SO_ATTACH_FILTER, only_udp)
            tap.bind(("lo", self.ETH_P_ALL))

    def remove(self):
        # Each close waits for a grace period, which they can share.
        with ThreadPoolExecutor(self.size) as pool:
            list(pool.map(socket.socket.close, self.taps))


class IpsecPolicies(Plant):
    area, base_ns, unit_ns = "ipsec", 200, 30

    def add(self):
        rule = "xfrm policy add src 0.0.0.0/0 dst 0.0.0.0/0 proto tcp dport {} dir in action block"
        configure("ip", "-batch", "-", lines=map(rule.format, self.ports))

    def remove(self):
        configure("ip", "xfrm", "policy", "flush")


class Seccomp(Plant):
    """Its figures are for a call. A server gets it at its start, from slow_calls, and can never lose it.

    A tracer can suspend it, though, so the same processes can be timed with it and without.
    """

    area, base_ns, unit_ns = "seccomp", 40, 4
    SEIZE, INTERRUPT, DETACH, SUSPEND_SECCOMP = 0x4206, 0x4207, 17, 1 << 21
    suspended = ()

    def suspend(self, pids):
        for pid in pids:
            call("ptrace", self.SEIZE, pid, None, ctypes.c_long(self.SUSPEND_SECCOMP))
        self.suspended = pids

    def resume(self):
        for pid in self.suspended:
            call("ptrace", self.INTERRUPT, pid, None, None)
        for pid in self.suspended:
            status = os.waitpid(pid, 0)[1]
            held_signal = 0 if status >> 16 else os.WSTOPSIG(status)
            call("ptrace", self.DETACH, pid, None, ctypes.c_long(held_signal))
        self.suspended = ()


PLANTS = {
    "nftables": Nftables,
    "conntrack": Conntrack,
    "iptables": Iptables,
    "tc": TcFilters,
    "seccomp": Seccomp,
    "capture": PacketTaps,
    "programs": TcPrograms,
    "ipsec": IpsecPolicies,
}
