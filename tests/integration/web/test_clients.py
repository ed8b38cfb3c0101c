"""Clients that are many, slow or rude."""
import contextlib
import ctypes
import os
import resource
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import cpu_seconds_of, listening_ports, program, wait_for

pytestmark = pytest.mark.threaded

OWN_NETWORK = ["unshare", "--net", "sh", "-c", 'busybox ip link set lo up; exec "$@"', "-"]
# Prints the status of /healthz at a host and a port.
ASK = [
    sys.executable,
    "-c",
    "import sys, http.client as h; c = h.HTTPConnection(*sys.argv[1:]); c.request('GET', '/healthz'); "
    "print(c.getresponse().status)",
]


def connect(exporter):
    return socket.create_connection(("127.0.0.1", exporter.port), timeout=20)


def reply_to(exporter, request):
    with connect(exporter) as client:
        client.sendall(request)
        client.shutdown(socket.SHUT_WR)
        return client.makefile("rb").read()


def stop_listening(pid, port):
    """Shuts down that socket of another process."""
    pidfd_getfd, process = 438, os.pidfd_open(pid)
    for number in os.listdir(f"/proc/{pid}/fd"):
        if os.readlink(f"/proc/{pid}/fd/{number}").startswith("socket:"):
            with socket.socket(fileno=ctypes.CDLL(None).syscall(pidfd_getfd, process, int(number), 0)) as copy:
                if copy.getsockname()[1:] == (port,):
                    copy.shutdown(socket.SHUT_RD)
    os.close(process)


def open_files(exporter):
    return len(os.listdir(f"/proc/{exporter.process.pid}/fd"))


@pytest.mark.parametrize("count", [50, 400])
def test_idle_and_dripping_clients_do_not_hold_up_a_scrape_and_are_dropped(serve, count):
    exporter = serve("--no-probes")
    files = open_files(exporter)
    with contextlib.ExitStack() as stack:
        clients = [stack.enter_context(connect(exporter)) for _ in range(count)]

        def drip():
            for client in clients[::2]:
                with contextlib.suppress(OSError):
                    client.send(b"G")

        for _ in range(3):
            drip()
            start = time.monotonic()
            assert exporter.scrape().up("cpu") == 1
            assert time.monotonic() - start < 2
        assert files + 50 <= open_files(exporter) <= files + 260
        wait_for(lambda: drip() or open_files(exporter) <= files, timeout=10)


def test_fifty_scrapers_at_once_share_one_query_a_second_and_the_probes_keep_their_budget(postgres, serve):
    budget = 0.02
    postgres.sql("ALTER ROLE monitor SET log_statement = 'all'")
    start = time.monotonic()
    exporter = serve(f"--probe.budget={budget}", dsn=postgres.dsn)
    exporter.until(lambda metrics: metrics.up("postgres") == 1)
    together = threading.Barrier(50, timeout=30)

    def scrape_at_once():
        assert all(pool.map(lambda _: together.wait() >= 0 and exporter.scrape().up("postgres"), range(100)))

    def spent():
        return exporter.scrape().get("mitigation_probe_cpu_seconds_total")

    with ThreadPoolExecutor(50) as pool:
        assert exporter.keeps_to_budget(budget, spent, scrape_at_once)
    assert 1 <= postgres.log().count("pg_stat_database") <= time.monotonic() - start + 1
    assert len(postgres.monitor_backends()) == 1


def test_a_flood_of_connections_is_taken_at_the_stated_pace(serve):
    def time_behind_a_flood(*flags):
        exporter = serve("--no-probes", *flags)
        start = time.monotonic()
        for _ in range(1500):
            connect(exporter).close()
        assert reply_to(exporter, b"GET /healthz HTTP/1.0\r\n\r\n").endswith(b"ok\n")
        return time.monotonic() - start

    at_the_stated_pace = (1500 - 500) / 100
    assert time_behind_a_flood("--web.sample-reuse=0s") >= at_the_stated_pace
    if time_behind_a_flood("--no-web.pace-connections") >= at_the_stated_pace:
        pytest.skip("this machine is as slow without the pacing")


def test_oversized_and_malformed_requests_are_refused_at_once(serve):
    exporter = serve("--no-probes")
    answers = {
        b"GET /" + b"x" * 20000: b"431",
        b"GET / HTTP/1.1\r\n" + b"Cookie: crumb\r\n" * 2000 + b"\r\n": b"431",
        b"POST /metrics HTTP/1.1\r\nHost: x\r\nContent-Length: 9000000000\r\n\r\n" + b"x" * 40000: b"405",
        b"\xff\0 nonsense\r\n\r\n": b"400",
        b"GET /healthz HTTP/1.1\r\nHost: x\r\nCookie: " + b"x" * 15000 + b"\r\n\r\n": b"200",
        b"GET http://db1:15754/metrics HTTP/1.1\r\nHost: db1:15754\r\n\r\n": b"200",
        b"GET HTTP://db1?x=/y HTTP/1.1\r\nHost: db1\r\n\r\n": b"200",
        b"GET http://db1/elsewhere HTTP/1.1\r\nHost: db1\r\n\r\n": b"404",
        b"GET /metrics HTTP/1.1\r\nHost:\tdb1\r\nAccept: text/plain,\t*/*\r\n\r\n": b"200",
        b"GET /healthz HTTP/1.0\n\n": b"200",
    }
    for request, status in answers.items():
        start = time.monotonic()
        assert reply_to(exporter, request).split()[1] == status, request[:40]
        assert time.monotonic() - start < 2


@pytest.mark.parametrize("ending", [b"Content-Length: 3\r\n\r\n", b"Transfer-Encoding: chunked\r\n\r\n", b"A: b\n\r\n"])
def test_requests_that_seem_to_go_on_hold_no_thread(serve, ending):
    exporter = serve("--no-probes")
    with contextlib.ExitStack() as stack:
        for _ in range(50):
            stack.enter_context(connect(exporter)).sendall(b"GET /healthz HTTP/1.1\r\nHost: x\r\n" + ending)
        start = time.monotonic()
        assert exporter.scrape().up("cpu") == 1
        assert time.monotonic() - start < 2


@pytest.mark.parametrize("rule", ["prohibit", "refused"])
def test_an_inner_port_that_is_out_of_reach_gives_502_and_one_warning(serve, privilege, rule):
    exporter = serve("--no-probes", under=OWN_NETWORK)
    (inner,) = listening_ports(exporter.process.pid) - {exporter.port}
    inside = ["nsenter", "--net", "--target", str(exporter.process.pid)]
    if rule == "prohibit":
        for change in ("add pref 9 lookup local", "del pref 0", f"add pref 1 ipproto tcp dport {inner} prohibit"):
            subprocess.run([*inside, program("ip"), "rule", *change.split()], check=True)
    else:
        stop_listening(exporter.process.pid, inner)
    for _ in range(3):
        assert subprocess.check_output([*inside, *ASK, "127.0.0.1", str(exporter.port)], text=True) == "502\n"
    exporter.stop()
    assert exporter.log().count(f"cannot reach its own port {inner}") == 1


def test_clients_that_leave_early_leave_nothing_behind(serve):
    exporter = serve("--no-probes")
    files = open_files(exporter)
    for request in [b"", b"GET /met", b"GET /metrics HTTP/1.0\r\n\r\n", b"\r\n\r\n"] * 25:
        with connect(exporter) as client:
            client.sendall(request)
    wait_for(lambda: open_files(exporter) <= files, timeout=10)
    assert exporter.scrape().up("cpu") == 1


def test_without_free_descriptors_it_waits_quietly_and_recovers(serve):
    exporter = serve("--no-probes")
    resource.prlimit(exporter.process.pid, resource.RLIMIT_NOFILE, (open_files(exporter) + 10,) * 2)
    with contextlib.ExitStack() as stack:
        for _ in range(60):
            stack.enter_context(connect(exporter))
        before = cpu_seconds_of(exporter.process.pid)
        time.sleep(1.5)
        assert cpu_seconds_of(exporter.process.pid) - before < 0.2
    exporter.until(lambda metrics: metrics.up("cpu") == 1)


def test_an_address_without_a_host_takes_both_kinds_of_client(serve, privilege):
    exporter = serve("--no-probes", address="", under=OWN_NETWORK)
    inside = ["nsenter", "--net", "--target", str(exporter.process.pid)]
    for host in ("127.0.0.1", "::1"):
        assert subprocess.check_output([*inside, *ASK, host, str(exporter.port)], text=True) == "200\n"
