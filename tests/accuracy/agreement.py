"""Whether exporters that start apart give one figure for the same Redis operation."""
import json
import subprocess
import time
from contextlib import ExitStack

from exporter import Exporter
from postgres import PASSWORD
from servers import Redis
from support import ENVIRONMENT, program
from table import Table, interval, percent

EXPORTERS = 4
SCRAPE_INTERVAL = 15
SECONDS_WATCHED = 180


def status_of(exporter):
    with exporter.open("/status.json") as response:
        return json.load(response)


def agreement(build, scratch):
    with ExitStack() as stack:
        redis = Redis()
        stack.callback(redis.remove)
        options = f"-q -p {redis.port} -a {PASSWORD} -t get -r 10000 -n 2000000000".split()
        load = subprocess.Popen([program("redis-benchmark"), *options], stdout=subprocess.DEVNULL, env=ENVIRONMENT)
        stack.callback(lambda: (load.kill(), load.wait()))
        exporters = []
        for step in range(EXPORTERS + SECONDS_WATCHED // SCRAPE_INTERVAL - 1):
            if step < EXPORTERS:
                command = [build / "mitigation_exporter", "--no-history", "--no-collector.postgres", redis.flag]
                exporters.append(Exporter(command, scratch / f"{step}.log"))
                stack.callback(exporters[-1].stop)
            for exporter in exporters:
                exporter.scrape()
            time.sleep(SCRAPE_INTERVAL)
        found = [status_of(exporter) for exporter in exporters]

    table = Table("One Redis GET on loopback", "Exporter", "Method", "Mitigations' share", "Their time")
    times = []
    for number, status in enumerate(found, 1):
        work = status["work"]["redis"]
        times.append(work["units"]["operations"]["overhead_seconds"])
        method = work["overhead"]["method"]
        table.add(method == "profiler", str(number), method, interval(work["overhead"]), f"{1e6 * times[-1]:.2f} µs")
    spread = max(times) / min(times) - 1
    table.add(spread <= 0.12, "The highest above the lowest", "", "", percent(spread))
    return table, found
