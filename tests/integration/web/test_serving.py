"""HTTP, start-up and shut-down, and files that change under a running exporter."""
import fcntl
import gzip
import http.client
import json
import os
import shutil
import signal
import socket
import subprocess
import time

import pytest
from support import ENVIRONMENT, ROOT, Metrics, free_port, made_faster, open_url, program, wait_for


def request(exporter, method, path, headers=None):
    connection = http.client.HTTPConnection("127.0.0.1", exporter.port, timeout=20)
    connection.request(method, path, headers=headers or {})
    response = connection.getresponse()
    return response, response.read()


def assert_promtool_is_content(text):
    done = subprocess.run([program("promtool"), "check", "metrics"], input=text, capture_output=True, text=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")


def test_promtool_accepts_a_full_scrape(postgres, serve):
    postgres.work(10)
    exporter = serve(dsn=postgres.dsn)
    wanted = {"mitigation_work_per_second", "mitigation_probe_quiet_seconds", "process_open_fds"}
    metrics = exporter.until(lambda metrics: wanted <= {name for name, _, _ in metrics.samples})
    assert_promtool_is_content(metrics.text)


@pytest.mark.parametrize("scrape", sorted(ROOT.glob("tests/hosts/*/expected.prom")), ids=lambda path: path.parent.name)
def test_promtool_accepts_each_test_host(scrape):
    assert_promtool_is_content(scrape.read_text())


def test_routes_and_methods(serve):
    exporter = serve("--web.telemetry-path=/other")
    answers = {path: request(exporter, "GET", path) for path in ("/", "/healthz", "/other?x=1", "/metrics", "/other/x")}
    assert [response.status for response, _ in answers.values()] == [200, 200, 200, 404, 404]
    assert b'href="./other"' in answers["/"][1]
    assert "version=0.0.4" in answers["/other?x=1"][0].headers["Content-Type"]
    assert request(exporter, "HEAD", "/other")[0].status == 200
    assert request(exporter, "POST", "/other")[0].status == 405


def test_gzip_is_used_when_asked_for(serve):
    exporter = serve()
    response, body = request(exporter, "GET", "/metrics", {"Accept-Encoding": "gzip"})
    assert response.headers["Content-Encoding"] == "gzip"
    assert b"mitigation_exporter_build_info" in gzip.decompress(body)
    assert request(exporter, "GET", "/metrics")[1].startswith(b"# HELP")


def test_process_metrics_agree_with_the_kernel(serve):
    exporter = serve("--no-probes")
    metrics = exporter.fresh()
    assert metrics.get("process_threads") == len(os.listdir(f"/proc/{exporter.process.pid}/task"))
    sockets_of_the_scrape = 3  # the client's, and both ends of that to the HTTP server
    at_rest = pytest.approx(metrics.get("process_open_fds") - sockets_of_the_scrape, abs=1)
    wait_for(lambda: len(os.listdir(f"/proc/{exporter.process.pid}/fd")) == at_rest)
    assert metrics.get("process_start_time_seconds") == pytest.approx(time.time(), abs=60)
    assert 0 < metrics.get("process_resident_memory_bytes") < metrics.get("process_virtual_memory_bytes")


@pytest.mark.threaded
@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_stops_it_cleanly_beside_an_idle_client(serve, stop):
    exporter = serve()
    with socket.create_connection(("127.0.0.1", exporter.port)):
        assert exporter.scrape().up("cpu") == 1
        exporter.process.send_signal(stop)
        assert exporter.process.wait(3) == 0


@pytest.mark.threaded
def test_a_hangup_reads_the_settings_again_and_faulty_ones_change_nothing(serve, host, run, tmp_path):
    flaws = host.folder / "sys/devices/system/cpu/vulnerabilities"
    mitigated = shutil.copytree(flaws, tmp_path / "mitigated")
    for flaw in flaws.iterdir():
        flaw.write_text("Vulnerable\n")
    fitting = made_faster(json.loads(run("check", "--format=reference", "--duration=500ms", *host.flags).stdout))
    shutil.copytree(mitigated, flaws, dirs_exist_ok=True)
    reference, web = tmp_path / "reference.json", tmp_path / "web.yml"
    reference.write_text(json.dumps({**fitting, "cpu": {"vendor": "another"}}))
    web.write_text("{}")
    exporter = serve(f"--reference.file={reference}", f"--web.config.file={web}", "--probe.budget=0.02", *host.flags)

    def state(metrics):
        basis = metrics.by("mitigation_probe_floor_info", "basis", probe="syscall")
        return [*basis], metrics.by("mitigation_config_last_reload_successful", "config")

    exporter.until(lambda metrics: state(metrics) == (["modelled"], {"web": 1, "reference": 1}))
    reference.write_text(json.dumps(fitting))
    exporter.process.send_signal(signal.SIGHUP)
    exporter.until(lambda metrics: state(metrics) == (["calibrated"], {"web": 1, "reference": 1}))

    reference.write_text("{")
    web.write_text("{")
    exporter.process.send_signal(signal.SIGHUP)
    wait_for(lambda: "the references from before stay" in exporter.log() and "settings from before" in exporter.log())
    assert state(exporter.fresh()) == (["calibrated"], {"web": 0, "reference": 0})


def test_systemd_hears_that_it_is_ready_alive_and_stopping(serve):
    name = f"mitigation_test_{os.getpid()}"
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind("\0" + name)
        systemd.settimeout(5)
        exporter = serve("--no-probes", env={**ENVIRONMENT, "NOTIFY_SOCKET": "@" + name, "WATCHDOG_USEC": "900000"})
        assert [systemd.recv(99) for _ in range(3)] == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"]
        exporter.stop()
        assert b"STOPPING=1" in iter(lambda: systemd.recv(99), None)


@pytest.fixture
def start_unlogged(binary, host, request):
    """Starts an exporter whose log the test deals with, and returns it and its way to scrape."""

    def start(*flags, under=(), **options):
        port = free_port()
        command = [*under, binary, "--no-collector.postgres", f"--web.listen-address=127.0.0.1:{port}", *host.flags]
        process = subprocess.Popen([*command, *flags], env=ENVIRONMENT, **options)
        request.addfinalizer(lambda: process.kill() or process.wait())

        def scrape():
            return Metrics(open_url(f"http://127.0.0.1:{port}/metrics", timeout=5).read().decode())

        wait_for(scrape, 20)
        return process, scrape

    return start


@pytest.mark.threaded
def test_a_log_that_nobody_reads_holds_up_neither_a_scrape_nor_the_exit(start_unlogged, host):
    reader, writer = os.pipe()
    os.write(writer, b"\n" * fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096))
    process, scrape = start_unlogged("--no-probes", "--web.sample-reuse=0s", "--no-web.pace-connections", stderr=writer)
    good = (host.folder / "proc/stat").read_bytes()

    def log_lines(count):
        for line in range(count):
            host.write("proc/stat", good if line % 2 else b"damaged")
            assert scrape().up("cpu") == line % 2

    log_lines(1100)
    with open(reader, "rb", buffering=0) as log:
        assert len([log.readline() for _ in range(4096 + 900)][-1]) > 1
        log_lines(2)
        assert any(b"lines were dropped" in log.readline() for _ in range(103))

        log_lines(200)
        process.terminate()
        assert process.wait(10) == 0
    os.close(writer)


def test_closed_standard_streams_are_not_taken_by_a_socket_or_a_file(start_unlogged):
    process, _ = start_unlogged(under=["sh", "-c", 'exec "$@" <&- >&- 2>&-', "-"])
    assert [os.readlink(f"/proc/{process.pid}/fd/{stream}") for stream in range(3)] == ["/"] * 3
    process.terminate()
    assert process.wait(10) == 0


def test_a_damaged_file_costs_its_own_metrics_and_one_log_line(serve, host):
    exporter = serve(*host.flags)
    good = (host.folder / "proc/stat").read_bytes()
    host.write("proc/stat", b"cpu \xff\n")
    for metrics in [exporter.fresh() for _ in range(3)]:
        assert (metrics.up("cpu"), metrics.up("disk"), metrics.up("vulnerabilities")) == (0, 1, 1)
        assert "mitigation_cpu_seconds_total" not in metrics.text
    assert exporter.log().count("collector cpu failed") == 1

    host.write("proc/stat", good.replace(b"52000", b"52150").replace(b"1300", b"1844674407370955"))
    seconds = exporter.fresh().by("mitigation_cpu_seconds_total", "mode")
    assert (seconds["user"], seconds["steal"]) == (1.5, 0)
    wait_for(lambda: exporter.log().count("collector cpu works now") == 1)


def test_a_change_at_run_time_shows_in_the_next_scrape(serve, host):
    exporter = serve(*host.flags)
    assert exporter.scrape().get("mitigation_mechanism_active", mechanism="pti") == 1
    host.write("sys/devices/system/cpu/vulnerabilities/meltdown", b"Vulnerable\n")
    assert exporter.fresh().get("mitigation_mechanism_active", mechanism="pti") == 0

    host.write("sys/devices/system/cpu/vulnerabilities/meltdown", b"Sorted \xff out")
    metrics = exporter.fresh()
    assert metrics.get("mitigation_vulnerability_info", state="unknown", status="Sorted \ufffd out") == 1
    assert metrics.get("mitigation_mechanism_active", mechanism="pti") is None


def assert_one_line(done, status, cause):
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (status, "", 1)
    assert cause in done.stderr and "hunter" not in done.stderr


def test_a_busy_port_stops_it_with_one_line(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert_one_line(run(f"--web.listen-address=127.0.0.1:{taken.getsockname()[1]}"), 1, "already in use")


def test_a_bad_flag_stops_it_with_one_line(run):
    assert_one_line(run("--postgres.url=postgres://me:hunter@db"), 2, "unknown flag --postgres.url")


@pytest.mark.parametrize("command", ["serve", "check"])
def test_a_malformed_connection_string_stops_it_with_one_line(run, command):
    assert_one_line(run(command, dsn="host=/nowhere password=my hunter"), 2, "connection string is malformed")
