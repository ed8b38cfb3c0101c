"""The estimate of slower kernel code against the truth, on this machine's own CPU."""
import os
import re
import subprocess
from contextlib import ExitStack
from pathlib import Path
from statistics import mean, median

import user_mode_linux
from table import Table, interval, percent

# These set no constant. Whoever tunes the model on them must move them to the next list, and write new ones.
HELD_OUT = ["hard_link_and_remove", "punch_hole_and_refill", "copy_between_files", "tcp_page_for_request"]
HELD_OUT += ["udp_peek_and_read", "shared_memory_file"]
TUNED = ["tcp_round_trip", "tcp_stream", "tcp_connect_and_close", "udp_datagram", "unix_pages", "pipe_bytes", "read_8k"]
TUNED += ["write_4k", "open_and_close", "read_and_checksum", "create_and_remove", "stat_deep_path", "poll_sockets"]
TUNED += ["allocate_pages", "splice_from_file", "make_and_remove_folder", "rename_file", "list_folder"]
TUNED += ["fill_and_truncate", "udp_query_from_new_port", "tcp_pipeline", "link_follow_and_remove"]
# These six shaped the model and set no constant, as the kept results are without them.
TUNED += ["unix_connect_and_close", "pipe_create_and_close", "chmod_and_touch", "sendfile_to_tcp", "udp_jumbo"]
TUNED += ["unix_record"]
SAFE_RET = ["spec_rstack_overflow", "Mitigation: Safe RET"]
RETPOLINES = ["spectre_v2", "Mitigation: Retpolines"]
# The return thunk, and the kernel's lines that the product is given.
MECHANISMS = {
    "Safe RET": ("srso_return_thunk", SAFE_RET),
    "Safe RET and retpolines": ("srso_return_thunk", SAFE_RET + RETPOLINES),
    "Plain return thunk": ("__x86_return_thunk", ["retbleed", "Mitigation: untrained return thunk"]),
    "ITS thunks": ("its_return_thunk", ["indirect_target_selection", "Mitigation: Aligned branch/return thunks"]),
    "Retpolines": (None, RETPOLINES),
}
NO_THUNK = "No thunk"
TURN_SECONDS = 0.003
PAIRS = 120
SECONDS_SAMPLED = 1
STARTS = 3
CALIBRATION = "unix_small"
# The profiler runs the same, and takes as many turns in its first minutes.
TURNS_AT_START = 12
PAIRS_FOR_A_TURN = 3
FOR_THE_FIT = ["kernel_share", "replica_returns", "marks_of_returns", "replica_retpolines", "marks_of_retpolines"]
RESULTS = Path(__file__).with_name("results")


class Mitigated:
    """The kernel with one mechanism patched in, and the product's own code watching it."""

    def __init__(self, kernel, judge, text):
        self.kernel, self.judge, self.text = kernel, judge, text

    def ask(self, *words):
        print(*words, sep="\t", file=self.judge.stdin, flush=True)
        return self.judge.stdout.readline().split()

    def count_for(self, workload, seconds):
        self.kernel.patch(self.text)
        self.kernel.seconds(workload, 300)
        return int(seconds / self.kernel.seconds(workload, 1000) * 1000) + 1

    def sample(self, workload, seconds):
        """The mechanism must be patched in."""
        count = int(seconds / self.kernel.seconds(workload, 200) * 200)
        self.ask("begin")
        self.kernel.seconds(workload, count)
        self.ask("pause", workload)

    def calibrate(self):
        if seconds := float(*self.ask("datagrams")):
            self.kernel.patch(self.text)
            self.kernel.seconds(CALIBRATION, 300)
            self.sample(CALIBRATION, seconds)
        self.ask("turn", CALIBRATION)

    def time_pair(self, workload, count, plain, is_plain_first):
        """The true loss, timed with no sampling. The order is worth a point or so."""

        def seconds_with(text):
            self.kernel.patch(text)
            self.kernel.seconds(workload, count // 3 + 1)
            return self.kernel.seconds(workload, count)

        if is_plain_first:
            return 1 - seconds_with(plain) / seconds_with(self.text)
        mitigated_seconds, plain_seconds = seconds_with(self.text), seconds_with(plain)
        self.kernel.patch(self.text)
        self.kernel.seconds(workload, count // 3 + 1)
        return 1 - plain_seconds / mitigated_seconds

    def estimates(self, workload):
        words = self.ask("judge", workload)
        for_the_fit = dict(zip(FOR_THE_FIT, map(float, words[3:]), strict=True))
        forecasts = {name: estimate_in(self.ask("forecast", *lines)) for name, (_, lines) in MECHANISMS.items()}
        return {**estimate_in(words[:3]), **for_the_fit, "forecasts": forecasts}


def estimate_in(words):
    return dict(zip(("ratio", "low", "high"), map(float, words), strict=True))


def true_losses(watched, workloads, plain):
    """Everything takes short turns, so that the machine's noise meets all alike, as it does a serving exporter."""
    counts = {(name, work): one.count_for(work, TURN_SECONDS) for name, one in watched.items() for work in workloads}
    losses = {key: [] for key in counts}
    for one in TURNS_AT_START * list(watched.values()):
        one.calibrate()
    for pair in range(PAIRS):
        for name, one in watched.items():
            if pair % PAIRS_FOR_A_TURN == 0:
                one.calibrate()
            for workload in workloads:
                losses[name, workload].append(one.time_pair(workload, counts[name, workload], plain, pair % 2 == 0))
                one.sample(workload, SECONDS_SAMPLED / PAIRS)
    return {key: median(of_pairs) for key, of_pairs in losses.items()}


def run_all(build, scratch, mechanisms, workloads):
    """One start: each workload's true loss under each mechanism, with the estimate and the forecasts from that run."""
    tree = user_mode_linux.build(build / "accuracy")
    with ExitStack() as stack:
        stack.callback(os.sched_setaffinity, 0, os.sched_getaffinity(0))
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        kernel = stack.enter_context(user_mode_linux.Kernel(tree, scratch))
        watched = {}
        for name, (return_thunk, lines) in mechanisms.items():
            command = [build / "judge_thunks", kernel.symbols_file, str(kernel.process.pid), *lines]
            judge = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
            text = kernel.text_with(return_thunk, RETPOLINES[1] in lines)
            watched[name] = Mitigated(kernel, stack.enter_context(judge), text)
        return [
            {"mechanism": name, "workload": workload, "loss": loss, **watched[name].estimates(workload)}
            for (name, workload), loss in true_losses(watched, workloads, kernel.text_with()).items()
        ]


def cpu_name():
    cpu = re.search(r"cpu family.*?: (\d+).*?: (\d+).*?: ([^\n]*)", Path("/proc/cpuinfo").read_text(), re.DOTALL)
    return f"{cpu[3]}, family {cpu[1]} model {cpu[2]}"


def title():
    return f"Linux's own code on {cpu_name()}"


def thunk_forecasts(build, scratch, workloads=HELD_OUT):
    results = run_all(build, scratch, {NO_THUNK: (None, []), **MECHANISMS}, workloads)
    truth = {(one["mechanism"], one["workload"]): one["loss"] for one in results}
    table = Table(title(), "Forecast from", "For", "Holds the truth", "Median interval")
    for source in (NO_THUNK, *MECHANISMS):
        runs = [one for one in results if one["mechanism"] == source]
        for target in (name for name in MECHANISMS if name != source):
            found = {one["workload"]: one["forecasts"][target] for one in runs}
            held = {name for name, one in found.items() if one["low"] <= truth[target, name] <= one["high"]}
            middle = {end: median(one[end] for one in found.values()) for end in ("ratio", "low", "high")}
            table.add(len(held) >= 0.9 * len(found), source, target, f"{len(held)} of {len(found)}", interval(middle))
    return table, results


def is_near(one):
    return abs(one["ratio"] - one["loss"]) <= max(one["loss"] / 4, 0.015)


def holds(one):
    return one["low"] <= one["loss"] <= one["high"]


def widest_spread(results):
    """The most by which one workload's estimate in one start exceeds that in another."""
    estimates = {one["workload"]: [] for one in results}
    for one in results:
        estimates[one["workload"]].append(one["ratio"])
    return max(max(ratios) / min(ratios) - 1 for ratios in estimates.values())


def thunks(build, scratch, workloads=HELD_OUT):
    results = [one for _ in range(STARTS) for one in run_all(build, scratch, MECHANISMS, workloads)]
    columns = "Thunks", "True losses", "Within a quarter, or 1.5 points", "The interval holds", "Between starts"
    table = Table(title(), *columns)

    def cells(some):
        losses = [one["loss"] for one in some]
        counts = [f"{sum(map(test, some))} of {len(some)}" for test in (is_near, holds)]
        return f"{percent(min(losses))} to {percent(max(losses))}", *counts

    for name in MECHANISMS:
        some = [one for one in results if one["mechanism"] == name]
        is_met = mean(map(is_near, some)) >= 0.5 and widest_spread(some) <= 0.15
        table.add(is_met, name, *cells(some), percent(widest_spread(some)))
    table.add(mean(map(is_near, results)) >= 0.7 and mean(map(holds, results)) >= 0.9, "All", *cells(results), "")
    return table, results


def thunk_results(build, scratch):
    """Adds one start on this CPU to the results that the constants are fitted to."""
    results = run_all(build, scratch, MECHANISMS, TUNED)
    path = RESULTS / (re.sub(r"\W+", "-", cpu_name().lower()) + ".tsv")
    with path.open("a") as file:
        if file.tell() == 0:
            print("workload", "return_thunk", "true_loss", *FOR_THE_FIT, sep="\t", file=file)
        for one in results:
            figures = (f"{one[name]:.4f}" for name in ("loss", *FOR_THE_FIT))
            print(one["workload"], MECHANISMS[one["mechanism"]][0] or "none", *figures, sep="\t", file=file)
    table = Table(f"{title()}, added to {path.name}", "Thunks", "Workload", "True loss", "Estimate")
    for one in results:
        table.add(is_near(one), one["mechanism"], one["workload"], percent(one["loss"]), interval(one))
    return table, results


def fit(build, _scratch):
    """Fits the constants of model/prices/thunk_fit.cpp again. A row is missed where the code has another value."""
    printed = subprocess.check_output([build / "fit_thunks", *sorted(RESULTS.glob("*.tsv"))], text=True)
    rows = [line.split("\t") for line in printed.splitlines()]
    table = Table("The constants of model/prices/thunk_fit.cpp", "Constant", "Fitted now", "In the code")
    for name, fitted, in_code in rows:
        table.add(fitted in ("", in_code), name, fitted, in_code)
    return table, rows
