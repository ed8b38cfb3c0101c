"""A month of a small fleet in a real Prometheus, and the dashboards' queries as Grafana would send them."""
import json
import re

from fleet import FLAWS, HOUR, MadeUpHost, replay
from prometheus import DASHBOARDS, rules_in
from simulation import DAY

START = 1767272400  # 2026-01-01T13:00:00Z
END = START + 30 * DAY
# The samples are an hour apart.
FLAGS = ["--storage.tsdb.retention.time=1y", "--query.lookback-delta=59m"]

BOARDS = {path.stem: json.loads(path.read_text()) for path in sorted(DASHBOARDS.glob("grafana/*.json"))}
UNMITIGATED = {f"{FLAWS}/{flaw}": "Vulnerable" for flaw in ("l1tf", "mds", "meltdown", "spectre_v2", "srbds")}
SHOP, SEARCH = {"team": "shop"}, {"team": "search"}


def since(start, event):
    return lambda time, step: step.update(event=event) if time > start else None


HOSTS = {
    # Its traffic fell as much as the patch costs, so the plain averages show next to nothing.
    "db1": MadeUpHost(
        labels=SHOP,
        requests=4000,
        remote_tps=200,
        patched_at=14 * DAY,
        cost=1.2,
        patched_call_ns=450,
        hooks=lambda time: 0.18 if time > 14 * DAY else 0,
        traffic=lambda time: 0.75 if time > 14 * DAY else 1,
    ),
    "db2": MadeUpHost(
        labels=SHOP, patched_at=20 * DAY, hooks=lambda time: 0, traffic=lambda time: 1.3 if time > 20 * DAY else 1
    ),
    # Unmitigated until yesterday, which gives it its own floors.
    "db3": MadeUpHost(
        files="pti-without-pcid", old_files=UNMITIGATED, patched_at=29 * DAY, cost=1.6, patched_call_ns=700
    ),
    "db4": MadeUpHost(labels=SHOP),
    "db5": MadeUpHost(files="arm64"),  # which has no price
    "db6": MadeUpHost(labels=SEARCH, patched_at=20 * DAY, cost=1.22, patched_call_ns=450),
    "db7": MadeUpHost(labels=SEARCH, patched_at=20 * DAY, cost=1.18, patched_call_ns=450),
    "db8": MadeUpHost(labels=SEARCH, alter=since(30 * DAY - 2 * HOUR, "refused")),
    # Without the profiler its interval is wide.
    "db9": MadeUpHost(labels=SEARCH, files="pti-without-pcid", call_ns=700, alter=since(0, "unprofiled")),
    "db10": MadeUpHost(labels=SHOP),
}


def fill(prometheus, program, hosts=HOSTS, days=30):
    start = END - days * DAY
    series = replay(program, hosts, prometheus.folder / "hosts", END - start, HOUR, start)
    prometheus.backfill(series.items())
    prometheus.record(rules_in("rules.yml"), start, END, HOUR, *FLAGS)


def panels_of(board):
    return {panel["title"]: panel for panel in BOARDS[board]["panels"] if panel["type"] != "row"}


class View:
    """One dashboard at its own time range and its variables' defaults, but for those given."""

    def __init__(self, prometheus, board, end=END, lasting=None, **picked):
        self.prometheus, self.board, self.end = prometheus, board, end
        count, unit = re.fullmatch(r"now-(\d+)([hd])", BOARDS[board]["time"]["from"]).groups()
        lasting = lasting or int(count) * (DAY if unit == "d" else HOUR)
        self.start = end - lasting
        self.values = {"__range_s": lasting, "__range": f"{lasting}s", "__rate_interval": "4h"}
        self.options, self.pickers = {}, {}
        for variable in BOARDS[board]["templating"]["list"]:
            name = variable["name"]
            if variable["type"] == "datasource":
                continue
            if variable["type"] == "query":
                self.options[name] = self.options_of(variable)
            choice = picked.get(name) or variable.get("current", {}).get("text") or [*self.options[name], ""][0]
            self.pickers[variable["label"]] = choice
            self.values[name] = variable["allValue"] if choice == "All" else choice

    def options_of(self, variable):
        series, label = re.fullmatch(r"label_\w+\((.*?)(?:, (\w+))?\)", self.expand(variable["query"])).groups()
        path = f"label/{label}/values" if label else "labels"
        found = self.prometheus.ask(path, start=self.start, end=self.end, **{"match[]": series})
        return [option for option in found if re.search(variable.get("regex", "").strip("/"), option)]

    def expand(self, text):
        return re.sub(r"\$([a-z_]+)", lambda found: str(self.values[found[1]]), text)

    def run(self, target):
        query = self.expand(target["expr"])
        if target.get("instant"):
            return self.prometheus.ask("query", query=query, time=self.end)["result"]
        return self.prometheus.ask("query_range", query=query, start=self.start, end=self.end, step=HOUR)["result"]

    def annotations(self):
        [annotation] = BOARDS[self.board]["annotations"]["list"]
        return {
            (one["metric"]["kernel"], float(value) / 1000) for one in self.run(annotation) for _, value in one["values"]
        }
