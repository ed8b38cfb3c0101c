"""Whether report names what a real reboot changed, in an emulator under Redis.

CAUSE_BOOTS=NAME,...  boots only these, and takes the others as they were kept; "none" only scores
CAUSE_CLOCK=real      gives the guests the real clock, and not one that counts instructions
"""
import base64
import gzip
import json
import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from guest import Guest
from recordings import listed, report_on
from support import program
from table import Table, percent

HERTZ, SECONDS = 1000, 17  # They give some 10,000 samples, as the exporter leaves out its own.
# The kernel, the boot flags and the commands before the recording, in the order of the guests' dates.
BOOTS = {
    "unmitigated": ("6.12", "mitigations=off", ""),
    "older": ("6.1", "", "list_functions"),
    "usual": ("6.12", "", ""),
    "again": ("6.12", "", "list_functions"),
    "acpi_pm": ("6.12", "clocksource=acpi_pm", ""),
    "init_on_free": ("6.12", "init_on_free=1", ""),
    "audit": ("6.12", "", "audit_calls"),
}
MINUTES_APART = 5


def first_is(area):
    return lambda causes: bool(causes) and (causes[0]["area"], causes[0]["is_mitigation"]) == (area, False)


def first_is_a_mitigation(causes):
    return bool(causes) and causes[0]["is_mitigation"]


def record(build, scratch, folder, names):
    guests = {}
    for kernel in {BOOTS[name][0] for name in names}:
        programs = map(program, ("redis-server", "redis-benchmark", "redis-cli", "auditctl"))
        guests[kernel] = Guest(scratch / kernel, build / "mitigation_exporter", *programs, kernel=kernel)
    clock = [] if os.environ.get("CAUSE_CLOCK") == "real" else ["-icount", "shift=2,sleep=off"]
    now = time.time()

    def boot(name):
        kernel, flags, first = BOOTS[name]
        # Each has a date of its own, so that guests which ran side by side follow one another in the history.
        date = time.gmtime(now - 60 * MINUTES_APART * (len(BOOTS) - list(BOOTS).index(name)))
        rtc = ["-rtc", time.strftime("base=%Y-%m-%dT%H:%M:%S,clock=vm", date)]
        script = "\n".join([Path(__file__).with_suffix(".sh").read_text(), first, f"record {HERTZ} {SECONDS}"])
        start = time.monotonic()
        results = guests[kernel].run(script, flags, *clock, *rtc)
        (folder / f"{name}.history").write_text(json.dumps(results.pop("export")))
        (folder / f"{name}.json").write_text(json.dumps({**results, "boot_seconds": time.monotonic() - start}))

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(boot, names))


def seconds_per_command(boot):
    seconds, commands = (end - start for start, end in zip(boot["start"], boot["end"]))
    return seconds / commands


def stem(function):
    """Without the suffix that the compiler gives to a clone."""
    return function.split(".")[0]


def functions_of(boot):
    return set(map(stem, gzip.decompress(base64.b64decode(boot["functions"])).decode().split()))


def renamed(causes, old, new):
    """The listed functions that only one kernel has, and whose time has only moved.

    It has if their entry takes no longer for a command, or if functions that are now gone took half as much there.
    """
    in_only_one = functions_of(old) ^ functions_of(new)

    def entry_in(boot, name):
        entries = boot["status"]["kernel_time"]
        return next((entry for entry in entries if entry["entry"] == name), {"ratio": 0, "functions": []})

    def unshared(functions):
        return [row for row in functions if stem(row["function"] or "") in in_only_one]

    def has_moved(row, entry):
        before, after = entry_in(old, entry), entry_in(new, entry)
        has_grown = after["ratio"] * seconds_per_command(new) > before["ratio"] * seconds_per_command(old)
        return not has_grown or sum(gone["ratio"] for gone in unshared(before["functions"])) >= row["ratio"] / 2

    return [
        row["function"]
        for cause in causes
        if not cause["is_mitigation"]
        for row in unshared(cause["functions"])
        if has_moved(row, cause["entry"])
    ]


def score(build, folder):
    boots = {name: json.loads(path.read_text()) for name in BOOTS if (path := folder / f"{name}.json").exists()}

    def none_is_renamed(causes):
        return not renamed(causes, boots["older"], boots["again"])

    pairs = [
        ("Mitigations turned on", "unmitigated", "usual", first_is_a_mitigation),
        ("clocksource=acpi_pm", "usual", "acpi_pm", first_is("clock")),
        ("init_on_free=1", "usual", "init_on_free", first_is("memory")),
        ("Auditing", "usual", "audit", first_is("audit")),
        ("No change", "usual", "again", lambda causes: not causes),
        ("Linux 6.1 to 6.12, with no renamed function", "older", "again", none_is_renamed),
    ]
    table = Table("Emulator, reboots under Redis", "Change", "True cost", "Samples", "Named")
    reports = {}
    for change, earlier, later, is_right in pairs:
        if not {earlier, later} <= boots.keys():
            table.add(False, change, "", "", "not booted")
            continue
        report = reports[change] = report_on(build, folder / f"{earlier}.history", folder / f"{later}.history")
        cost = 1 - seconds_per_command(boots[earlier]) / seconds_per_command(boots[later])
        samples = " and ".join(f"{count:,.0f}" for count in (report["cause_samples"] or {}).values())
        is_met = report["causes"] is not None and is_right(report["causes"])
        table.add(is_met, change, percent(cost), samples, listed(report, most=None))
    return table, reports


def cause_reboots(build, scratch):
    folder = build / "accuracy/cause_reboots"
    folder.mkdir(parents=True, exist_ok=True)
    names = os.environ.get("CAUSE_BOOTS", ",".join(BOOTS))
    record(build, scratch, folder, [] if names == "none" else names.split(","))
    return score(build, folder)
