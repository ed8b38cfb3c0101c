"""A server that is down, hung, refusing us or not what it should be costs only its own metrics."""
import http.server
import signal
import threading
import time
from functools import partial

import pytest
from postgres import PASSWORD
from servers import Haproxy, HaproxyByUrl, MariaDb, Nginx, PgBouncer, Redis
from support import free_port


@pytest.fixture
def cause(run):
    """Why the one source that the flag names has failed."""

    def check(flag):
        done = run("check", "--duration=0s", "--log.level=debug", flag)
        assert done.returncode == 0 and "hunter" not in done.stdout + done.stderr
        return " ".join(done.stdout.partition("Not working")[2].split())

    return check


@pytest.mark.threaded
def test_hung_and_dead_servers_cost_only_their_own_metrics(start_server, serve):
    servers = [start_server(kind) for kind in (MariaDb, Redis, Haproxy, PgBouncer, Nginx)]
    healthy = start_server(Nginx)
    exporter = serve(*(server.flag for server in servers), f"--nginx.url=well@{healthy.url}", "--no-probes")

    def working(metrics):
        assert metrics.up("cpu") == 1
        return set(metrics.by("mitigation_work_total", "source", server=None))

    everyone = {server.source for server in servers}
    exporter.until(lambda metrics: working(metrics) == everyone)
    for server in servers:
        server.signal_all(signal.SIGSTOP)
    seconds_saved = []
    for _ in range(6):
        time.sleep(1.1)
        start = time.monotonic()
        metrics = exporter.scrape()
        assert time.monotonic() - start < 4  # which one server's timeout alone would take
        assert not working(metrics) and metrics.get("mitigation_collector_up", server="well") == 1
        took = partial(metrics.get, "mitigation_collector_duration_seconds")
        seconds_saved.append(took(collector="haproxy") - took(server="well"))
    assert max(seconds_saved) > 0  # it is collected later, and is not charged for the wait
    for source in ("mysql", "redis"):
        assert 0 < metrics.get("mitigation_collector_abandoned_sessions", collector=source) <= 3

    for server in servers:
        server.signal_all(signal.SIGCONT)
    exporter.until(lambda metrics: working(metrics) == everyone)
    for server in servers:
        server.stop()
    metrics = exporter.until(lambda metrics: not working(metrics))
    assert PASSWORD not in metrics.text + exporter.log() + exporter.open("/").read().decode()


def test_a_wrong_password_is_named_and_not_shown(start_server, cause):
    for kind, words in {Nginx: "HTTP 401", HaproxyByUrl: "HTTP 401", PgBouncer: "authentication failed"}.items():
        assert words in cause(start_server(kind).flag.replace(PASSWORD, "hunter3"))


def test_mysqls_option_file_must_be_usable(start_server, cause):
    server = start_server(MariaDb)
    good = server.option_file.read_text()
    assert cause(server.flag) == ""
    for text, words in {
        good.replace(PASSWORD, "hunter3"): "Access denied",
        good.replace("[client]", ""): "[client]",
        good.replace("\npassword", " password"): "line 4: the value of user runs into another",
        good + "ssl-mode=REQUIRED": "asks for TLS",
        good + "ssl-verify-server-cert": "asks for TLS",
    }.items():
        server.option_file.write_text(text)
        assert words in cause(server.flag)
    server.option_file.unlink()
    assert "No such file" in cause(server.flag)


def test_a_reply_that_is_too_large_or_something_else_is_named(start_server, postgres, cause):
    web, proxy = start_server(Nginx), start_server(Haproxy)
    site = f"http://monitor:{PASSWORD}@127.0.0.1:{web.port}"
    with open(web.folder / "huge;csv", "wb") as file:
        file.truncate(17 << 20)
    (web.folder / "page;csv").write_text("<html>")
    for flag, words in {
        f"--nginx.url={site}/": "not nginx's stub_status",
        f"--nginx.url={site}/nowhere": "HTTP 404",
        f"--nginx.url={site}/moved": "no redirect is followed",
        f"--nginx.url={site}/huge;csv": "larger than 64 KiB",
        f"--nginx.url=127.0.0.1:{proxy.socket_port}": "not HTTP",
        f"--nginx.url=http://monitor:{PASSWORD}@127.0.0.1:{free_port()}": "Connection refused",
        f"--haproxy.address={site}/huge": "larger than 16 MiB",
        f"--haproxy.address={site}/page": "not HAProxy's statistics",
        f"--haproxy.address=127.0.0.1:{web.port}": "not HAProxy's statistics",
        f"--haproxy.address={web.folder}/nothing": "No such file",
        f"--app.counter={site}/huge;csv#n": "larger than 16 MiB",
        f"--app.counter={web.folder}/huge;csv#n": "larger than",
        f"--app.counter={site}/#n": "there is no n",
        f"--pgbouncer.dsn={postgres.dsn}": "not PgBouncer's admin console",
    }.items():
        assert words in cause(flag), flag


@pytest.mark.parametrize(
    "flag",
    [
        "--nginx.url=ftp://me:hunter2@127.0.0.1/status",
        "--nginx.url=http://me:hunter/2@127.0.0.1/status",
        "--haproxy.address=me:hunter2@127.0.0.1/stats",
        "--mysql.defaults-file=me:hunter2@tcp(127.0.0.1)/",
        "--redis.address=redis://me:hunter/2@127.0.0.1",
        "--pgbouncer.dsn=password='hunter2",
        "--app.counter=me:hunter2@127.0.0.1/metrics#n",
        "--app.counter=http://me:hunter#2@127.0.0.1/metrics#n",
    ],
)
def test_a_malformed_address_stops_the_start_and_is_not_quoted(run, flag):
    done = run("check", "--duration=0s", flag)
    assert done.returncode == 2 and flag[2:].partition(".")[0] + ":" in done.stderr and "hunter" not in done.stderr


@pytest.mark.slow
def test_a_page_that_is_always_too_slow_is_asked_less_and_less(serve, request):
    visits = []

    class SlowPage(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            visits.append(self.path)
            time.sleep(1.5)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"7")

    page = http.server.ThreadingHTTPServer(("127.0.0.1", 0), SlowPage)
    threading.Thread(target=page.serve_forever).start()
    request.addfinalizer(page.shutdown)
    exporter = serve(f"--app.counter=http://127.0.0.1:{page.server_port}/", "--no-probes")
    start = time.monotonic()
    while time.monotonic() - start < 16:
        assert exporter.fresh().up("app") == 0
    assert 2 <= len(visits) <= 6
