"""What `report` prints, and what it reads from a real Prometheus."""
import json
import re
import socket
import subprocess
import threading
import time
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from xml.etree import ElementTree

import pytest
from prometheus import Prometheus
from simulation import DAY, counters_of, simulate, spelled, to_csv
from support import ROOT, certify_loopback

# The bcrypt hash of "hunter2", at the lowest cost.
PASSWORD_HASH = "$2b$04$2osyqN7mgN4hnj4enagaduUkT9EouUqh6zg7vZiY6P4RV/JMVbeVC"


@pytest.mark.parametrize(
    "cost, verdict, status", [(1.15, "regression", 3), (1, "unchanged", 0), (0.85, "improvement", 0)]
)
def test_only_a_regression_stops_a_rollout(run, cost, verdict, status):
    text = to_csv(simulate(cost, step=7200))
    done = run("report", "--csv=-", "--fail-on-regression", input=text)
    assert done.returncode == status and done.stdout.startswith(f"The patch of 2026-01-09 00:00 UTC: {verdict}\n")
    assert re.search(rf"^System time .*% +{verdict}\b", done.stdout, re.MULTILINE)
    assert run("report", "--csv=-", input=text).returncode == 0


def test_a_report_names_only_the_host_that_recorded_the_history(run, answer, serve, regressed_host, tmp_path):
    unpatched = json.loads(run("history", "export").stdout)
    del unpatched["epochs"][1:]
    storage = f"--storage.path={tmp_path}/unpatched"
    assert run("history", "import", storage, "-", input=json.dumps(unpatched)).returncode == 0
    for flags, step in [([], "Before you patch more hosts"), ([storage], "Nothing needs doing")]:
        found = answer("report", *flags)
        assert found["host"] is None and found["next_step"].startswith(step)
        for form in ("text", "html"):
            written = run("report", f"--format={form}", *flags).stdout
            assert f" on {socket.gethostname()}" not in written and step in written

    for folder in ([], [f"--storage.path={tmp_path}/new"]):
        serve("--no-probes", *folder, *regressed_host.flags).stop()
        assert answer("report", *folder)["host"] == socket.gethostname()
        assert f" on {socket.gethostname()}" in run("report", *folder).stdout.splitlines()[0]


def test_the_summary_gives_the_unexplained_cost_beside_the_cause(run, answer):
    history = subprocess.check_output([ROOT / "tools/demo-history"], text=True)
    assert run("history", "import", "-", input=history).returncode == 0
    summary = " ".join(run("report").stdout.partition("What to do")[0].split())
    [told] = re.findall(
        r"The firewall takes .* Another ([\d.]+)% of the CPU time \(.*\) is a cost for which no", summary
    )
    assert float(told) / 100 == pytest.approx(answer("report")["account"]["unexplained"]["ratio"], abs=0.005)
    assert "largest of" not in summary


def test_the_summary_says_how_many_causes_there_are(run):
    history = json.loads(subprocess.check_output([ROOT / "tools/demo-history"]))
    for profile in history["epochs"][-1]["profiles"]:
        profile["services"]["postgres"]["recvfrom"]["audit_filter_syscall"] = 2000
    assert run("history", "import", "-", input=json.dumps(history)).returncode == 0
    summary = " ".join(run("report").stdout.partition("What to do")[0].split())
    assert re.search(r"The firewall takes .* It is the largest of 2 causes\.", summary)


def test_the_page_stands_alone_and_outside_text_stays_text(run):
    text = to_csv(simulate(step=7200)).replace("6.1.0-59-amd64", "<script>\x1b[2J")
    page = run("report", "--csv=-", "--format=html", input=text).stdout
    assert not re.search(r"<script|\x1b|src=|href=|url\(|nan|inf\b", page) and "&#60;script&#62;" in page
    assert "\x1b" not in run("report", "--csv=-", input=text).stdout

    charts = [ElementTree.fromstring(svg) for svg in re.findall(r"<svg.*?</svg>", page, re.DOTALL)]
    assert len(charts) == 2 + 6 + 4
    for chart in charts:
        assert {"before", "after"} <= {path.get("class").split()[0] for path in chart.iter("path") if path.get("d")}


@pytest.mark.slow
def test_prometheus_gives_the_same_verdict_as_the_same_data_in_csv(answer, run, prometheus, tmp_path):
    # Always at one time of day, or the daily rhythm would meet other noise in each run.
    step, patched_at = 300, int(time.time() - 50 * DAY) // DAY * DAY + 1500
    hosts = {
        name: list(simulate(cost, 0.8, step, 8, days, patched_at))
        for name, cost, days in [("db1.example", 1.15, 42), ("db2", 1, 16)]
    }
    twins = {
        f'node_cpu_seconds_total{{instance="localhost",host="{host}",mode="idle"}}': dict.fromkeys(
            range(patched_at, patched_at + DAY, step), 1
        )
        for host in "ab"
    }
    Prometheus(tmp_path).backfill([*twins.items(), *counters_of(hosts, step).items()])
    certify_loopback(tmp_path)
    (tmp_path / "web.yml").write_text(
        f"tls_server_config: {{cert_file: ca.pem, key_file: key.pem}}\nbasic_auth_users: {{me: '{PASSWORD_HASH}'}}\n"
    )
    (tmp_path / "password").write_text("hunter2\n")
    address = prometheus("", "--storage.tsdb.retention.time=1y", "--web.config.file=web.yml")
    trust = f"--prometheus.ca-file={tmp_path}/ca.pem"
    login = [
        f"--prometheus.url=https://{address}/",
        trust,
        "--prometheus.username=me",
        f"--prometheus.password-file={tmp_path}/password",
    ]

    # 40 days of five minutes are more points than one query may return.
    for host, verdict, flags in [
        ("db1.example", "regression", ["--compare.after=40d"]),
        ("db2", "unchanged", []),
        ("db2", "unchanged", [f"--patched-at={patched_at}"]),
    ]:
        found = answer("report", *login, f'--prometheus.selector=instance="{host}:9100"', *flags)
        expected = answer("report", "--csv=-", *flags, input=to_csv(hosts[host]))
        assert (found["verdict"], found["patched_at"]) == (verdict, spelled(patched_at))
        for field in ("verdict", "patched_at", "changes", "confounders", "provisional"):
            assert found[field] == expected[field]
        for name, signal in expected["signals"].items():
            assert found["signals"][name] == pytest.approx(
                signal, rel=0.01, abs=0.02 if name == "steal" else 0.005
            ), name
        assert found["host"] == host and found["input"]["used"]["tps"][0] == "pg_stat_database_xact_commit"

    one = [*login, '--prometheus.selector=instance="db1.example:9100"']
    for load in (
        'node_disk_reads_completed_total{instance=~"db1.*",device="sdaa"}',
        'rate(pg_stat_database_xact_commit{instance=~"db1.*"}[15m])',
    ):
        found = answer("report", *one, f"--prometheus.load={load}")
        assert found["input"]["used"]["tps"] == [load]
        assert found["signals"]["system"]["change"] == pytest.approx(0.15, abs=0.01)

    for cause, flags in {
        'there are 3 hosts, "db1.example", "db2"': login,
        "no values for --prometheus.load": [*one, "--prometheus.load=nothing_total"],
        '--prometheus.selector \'host="a",instance="localhost"\'': [*login, "--prometheus.selector=instance=localhost"],
        "has no node_cpu_seconds_total": [*login, "--prometheus.selector=job=nothing"],
        "Prometheus says: ": [*login, "--prometheus.selector=job=~'('"],
        "refused us (HTTP 401)": [f"--prometheus.url=https://me:hunter3@{address}", trust],
        "does not lead to Prometheus's API (HTTP 404)": [f"--prometheus.url=https://me:hunter2@{address}/x", trust],
        "certificate": [f"--prometheus.url=https://me:hunter2@{address}"],
    }.items():
        done = run("report", "--log.level=debug", *flags)
        assert done.returncode == 1 and cause in done.stderr and "hunter" not in done.stderr


def test_a_token_goes_to_the_given_server_and_no_redirect_is_followed(run, tmp_path):
    seen = []

    class Redirect(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append(self.headers["Authorization"])
            self.send_response(302)
            self.send_header("Location", "/login")
            self.end_headers()

    (tmp_path / "token").write_text("hunter\n")
    with HTTPServer(("127.0.0.1", 0), Redirect) as server:
        threading.Thread(target=server.serve_forever).start()
        done = run(
            "report",
            f"--prometheus.url=127.0.0.1:{server.server_port}",
            f"--prometheus.bearer-token-file={tmp_path}/token",
        )
        server.shutdown()
    assert seen == ["Bearer hunter"] and done.returncode == 1 and "HTTP 302" in done.stderr


def test_a_tenant_is_asked_for_by_name_and_sent_in_a_header(run, tmp_path):
    seen = []

    class Mimir(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append(self.headers)
            self.send_response(200 if self.headers["X-Scope-OrgID"] else 401)
            self.end_headers()
            self.wfile.write(b'{"data":[]}' if self.headers["X-Scope-OrgID"] else b"no org id\n")

    (tmp_path / "headers").write_text("\ufeffX-Api-Key:hunter\r\n\r\n")
    with HTTPServer(("127.0.0.1", 0), Mimir) as server:
        threading.Thread(target=server.serve_forever).start()
        report = partial(run, "report", f"--prometheus.url=127.0.0.1:{server.server_port}")
        without = report()
        sent = report("--prometheus.header=X-Scope-OrgID: shop", f"--prometheus.header-file={tmp_path}/headers")
        two_lines = report("--prometheus.header=A: hunter\r\nB: c")
        server.shutdown()
    assert "X-Scope-OrgID" in without.stderr and "password" not in without.stderr
    assert "has no node_cpu_seconds_total" in sent.stderr
    assert (seen[-1]["X-Scope-OrgID"], seen[-1]["X-Api-Key"]) == ("shop", "hunter")
    assert two_lines.returncode == 2 and "hunter" not in two_lines.stderr
