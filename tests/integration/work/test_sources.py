"""What the collectors of MariaDB, Redis, HAProxy, nginx, PgBouncer and other applications count."""
import json
import socketserver
import subprocess
import threading
from collections import Counter

import pytest
from postgres import PASSWORD, Postgres
from servers import Haproxy, HaproxyByPort, HaproxyByUrl, MariaDb, Nginx, PgBouncer, Redis
from support import ENVIRONMENT, SHORT_STEPS, certify_loopback, program, wait_for

WORK = "mitigation_work_total"
OWN_CPU = "mitigation_work_cpu_seconds_total"


def watching(serve, server, *flags):
    exporter = serve(server.flag, "--no-probes", *flags)
    exporter.until(lambda metrics: metrics.up(server.source) == 1)
    return exporter


@pytest.mark.threaded
@pytest.mark.parametrize("kind", [MariaDb, Redis, Haproxy, HaproxyByUrl, Nginx, PgBouncer])
def test_the_work_is_the_load_generators_through_a_reload_and_a_restart(start_server, serve, kind, record_property):
    server = start_server(kind)
    if kind is MariaDb:
        server.sql("GRANT PROCESS ON *.* TO monitor")
    exporter = watching(serve, server)
    assert set([exporter.fresh() for _ in range(3)][-1].by(WORK, "unit").values()) == {0}  # our polls are not work

    made = Counter()
    for event in (server.reload, server.restart, None):
        made.update(server.load())
        metrics = exporter.fresh()
        assert metrics.by(WORK, "unit") == pytest.approx(dict(made), rel=0.02)
        if event:
            event()
            exporter.fresh()
            exporter.until(lambda metrics: metrics.up(server.source) == 1)
    record_property("counted and made", (metrics.by(WORK, "unit"), dict(made)))
    subprocess.run([program("promtool"), "check", "metrics"], input=metrics.text, text=True, check=True)


@pytest.mark.usefixtures("privilege")
@pytest.mark.parametrize("kind", [MariaDb, Redis, Haproxy, HaproxyByPort, HaproxyByUrl, Nginx, PgBouncer])
def test_a_local_servers_own_cpu_time_is_found_and_recorded(start_server, serve, run, kind):
    server = start_server(kind)
    exporter = watching(serve, server, SHORT_STEPS)
    before = server.cpu_seconds()
    wait_for(lambda: server.load(5) and server.cpu_seconds() - before > 0.4, 120)
    metrics = exporter.fresh()
    assert sum(metrics.by(OWN_CPU, "mode").values()) == pytest.approx(server.cpu_seconds() - before, rel=0.1, abs=0.08)

    def recorded():
        intervals = [
            row for epoch in json.loads(run("history", "export").stdout)["epochs"] for row in epoch["intervals"]
        ]
        return {series for row in intervals for series, mean in row[-1].get(server.source, {}).items() if mean > 0}

    unit = {MariaDb: "queries", PgBouncer: "queries", Redis: "operations"}.get(kind, "requests")
    wait_for(lambda: server.load() and recorded() >= {"cpu", unit})


def test_counters_that_haproxy_3_keeps_over_a_reload_are_not_work_again(serve, tmp_path, request):
    """Debian 12 has HAProxy 2.6, so this stands in for its socket."""
    now = {"pid": 1, "uptime": 90000, "count": 500_000_000}

    class StatsSocket(socketserver.StreamRequestHandler):
        def handle(self):
            self.rfile.readline()
            info = "Name: HAProxy\nVersion: 3.0.11\nPid: {pid}\nUptime_sec: {uptime}\n\n"
            stats = "# pxname,svname,stot,type,req_tot,\nweb,FRONTEND,{count},0,{count},\n\n"
            self.wfile.write((info + stats).format(**now).encode())

    server = socketserver.TCPServer(("127.0.0.1", 0), StatsSocket)
    threading.Thread(target=server.serve_forever).start()
    request.addfinalizer(server.shutdown)
    exporter = serve(f"--haproxy.address=127.0.0.1:{server.server_address[1]}", "--no-probes")
    exporter.until(lambda metrics: metrics.up("haproxy") == 1)
    now.update(count=500_002_000)
    assert exporter.fresh().get(WORK, unit="requests") == 2000
    now.update(pid=2, uptime=0, count=500_003_000)
    assert exporter.fresh().get(WORK, unit="requests") == 3000


def test_pgbouncer_is_counted_on_a_port_that_it_may_share(start_server, serve):
    server = start_server(PgBouncer)
    with open(server.folder / "pgbouncer.ini", "a") as settings:
        settings.write("so_reuseport = 1\n")
    server.restart()
    server.flag = server.flag.replace(f"host={server.folder}", "host=127.0.0.1")
    exporter = watching(serve, server)
    made = server.load()
    assert exporter.fresh().by(WORK, "unit") == pytest.approx(made, rel=0.02)


def test_haproxys_socket_may_be_spelled_as_for_other_exporters(start_server, answer):
    server = start_server(Haproxy)
    for address in (f"unix:{server.address()}", f"unix://{server.address()}", f"tcp://127.0.0.1:{server.socket_port}"):
        assert answer("check", "--duration=0s", f"--haproxy.address={address}")["collectors"]["haproxy"]["up"]


def test_mysql_needs_no_privilege_for_its_queries(start_server, serve):
    server = start_server(MariaDb)
    exporter = watching(serve, server)
    made = server.load()
    assert exporter.fresh().by(WORK, "unit") == pytest.approx({"queries": made["queries"]}, rel=0.02)


def test_mysql_is_reached_by_tls_and_verified(start_server, answer):
    server = start_server(MariaDb)
    certify_loopback(server.folder)
    (server.folder / "key.pem").chmod(0o644)
    server.options += [f"--ssl-cert={server.folder}/ca.pem", f"--ssl-key={server.folder}/key.pem"]
    server.restart()
    server.sql("ALTER USER monitor REQUIRE SSL")
    login = server.option_file.read_text()

    def is_up(more):
        server.option_file.write_text(login + more)
        return answer("check", "--duration=0s", server.flag)["collectors"]["mysql"]["up"]

    assert is_up("") and is_up("ssl-mode=REQUIRED") and is_up(f"ssl-verify-server-cert\nssl-ca={server.folder}/ca.pem")
    assert not is_up("skip-ssl") and not is_up("ssl-mode=VERIFY_IDENTITY")


def test_pgbouncers_port_may_come_from_a_service_file(start_server, answer, tmp_path):
    (tmp_path / "services").write_text("[pool]\n" + start_server(PgBouncer).flag.partition("=")[2].replace(" ", "\n"))
    environment = {**ENVIRONMENT, "PGSERVICEFILE": str(tmp_path / "services")}
    assert answer("check", "--duration=0s", "--pgbouncer.dsn=service=pool", env=environment)["collectors"]["pgbouncer"][
        "up"
    ]


def test_several_servers_of_a_kind_are_kept_apart(start_server, postgres, serve, request):
    other = Postgres(postgres.bindir)
    request.addfinalizer(other.remove)
    first, second = start_server(Nginx), start_server(Nginx)
    flags = [first.flag, f"--nginx.url=edge@{second.url}", f"--postgres.dsn=reports@{other.dsn}"]
    exporter = serve(*flags, "--no-probes", dsn=postgres.dsn)
    exporter.until(lambda metrics: metrics.text.count(WORK + "{") == 6)
    second.load()
    other.work(2000)
    first.stop()

    metrics = exporter.until(lambda metrics: metrics.get(WORK, server="reports") >= 2000)
    assert (
        metrics.get(WORK, source="nginx", unit="requests") == metrics.get(WORK, server="edge", unit="requests") == 1000
    )
    assert 'mitigation_collector_up{collector="nginx"} 0' in metrics.text
    assert metrics.by("mitigation_postgres_transactions_total", "outcome", server=None)["commit"] < 20
    assert metrics.by(OWN_CPU, "mode", server="reports").keys() == {"user", "system"}


def test_an_applications_counter_may_be_at_a_url_or_in_a_file(start_server, serve, tmp_path):
    web = start_server(Nginx)

    def write(count):
        (web.folder / "metrics").write_text(
            f'orders_total{{state="paid"}} {count}\norders_total{{state="x"}} {9 * count}\n'
        )
        (tmp_path / "count").write_text(f"{2 * count}\n")

    write(1000)
    (tmp_path / "pid").write_text(f"{web.process.pid}\n")
    exporter = serve(
        f'--app.counter=shop@http://127.0.0.1:{web.port}/metrics#orders_total{{state="paid"}}',
        f"--app.counter=file@{web.folder}/metrics#orders_total",
        f"--app.counter=bare@{tmp_path}/count",
        f"--work.processes=app:shop={tmp_path}/pid",
        "--no-probes",
    )
    exporter.until(lambda metrics: len(metrics.by(WORK, "server")) == 3)
    for count in (1030, 5):  # the second is after the application's restart
        write(count)
        metrics = exporter.fresh()
    assert metrics.by(WORK, "server") == {"shop": 35, "file": 350, "bare": 70}
    assert metrics.by(OWN_CPU, "server").keys() == {"shop"}


def test_a_password_may_be_in_a_netrc_file_and_no_proxy_is_used(start_server, answer, tmp_path):
    web = start_server(Nginx)
    (tmp_path / "netrc").write_text(f"machine 127.0.0.1 login monitor password {PASSWORD}\n")
    environment = {**ENVIRONMENT, "no_proxy": "", "http_proxy": f"http://127.0.0.1:{start_server(Haproxy).port}"}
    flags = [f"--nginx.url=127.0.0.1:{web.port}/status", f"--work.netrc-file={tmp_path}/netrc"]
    found = answer("check", "--duration=1500ms", "--no-probes", *flags, env=environment)["collectors"]["nginx"]
    assert found == {"up": True, "cause": None, "work_per_second": 0, "work_unit": "requests"}


def test_the_report_states_its_load_and_the_user_may_choose_another(regressed_host, run, answer, tmp_path):
    history = json.loads(run("history", "export").stdout)
    for epoch in history["epochs"]:
        for *_, sources in epoch["intervals"]:
            sources["nginx:edge"] = {"requests": 3 * sources["postgres"]["transactions"]}
    storage = f"--storage.path={tmp_path}/both"
    assert run("history", "import", "-", storage, input=json.dumps(history)).returncode == 0

    usual, chosen = answer("report", storage), answer("report", storage, "--compare.load=nginx:edge")
    assert (usual["load"], usual["cpu_of"]) == (
        {"source": "postgres", "unit": "transactions", "reason": "most_cpu"},
        "server",
    )
    assert (chosen["load"]["unit"], chosen["cpu_of"]) == ("requests", "host")
    assert usual["verdict"] == chosen["verdict"] == "regression"
    assert chosen["signals"]["tps"]["before"] == pytest.approx(3 * usual["signals"]["tps"]["before"])
    assert "The load is the transactions of postgres, as it used the most" in " ".join(
        run("report", storage).stdout.split()
    )
    missing = run("report", storage, "--compare.load=nginx")
    assert missing.returncode == 2 and "it has nginx:edge/requests, postgres/transactions" in missing.stderr
