"""PostgreSQL, pgbench, the exporter and Prometheus together."""
import re
import signal
import subprocess
import time
import urllib.parse
from pathlib import Path

import pytest
from prometheus import ask
from support import ENVIRONMENT, ROOT, Metrics, children_of, open_url, program, wait_for


def query(address, expression):
    return [(one["metric"], float(one["value"][1])) for one in ask(address, "query", query=expression)["result"]]


@pytest.mark.slow
def test_prometheus_reads_back_tps_probe_cost_and_mitigation_states(postgres, serve, prometheus):
    postgres.run("pgbench", "--initialize", "--quiet", postgres.admin("shop"))
    pgbench = postgres.client("pgbench", "-n", "-N", "-c", "4", "-R", "400", "-T", "66", postgres.admin("shop"))
    time.sleep(2)
    example = (ROOT / "dashboards/prometheus.yml").read_text()
    address = prometheus(example.replace("15754", str(serve(dsn=postgres.dsn).port)).replace(": 1m", ": 2s"))
    time.sleep(61)

    def value(expression):
        [(_, number)] = query(address, expression)
        return number

    gauge = value('mitigation_work_per_second{source="postgres",unit="transactions"}')
    counter = value("rate(mitigation_work_total[50s])")
    in_shop = value('mitigation_postgres_database_transactions_per_second{database="shop"}')
    inserted = value('mitigation_postgres_rows_per_second{operation="inserted"}')
    tps = float(re.search(r"tps = ([\d.]+)", pgbench.communicate()[0])[1])
    print(f"pgbench {tps:.1f} TPS, gauge {gauge:.1f}, rate of the counter {counter:.1f}")
    assert [gauge, counter, in_shop, inserted] == [pytest.approx(tps, rel=0.05)] * 4

    typical = value('mitigation_probe_operation_seconds{probe="syscall"}')
    assert 0 < value('mitigation_probe_quiet_seconds{probe="syscall"}') <= typical

    published = {labels["vulnerability"]: labels for labels, _ in query(address, "mitigation_vulnerability_info")}
    files = Path("/sys/devices/system/cpu/vulnerabilities").glob("*")
    assert {name: labels["status"] for name, labels in published.items()} == {
        file.name: file.read_text().strip() for file in files
    }
    for labels in published.values():
        assert (labels["state"] == "not_affected") == (labels["status"] == "Not affected")
        assert (labels["state"] in ("mitigated", "partial")) == ("Mitigation" in labels["status"])
    assert value("min_over_time(up[1m])") == 1


@pytest.mark.slow
def test_the_demo_shows_a_cost_advice_and_a_simulated_patch_and_cleans_up_on_ctrl_c():
    program("prometheus")
    # A test run in the background inherits an ignored SIGINT, which a shell script cannot trap.
    command = ["env", "--default-signal=INT", ROOT / "tools/demo"]
    demo = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=ENVIRONMENT)
    try:
        banner = ""
        while "Ctrl-C" not in banner:
            banner += demo.stdout.readline() or pytest.fail("the demo ended early")
        status_page, metrics, graph = re.findall(r"http://\S+", banner)
        address = urllib.parse.urlparse(graph).netloc
        assert wait_for(lambda: query(address, "mitigation_work_per_second > 0"), 60)
        assert Metrics(open_url(metrics).read().decode()).up("postgres") == 1
        [(labels, _)] = query(address, "mitigation_patch_detail_info")
        assert labels["patch_history"] == "simulated" and "old-simulated" in labels["change"]
        [(cause, _)] = query(address, 'mitigation_cause_ratio{since="patch"}')
        assert (cause["area"], cause["is_mitigation"]) == ("firewall", "false")
        whole_product = r"goes to mitigations.*Last patch \(simulated\).*(small commits|tiny reads).*PostgreSQL 15"
        wait_for(lambda: re.search(whole_product, open_url(status_page).read().decode(), re.DOTALL), 45)
        assert open_url(graph).status == 200
        children = children_of(demo.pid)
    finally:
        demo.send_signal(signal.SIGINT)
        demo.communicate(timeout=30)

    assert demo.returncode == 0
    assert len(children) == 5 and not any(Path(f"/proc/{pid}").exists() for pid in children)
    assert not Path(re.search(r"/tmp/mitigation_exporter_demo\.\w+", str(children))[0]).exists()
