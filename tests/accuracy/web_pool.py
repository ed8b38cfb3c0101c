"""Real nginx servers behind a real HAProxy, under a load that rises and falls."""
import math
import socket
import threading
import time
from contextlib import ExitStack
from pathlib import Path

from servers import Haproxy, Nginx
from support import cpu_seconds_of, open_url

REQUESTS_PER_SERVER = 250  # a second, on average; the gate takes a host with under 100 for idle
SWING = 0.4
# The first request of a burst finds cold caches. With no factor shared with the size of the pool, all take turns at it.
CONNECTIONS = 5
PAGE = b"<p>A page of the pool.</p>\n" * 40 + b"</html>"


class Member(Nginx):
    """One process, so that its CPU clock is the whole server's."""

    under = ()

    def prepare(self):
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        (self.folder / "index.html").write_bytes(PAGE)
        (self.folder / "nginx.conf").write_text(
            "daemon off; master_process off; pid pid; events {}\n"
            "http { access_log off; keepalive_requests 1000000;\n"
            + "".join(f"{kind}_temp_path temporary;\n" for kind in kinds)
            + f"server {{ listen 127.0.0.1:{self.port}; root .; location = /status {{ stub_status; }} }} }}\n"
        )

    def command(self):
        return [*self.under, *super().command()]

    def restart_under(self, under):
        self.under = under
        self.restart()

    def cpu_seconds(self):
        return cpu_seconds_of(self.process.pid)

    def system_share(self):
        """Since its start. The kernel tells user from system time only by ticks, of which one second has too few."""
        user, system = map(int, Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()[11:13])
        return system / (user + system) if user + system else 0.5

    def requests(self):
        with open_url(f"http://127.0.0.1:{self.port}/status", timeout=10) as status:
            return int(status.read().splitlines()[2].split()[2])


class Balancer(Haproxy):
    def __init__(self, members):
        self.members = members
        super().__init__()

    def prepare(self):
        (self.folder / "haproxy.cfg").write_text(
            "global\n maxconn 100\n nbthread 1\n"
            "defaults\n mode http\n timeout connect 9s\n timeout client 9s\n timeout server 9s\n"
            " retries 8\n retry-on all-retryable-errors\n option redispatch 1\n http-reuse always\n"
            f"listen pool\n bind 127.0.0.1:{self.port}\n balance roundrobin\n"
            + "".join(f" server s{member.port} 127.0.0.1:{member.port}\n" for member in self.members)
        )


class Visitors(threading.Thread):
    """They keep to their rate whatever the servers cost, as a site's users do."""

    def __init__(self, port, mean_rate, day):
        super().__init__()
        self.port, self.mean_rate, self.day = port, mean_rate, day
        self.leaving = threading.Event()

    def run(self):
        with ExitStack() as stack:
            address = ("127.0.0.1", self.port)
            clients = [stack.enter_context(socket.create_connection(address, 30)) for _ in range(CONNECTIONS)]
            due = time.monotonic()
            while not self.leaving.is_set():
                for client in clients:
                    client.sendall(b"GET /index.html HTTP/1.1\r\nHost: pool\r\n\r\n")
                for client in clients:
                    read_page(client)
                due += CONNECTIONS / (self.mean_rate * (1 + SWING * math.sin(2 * math.pi * due / self.day)))
                due = max(due, time.monotonic() - 0.1)  # A stall must not be followed by a flood.
                time.sleep(max(due - time.monotonic(), 0))


def read_page(client):
    reply = b""
    while not reply.endswith(PAGE):
        part = client.recv(65536)
        reply += part
        assert part and reply.startswith(b"HTTP/1.1 200"), reply


class Pool(ExitStack):
    def __init__(self, size, day):
        super().__init__()
        with ExitStack() as started:
            self.members = []
            for _ in range(size):
                self.members.append(Member())
                started.callback(self.members[-1].remove)
            balancer = Balancer(self.members)
            started.callback(balancer.remove)
            self.visitors = Visitors(balancer.port, size * REQUESTS_PER_SERVER, day)
            self.visitors.start()
            started.callback(self.visitors.join)
            started.callback(self.visitors.leaving.set)
            self.push(started.pop_all())

    def serve_for(self, seconds):
        self.visitors.join(max(seconds, 0))
        assert self.visitors.is_alive(), "the load has stopped"
