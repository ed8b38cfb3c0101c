"""Whether report names a cost that was planted in this machine's kernel, while load and queries change.

CAUSE_STEPS=record,time,score   the steps to take; each leaves its files in build/accuracy/causes/SEED
CAUSE_CASES=tuning              leaves out the server and the kinds that are kept out of tuning
CAUSE_SERVERS=, CAUSE_KINDS=    only these
CAUSE_SEED=1                    chooses the mixes and the sizes
CAUSE_REPETITIONS=1             of each kind on each server
CAUSE_SAMPLES=16700             to aim for in each stretch
CAUSE_TIMING_SECONDS=6          for each run; it goes on for up to three times as long while the error is large
"""
import json
import os
import random
import shutil
import signal
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from cause_rig import Rig
from exporter import Exporter
from guest import output_of
from loads import SITES
from planted import PLANTS, host_network
from recordings import listed, report_on
from support import ENVIRONMENT, SHORT_STEPS, wait_for
from table import Table, percent

HELD_OUT = {"haproxy", "programs", "ipsec"}
HERTZ = 2000
MOST_SAMPLES = 17370  # Fifteen minutes of one busy CPU give these at the serving rate.
USUAL_SAMPLES = 16700  # This leaves room for the last burst, and for the machine's other work.
AIMS = (0.035, 0.075)  # A plant's size is a guess, so it aims well within the range that is scored.
SCORED = (0.02, 0.10)
BURST = 0.05


def setting(name, default):
    return os.environ.get(f"CAUSE_{name}") or default


def chosen(name, choices):
    names = setting(name, ",".join(choices)).split(",")
    assert set(names) <= set(choices), f"CAUSE_{name} takes any of {', '.join(choices)}"
    return [name for name in names if name not in HELD_OUT or setting("CASES", "all") != "tuning"]


def busy_seconds():
    """Up to a constant. The kernel times idleness exactly, and the rest only by ticks."""
    idle = sum(map(int, Path("/proc/stat").read_text().split()[4:6])) / os.sysconf("SC_CLK_TCK")
    return time.monotonic() * os.cpu_count() - idle


def wait_for_a_record(history):
    """A stop may drop a last step that is very short."""
    time.sleep(0.15)  # The profiler hands its samples over this often.
    now = time.time()
    wait_for(lambda: any(path.stat().st_mtime > now for path in history.iterdir()))


def serve_under(build, load, duty, export):
    """Each stretch has a history of its own, so that none can have more than its share of samples."""
    load.signal(signal.SIGSTOP)  # Work that is done while the exporter starts would not be recorded.
    with host_network(), tempfile.TemporaryDirectory() as folder:
        command = [build / "mitigation_exporter", f"--storage.path={folder}/history", SHORT_STEPS]
        exporter = Exporter([*command, f"--profiler.frequency={HERTZ}", "--no-collector.postgres"], Path(folder, "log"))
        try:
            wait_for(lambda: json.load(exporter.open("/status.json"))["profiler"]["up"])
            end = busy_seconds() + int(setting("SAMPLES", USUAL_SAMPLES)) / HERTZ
            load.signal(signal.SIGCONT)
            while busy_seconds() < end:
                time.sleep(BURST * duty)
                if duty < 1:
                    load.signal(signal.SIGSTOP)
                    time.sleep(BURST * (1 - duty))
                    load.signal(signal.SIGCONT)
            load.signal(signal.SIGSTOP)
            wait_for_a_record(Path(folder, "history"))
        finally:
            exporter.stop()
        time.sleep(0.8)  # Report needs a whole second between two histories.
        export.write_text(output_of(*command, "history", "export", env=ENVIRONMENT))


def plant_of(stretch):
    return PLANTS[stretch["kind"]](stretch["size"]) if stretch["kind"] in PLANTS else None


def record(build, folder, server, kinds):
    """A plain stretch comes before and after each planted one."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    draw = random.Random(f"{folder.parent.name} {server}")
    order = [kind for _ in range(int(setting("REPETITIONS", 1))) for kind in draw.sample(kinds, len(kinds))]
    mixes = []
    with Rig(build, server) as rig:
        for number, kind in enumerate(["plain", *(name for kind in order for name in (kind, "plain"))]):
            while (mix := rig.site_type.draw(draw)) in mixes[-2:]:
                continue
            mixes.append(mix)
            size = rig.size_for(PLANTS[kind], mix, draw.uniform(*AIMS)) if kind in PLANTS else None
            stretch = {"server": server, "kind": kind, "size": size, "mix": mix}
            with rig.load(mix, plant_of(stretch)) as load:
                serve_under(build, load, mix.get("duty", 1), folder / f"{number:03}.history")
            (folder / f"{number:03}.json").write_text(json.dumps(stretch))


def stretches_in(folder):
    return [{**json.loads(path.read_text()), "path": path} for path in sorted(folder.glob("*.json"))]


def time_plants(build, folder, server, kinds):
    """One plain stretch checks the timing itself."""
    stretches = stretches_in(folder)
    with Rig(build, server) as rig:
        for stretch in [stretches[-1], *(stretch for stretch in stretches if stretch["kind"] in kinds)]:
            timing = rig.time(plant_of(stretch), stretch["mix"], float(setting("TIMING_SECONDS", 6)))
            stretch["path"].with_suffix(".timing").write_text(json.dumps(timing))


def runs_in(build, folder, kinds):
    """Each planted stretch against the plain one before it, and each plain one against the last plain one."""
    stretches = stretches_in(folder)
    plain = [stretch for stretch in stretches if stretch["kind"] == "plain"]
    planted = [pair for pair in pairwise(stretches) if pair[1]["kind"] in kinds]
    for earlier, later in [*planted, *pairwise(plain)]:
        report = report_on(build, *(stretch["path"].with_suffix(".history") for stretch in (earlier, later)))
        yield {**later, "path": str(later["path"]), "mix_before": earlier["mix"], "truth": truth_of(later), **report}


def truth_of(stretch):
    path = stretch["path"].with_suffix(".timing")
    return {key: json.loads(path.read_text())[key] for key in ("cost", "error")} if path.exists() else None


def with_error(truth):
    return f"{100 * truth['cost']:.1f} ± {100 * truth['error']:.1f}%" if truth else "not timed"


def is_named(run):
    return bool(run["causes"]) and run["causes"][0]["area"] == PLANTS[run["kind"]].area


def is_sized(run):
    return is_named(run) and abs(run["causes"][0]["ratio"] - run["truth"]["cost"]) <= run["truth"]["cost"] / 4


def is_in_interval(run):
    return is_named(run) and run["causes"][0]["low"] <= run["truth"]["cost"] <= run["causes"][0]["high"]


def is_false_alarm(run):
    return any(cause["ratio"] >= 0.01 for cause in run["causes"] or [])


def is_scored(run):
    return not run["truth"] or SCORED[0] <= run["truth"]["cost"] <= SCORED[1]


def add_scores(table, cases, runs):
    def add(figure, among, counts, is_met):
        if among:
            count = sum(map(counts, among))
            table.add(is_met(count / len(among)), cases, figure, f"{count} of {len(among)}")

    plain = [run for run in runs if run["kind"] == "plain"]
    planted = [run for run in runs if run["kind"] != "plain"]
    scored = list(filter(is_scored, planted))
    add("Planted, and not timed outside 2 to 10%", planted, is_scored, lambda share: share > 0)
    add("Named first", scored, is_named, lambda share: share >= 0.9)
    add("And sized within a quarter", [run for run in scored if run["truth"]], is_sized, lambda share: share >= 0.9)
    add("The interval holds", [run for run in scored if run["truth"]], is_in_interval, lambda share: share >= 0.9)
    add("Nothing planted, and 1% or more named", plain, is_false_alarm, lambda share: share <= 0.05)
    # Other queries bring kernel work that cannot be compared, but never answering must not pass for being right.
    add("Nothing planted, and no answer", plain, lambda run: run["causes"] is None, lambda share: share <= 0.5)


def details(runs):
    rows = [["Stretch", "Planted", "Mix", "True cost", "Samples", "Named"], 6 * ["---"]]
    for run in runs:
        mix = " ".join(f"{name}={value}" for name, value in run["mix"].items())
        samples = " and ".join(f"{count:,.0f}" for count in (run["cause_samples"] or {}).values())
        name = f"{run['server']} {Path(run['path']).stem}"
        rows.append([name, run["kind"], mix, with_error(run["truth"]), samples, listed(run)])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def score(runs):
    table = Table("Real CPU, planted costs under a changing load", "Cases", "Figure", "Runs")
    for cases, is_held_out in (("Tuned", False), ("Held out", True)):
        add_scores(table, cases, [run for run in runs if bool({run["server"], run["kind"]} & HELD_OUT) == is_held_out])
    if counts := [count for run in runs for count in (run["cause_samples"] or {}).values()]:
        table.add(max(counts) <= MOST_SAMPLES, "All", "Samples on a side", f"{min(counts):,.0f} to {max(counts):,.0f}")
    if checks := [run["truth"] for run in runs if run["kind"] == "plain" and run["truth"]]:
        worst = max(abs(check["cost"]) for check in checks)
        table.add(worst <= 0.01, "All", "The timing's largest cost with nothing planted", percent(worst))
    return table


def causes(build, _scratch):
    folder = build / "accuracy/causes" / setting("SEED", "1")
    servers, kinds = chosen("SERVERS", SITES), chosen("KINDS", PLANTS)
    steps = chosen("STEPS", ["record", "time", "score"])
    for name, step in (("record", record), ("time", time_plants)):
        for server in servers if name in steps else []:
            start = time.monotonic()
            step(build, folder / server, server, kinds)
            print(f"causes: {time.monotonic() - start:.0f} s to {name} {server}", file=sys.stderr)
    if "score" not in steps:
        return Table("The planted costs were not scored"), []
    runs = [run for server in servers for run in runs_in(build, folder / server, kinds)]
    assert runs, f"nothing is recorded in {folder}"
    print(details(runs))
    return score(runs), runs
