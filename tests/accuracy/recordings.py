"""Compares two exported histories, as if one host had recorded both."""
import json
import math
import tempfile
from datetime import datetime, timezone

from guest import output_of
from support import ENVIRONMENT
from table import percent


def span_of(export):
    history = json.loads(export.read_text())
    start, seconds = (history["columns"].index(name) for name in ("start", "seconds"))
    rows = [row for epoch in history["epochs"] for row in epoch["intervals"]]
    assert rows, f"{export} is too short to hold an interval"
    return min(row[start] for row in rows), max(row[start] + row[seconds] for row in rows)


def report_on(build, earlier, later):
    """The report is also kept beside the later export."""
    (first, pause), (resumption, last) = span_of(earlier), span_of(later)
    assert pause <= math.floor(resumption), f"{earlier} must end before {later} starts"
    change = math.floor(resumption)
    with tempfile.TemporaryDirectory() as folder:
        exporter = [build / "mitigation_exporter", f"--storage.path={folder}", "--compare.settle=0s"]
        exporter += ["--log.level=warn"]
        exporter += [f"--compare.before={max(60, math.ceil(change - first) + 5)}s"]
        exporter += [f"--compare.after={max(60, math.ceil(last - change) + 5)}s"]
        for export in (earlier, later):
            output_of(*exporter, "history", "import", export, env=ENVIRONMENT)
        moment = datetime.fromtimestamp(change, timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")
        report = output_of(*exporter, "report", f"--patched-at={moment}", "--format=json", env=ENVIRONMENT)
    later.with_name(f"{later.stem}.against.{earlier.stem}.report").write_text(report)
    return {key: json.loads(report).get(key) for key in ("causes", "cheaper", "why_no_causes", "cause_samples")}


def listed(report, most=3):
    if report["causes"] is None:
        return f"no answer: {report['why_no_causes']}"
    words = [f"{cause['area']} {percent(cause['ratio'])} ({cause['function']})" for cause in report["causes"]]
    return "; ".join(words[:most]) or "nothing"
