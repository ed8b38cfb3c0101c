"""`report` and `rollout` through the API of a real Zabbix, against the same data in CSV."""
import json
import random
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from simulation import DAY, PATCHED_AT, fleet_lines, simulate, simulate_fleet, spelled
from stored_hosts import AGENT, OURS, store
from support import free_port


def as_csv(hosts):
    return "".join(fleet_lines(hosts))


def changes_in(found):
    return [found["signals"][signal][end] for signal in ("system", "cpu") for end in ("change", "low", "high")]


@pytest.mark.parametrize("keys", [AGENT, OURS], ids=["agent", "ours"])
@pytest.mark.parametrize("cost, verdict", [(1.15, "regression"), (1, "unchanged"), (0.85, "improvement")])
def test_a_report_is_that_of_the_same_data_in_csv(zabbix, login, answer, keys, cost, verdict):
    name, rows = f"{verdict}-{keys is OURS}", list(simulate(cost=cost, step=60 if cost > 1 else 900))
    store(zabbix, name, rows, keys)
    load = ["--zabbix.load=Shop.Orders"] if keys is AGENT else []
    found = answer("report", *login, f"--zabbix.host={name}", *load)
    expected = answer("report", "--csv=-", input=as_csv([(name, rows)]))
    assert found["verdict"] == expected["verdict"] == verdict
    assert (found["host"], found["patched_at"]) == (name, expected["patched_at"])
    assert found["changes"] == expected["changes"] and found["input"]["used"]["tps"] == [keys["tps"]]
    assert changes_in(found) == pytest.approx(changes_in(expected), abs=0.002)


def test_trends_stand_in_where_the_history_is_gone(zabbix, login, answer, run):
    store(zabbix, "pruned", list(simulate(step=900)), history_from=PATCHED_AT + 9 * DAY)
    flags = [*login, "--zabbix.host=pruned", "--zabbix.load=shop.orders"]
    refused = run("report", *flags)
    assert refused.returncode == 2 and "last booted at 2026-01-09 00:00" in refused.stderr
    found = answer("report", *flags, f"--patched-at={spelled(PATCHED_AT)}")
    assert found["verdict"] == "regression" and found["signals"]["cpu"]["change"] == pytest.approx(0.15, abs=0.02)
    assert any("Hourly trends stand in" in note for note in found["input"]["notes"])


def test_a_rollout_is_that_of_the_same_data_in_csv(zabbix, login, answer):
    hosts = list(simulate_fleet(random.Random(1), 12, 5, 1.15, 0.87))
    for name, rows in hosts:
        store(zabbix, name, rows, OURS, group="Databases", tags=[{"tag": "role", "value": "primary"}])
    zabbix.add_host("switch", group="Databases")
    found = answer("rollout", *login, "--zabbix.group=Databases", "--group-by=role")
    expected = answer("rollout", "--csv=-", input=as_csv(hosts))
    assert (found["decision"], found["patched"], found["controls"]) == (expected["decision"], 5, 7) == ("hold", 5, 7)
    assert changes_in(found) == pytest.approx(changes_in(expected), abs=0.01)
    assert "primary" in [group["group"] for group in found["groups"]]
    assert [(one["host"], "no item for its CPU time" in one["reason"]) for one in found["left_out"]] == [
        ("switch", True)
    ]


@pytest.mark.parametrize("key", ["mariadb.questions.rate", "nginx.requests.total.rate"])
def test_the_load_of_a_stock_template_is_found_and_one_odd_value_does_no_harm(zabbix, login, answer, key):
    rows = list(simulate())
    rows[100]["system"], rows[200]["user"] = -0.01, -50
    store(zabbix, key, rows, {**AGENT, "tps": key})
    found = answer("report", *login, f"--zabbix.host={key}")
    assert found["input"]["used"]["tps"] == [key] and found["verdict"] == "regression"
    assert any("were left out" in note for note in found["input"]["notes"])


def test_a_later_zabbix_gets_the_token_in_a_header(zabbix, login, answer, request):
    """Debian 12 has Zabbix 6.0, so this stands in front of it with the login rules of 7.2. It is busy at first."""
    statuses = [429, 503]

    class Later(BaseHTTPRequestHandler):
        def do_POST(self):
            asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            is_public = asked["method"] == "apiinfo.version"
            if "auth" in asked or self.headers["Authorization"] != (None if is_public else f"Bearer {zabbix.token}"):
                reply = {"error": {"message": "Invalid params.", "data": "Not authorized."}}
            else:
                reply = {"result": "7.2.0" if is_public else zabbix.call(asked["method"], asked["params"])}
            self.send_response(statuses.pop() if statuses else 200)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

    server = HTTPServer(("127.0.0.1", 0), Later)
    threading.Thread(target=server.serve_forever).start()
    request.addfinalizer(server.shutdown)
    store(zabbix, "later", list(simulate()), OURS)
    found = answer("report", f"--zabbix.url=127.0.0.1:{server.server_port}", login[1], "--zabbix.host=later")
    assert found["verdict"] == "regression"


def test_each_refusal_names_its_cause_and_never_the_token(zabbix, login, run, tmp_path):
    def cause(*flags):
        done = run("report", "--log.level=debug", *flags)
        assert done.returncode in (1, 2) and zabbix.token not in done.stderr and "f00d" not in done.stderr
        return done.stderr

    url, token = login
    store(zabbix, "small", list(simulate(days_before=1, days_after=1)))
    assert 'no host "absent"' in cause(*login, "--zabbix.host=absent")
    assert 'no item with the key or name "sales"' in cause(*login, "--zabbix.host=small", "--zabbix.load=sales")
    assert "holds text" in cause(*login, "--zabbix.host=small", "--zabbix.load=system.uname")
    assert "not to Zabbix's API" in cause(f"{url}/assets/absent.d", token, "--zabbix.host=small")
    assert "cannot ask Zabbix" in cause(f"--zabbix.url=127.0.0.1:{free_port()}", token, "--zabbix.host=small")
    assert "--zabbix.host" in cause(*login)
    (tmp_path / "token").write_text("f00d" * 16)
    assert "Check the token" in cause(*login, "--zabbix.host=small")
