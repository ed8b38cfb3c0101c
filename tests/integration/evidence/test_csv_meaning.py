"""`report --csv` reads what the figures mean: their parts, their labels and their units."""
import random
from itertools import accumulate

import pytest
from simulation import DAY, PATCHED_AT, simulate, spelled

ROWS = list(simulate(step=3600, days_before=4, days_after=5))
FLAGS = ["--compare.before=4d", "--compare.after=4d", f"--patched-at={PATCHED_AT}"]


def table(columns, rows=ROWS):
    """Each column is a name, and a function of the row."""
    lines = [["time", *(f'"{name}"' for name in columns)]]
    lines += [[spelled(row["time"]), *(str(cell(row)) for cell in columns.values())] for row in rows]
    return "".join(",".join(line) + "\n" for line in lines)


def share(name, factor=1, unit=""):
    return lambda row: f"{row[name] * factor}{unit}"


def idle(factor=1):
    return lambda row: (100 - row["system"] - row["user"]) * factor


def each_of(labels, rows=ROWS):
    return [{**row, "label": label} for row in rows for label in labels]


def label(row):
    return row["label"]


def counted(name, factor=1):
    """It starts again at the reboot."""
    totals = {}
    for side in (ROWS[:96], ROWS[96:]):
        totals.update(zip((row["time"] for row in side), accumulate(3600 * factor * row[name] for row in side)))
    return lambda row: totals[row["time"]]


PLAIN = {name: share(name) for name in ("system", "user", "tps")}
CPU = {name: PLAIN[name] for name in ("system", "user")}
SAME = {
    "modes": [
        table(
            {
                "Busy System": share("system", 0.5),
                "Softirq - Servicing softirqs": share("system", 0.3),
                "Linux: CPU interrupt time": share("system", 0.2),
                "system.cpu.util[,user]": share("user", 0.5),
                "%nice": share("user", 0.25),
                "usage_guest": share("user", 0.25),
                "idle": idle(),
                "QPS": share("tps"),
            }
        )
    ],
    "commits and rollbacks": [table({**CPU, "Commits": share("tps", 0.9), "Rollbacks": share("tps", 0.1)})],
    "two columns named for one signal": [
        table({**CPU, "shop": share("tps", 0.7), "crm": share("tps", 0.3)}),
        "--csv.column=tps=shop",
        "--csv.column=tps=crm",
    ],
    "a column that is to be ignored": [table({**PLAIN, "irq": share("iops")}), "--csv.column=ignore=irq"],
    "a row for each tenant": [
        table({"tenant": label, **CPU, "tps": lambda row: row["tps"] * row["label"] / 3}, each_of([1, 2]))
    ],
    "a row for each CPU": [
        table(
            {"cpu": label, **PLAIN, "system": lambda row: row["system"] * (0.5 + row["label"])},
            each_of([0, 1]),
        )
    ],
    "a total beside its parts": [
        table(
            {"datname": label, **CPU, "tps": lambda row: row["tps"] / (1 if row["label"] == "total" else 2)},
            each_of(["shop", "total", "crm"]),
        )
    ],
    "one host of two": [
        table(
            {"Computer": label, **PLAIN, "system": lambda row: row["system"] * len(row["label"])}, each_of(["a", "bb"])
        ),
        "--csv.where=computer=a",
    ],
    "fractions with idle time": [
        table({**PLAIN, "system": share("system", 0.01), "user": share("user", 0.01), "idle": idle(0.01)})
    ],
    "fractions": [
        table({**PLAIN, "system": share("system", 0.01), "user": share("user", 0.01)}),
        "--csv.cpu-unit=fraction",
    ],
    "summed over CPUs, with idle time": [
        table({**PLAIN, "system": share("system", 8), "user": share("user", 8), "idle": idle(8)})
    ],
    "summed over CPUs": [table({**PLAIN, "system": share("system", 8), "user": share("user", 8)}), "--csv.cpus=8"],
    "idle connections": [table({**PLAIN, "idle": lambda row: 500})],
    "a rate for each minute": [table({**CPU, "Requests per minute": share("tps", 60)})],
    "a unit for each minute": [table({**CPU, "tps": share("tps", 0.06, " K req/min")})],
}
TWO_HOSTS = {**PLAIN, "system": lambda row: row["system"] * len(row["label"])}
REFUSED = {
    'a series for each "Rechner" ("a", "bb")': table({"Rechner": label, **TWO_HOSTS}, each_of(["a", "bb"])),
    "no column tells them apart": table(TWO_HOSTS, each_of(["a", "bb"])),
    "--csv.cpu-unit": SAME["fractions"][0],
    "--csv.cpus": SAME["summed over CPUs"][0],
    '"system" is a counter': table({"system": counted("system"), "user": counted("user")}),
    "--csv.load-unit": table({**CPU, "tps": counted("tps")}, ROWS[96:130]),
}


@pytest.fixture
def report(answer):
    return lambda text, *flags: answer("report", "--csv=-", *FLAGS, *flags, input=text)


def assert_same(found, clean, within=1e-6):
    assert found["verdict"] == clean["verdict"] == "regression"
    for name in ("system", "cpu", "tps"):
        assert found["signals"][name] == pytest.approx(clean["signals"][name], rel=within, abs=within), name


@pytest.mark.parametrize("form", SAME)
def test_each_form_gives_the_plain_files_result(report, form):
    assert_same(report(*SAME[form]), report(table(PLAIN)))


@pytest.mark.parametrize("cause", REFUSED)
def test_what_could_be_read_in_two_ways_is_asked_for(run, cause):
    done = run("report", "--csv=-", *FLAGS, input=REFUSED[cause])
    assert done.returncode == 1 and cause in done.stderr


def test_the_report_says_what_it_read(report, run):
    columns = {
        "host": lambda row: "db1:9100",
        **PLAIN,
        "irq": share("steal"),
        "QPS": share("iops"),
        "<b>": share("tps"),
    }
    found = report(table(columns))
    used = {"system": ["system", "irq"], "cpu": ["system", "irq", "user"], "tps": ["tps"]}
    assert found["host"] == "db1"
    assert found["input"] == {"used": used, "ignored": ["QPS", "<b>"], "notes": [], "gaps": []}
    text, page = (
        run("report", "--csv=-", *FLAGS, f"--format={form}", input=table(columns)).stdout for form in ("text", "html")
    )
    assert 'System time is from "system", "irq".' in text and 'It ignored "QPS", "<b>".' in text
    assert "&#60;b&#62;" in page.partition("What was read")[2]


def waiting(row):
    """It rises at the patch, and is no work."""
    return 9 if row["time"] >= PATCHED_AT else 1


def on_one_side(name, is_after):
    return lambda row: row[name] if (row["time"] >= PATCHED_AT) == is_after else ""


NOT_BUSY = {"iowait": waiting, "idle": lambda row: idle()(row) - waiting(row)}
UTILIZATION = {
    "CPU utilization": lambda row: row["system"] + row["user"] + waiting(row),
    "CPU system time": share("system"),
    "CPU iowait time": waiting,
    "tps": share("tps"),
}
BY_NAME = [{**row, "label": name} for row in ROWS for name in PLAIN]
PARTS = {
    "guests inside user time": table({**PLAIN, "guest": share("user", 0.9), **NOT_BUSY}),
    "guests beside user time": table({**PLAIN, "user": share("user", 0.7), "guest": share("user", 0.3), **NOT_BUSY}),
    "more guests than user time": table({**PLAIN, "user": share("user", 0.3), "guest": share("user", 0.7)}),
    "guests by Telegraf's names": table(
        {
            "usage_system": share("system"),
            "usage_user": share("user", 0.7),
            "usage_guest": share("user", 0.3),
            "tps": share("tps"),
        }
    ),
    "waiting inside a utilization": table(UTILIZATION),
    "waiting inside a utilization, with idle time": table({**UTILIZATION, "CPU idle time": NOT_BUSY["idle"]}),
    "a mode called other": table({**PLAIN, "user": share("user", 0.6), "Busy Other": share("user", 0.4)}),
    "a mode of no known name": table({**PLAIN, "user": share("user", 0.6), "Batch": share("user", 0.4), **NOT_BUSY}),
    "names in a column called query": table({"query": label, "value": lambda row: row[row["label"]]}, BY_NAME),
    "a series that is split at the reboot": table(
        {**PLAIN, "system": on_one_side("system", False), "second": on_one_side("system", True)}
    ).replace('"second"', '"system"'),
}


@pytest.mark.parametrize("form", PARTS)
def test_each_part_of_the_cpu_time_counts_once(report, form):
    assert_same(report(PARTS[form]), report(table(PLAIN)))


HARMLESS = list(simulate(cost=1, step=3600, days_before=4, days_after=5))


@pytest.mark.parametrize(
    "columns", [UTILIZATION, {**PLAIN, "Busy Other": lambda row: 3 - waiting(row) / 3}], ids=["waiting", "steal"]
)
def test_a_guess_at_time_that_changed_clears_no_patch(report, columns):
    assert report(table(PLAIN, HARMLESS))["verdict"] == "unchanged"
    found = report(table(columns, HARMLESS))
    assert found["verdict"] == "inconclusive" and "is not known" in found["input"]["gaps"][0]


def test_a_word_in_the_first_row_of_a_load_is_an_error(run):
    text = table({**PLAIN, "tps": lambda row: "error" if row is ROWS[0] else row["tps"]})
    assert 'line 2: "error"' in run("report", "--csv=-", *FLAGS, input=text).stderr


def test_guests_that_user_time_may_or_may_not_hold_are_asked_about(run):
    done = run("report", "--csv=-", *FLAGS, input=table({**PLAIN, "guest": share("user", 0.5)}))
    assert done.returncode == 1 and '"user" may or may not hold "guest"' in done.stderr


def test_a_count_for_each_row_goes_by_the_rows_period(report, run):
    halves = [{**row, "time": row["time"] + at, "seconds": 1800} for row in ROWS[96:] for at in (0, 1800)]
    rows = [{**row, "seconds": 3600} for row in ROWS[:96]] + halves
    text = table({**CPU, "transactions": lambda row: row["tps"] * row["seconds"]}, rows)
    done = run("report", "--csv=-", *FLAGS, input=text)
    assert done.returncode == 1 and "--csv.load-unit count" in done.stderr
    assert_same(report(text, "--csv.load-unit=count"), report(table(PLAIN, rows)), 0.01)


def test_counters_become_rates(report):
    for row in ROWS:
        row["idle"] = idle()(row)
    modes = {name: counted(name, 0.04) for name in ("system", "user", "idle")}
    found = report(table({**modes, "xact_commit": counted("tps")}))
    assert_same(found, report(table(PLAIN, ROWS[1:])))
    assert sum("read as a counter" in note for note in found["input"]["notes"]) == 2


def test_idle_time_alone_gives_all_cpu_time(report):
    found, clean = report(table({"CPU idle time": idle(), "tps": share("tps")})), report(table(PLAIN))
    assert found["signals"]["cpu"] == pytest.approx(clean["signals"]["cpu"])
    assert found["signals"]["system"]["before"] is None and "waiting for I/O" in found["input"]["notes"][0]


def test_infinity_is_unknown(report):
    latency = {
        "Disk latency": lambda row: random.Random(row["time"]).choice(["0.8 ms", "Infinity", "\u221e ms", "+Inf"])
    }
    assert report(table({**PLAIN, **latency}))["signals"]["disk_latency"]["before"] == pytest.approx(0.8)


def minutely(rows):
    return [{**row, "time": row["time"] + 60 * minute} for row in rows for minute in range(60)]


def test_hourly_rows_count_for_as_long_as_minutely_ones(report):
    found, clean = report(table(PLAIN, ROWS[:30] + minutely(ROWS[30:]))), report(table(PLAIN))
    assert found["windows"]["before"]["data_seconds"] == pytest.approx(4 * DAY, rel=0.01)
    assert found["signals"]["tps"]["before"] == pytest.approx(clean["signals"]["tps"]["before"], rel=0.005)


@pytest.mark.parametrize("step, early", [(DAY, 1), (DAY, 7200), (6 * 3600, 1), (3600, 1)])
@pytest.mark.parametrize("given_early", [0, 600])
def test_a_row_that_comes_a_little_early_is_a_row_of_its_own(answer, tmp_path, step, early, given_early):
    rows = list(simulate(step=step))
    for row in rows[2::3]:
        row["time"] -= early * (abs(row["time"] - PATCHED_AT + 3 * DAY) < 3 * DAY)
    (tmp_path / "host.csv").write_text(table(PLAIN, rows))
    found = answer("report", f"--csv={tmp_path}/host.csv", f"--patched-at={PATCHED_AT - given_early}")
    assert found["windows"]["before"]["data_seconds"] == pytest.approx(7 * DAY, rel=0.05)
    assert found["signals"]["system"]["change"] is not None


def test_cpu_time_and_load_may_come_from_two_tools(answer, report, tmp_path):
    (tmp_path / "cpu.csv").write_text(table(CPU, minutely(ROWS)))
    load = "Zeit;Commits\n" + "".join(
        f"{spelled(row['time'], '%d %b %Y %H:%M')};{row['tps']}\n".replace(".", ",") for row in ROWS
    )
    (tmp_path / "load.csv").write_text(load, encoding="utf-16")
    found = answer("report", *FLAGS, *(f"--csv={tmp_path}/{name}.csv" for name in ("cpu", "load")))
    assert_same(found, report(table(PLAIN)))
    assert "--csv.utc-offset" in found["input"]["notes"][0]


def test_an_hour_that_comes_twice_is_left_out(report):
    found = report(table(PLAIN, ROWS + [{**ROWS[30], "time": ROWS[20]["time"]}]))
    assert found["signals"] == report(table(PLAIN, ROWS[:20] + ROWS[21:]))["signals"]
    assert "clocks go back" in found["input"]["notes"][0]


USUAL_NAMES = {
    "system": ["system", "%sys", "Busy System", "CPU system time", "usage_system", "cpu.system.pct"],
    "user": ["user", "%usr", "Busy User", "Linux: CPU user time", "User - Normal processes"],
    "tps": ["tps", "QPS", "Commits/s", "Transactions per second", "requests"],
}
OTHER_PARTS = {"system": ["irq", "softirq"], "user": ["nice", "guest"], "tps": []}


def rearranged(choose):
    """The plain file's figures, with each signal renamed or split, and the flags that say so."""
    columns, flags = {}, []
    for signal, names in USUAL_NAMES.items():
        own = [f"{signal[::-1]} {number}" for number in range(choose.randint(1, 3))] if choose.random() < 0.4 else []
        flags += [f"--csv.column={signal}={name}" for name in own]
        parts = (own or [choose.choice(names)]) + [part for part in OTHER_PARTS[signal] if choose.random() < 0.5]
        weights = [choose.uniform(0.1, 1) for _ in parts]
        columns.update({part: share(signal, weight / sum(weights)) for part, weight in zip(parts, weights)})
    if "guest" in columns:
        columns["idle"] = idle()  # which alone tells whether user time holds it
    columns["load average"] = share("iops")
    return dict(choose.sample(list(columns.items()), len(columns))), flags


def in_any_order(choose, header, rows):
    order = choose.sample(range(len(header)), len(header))
    return "".join(
        ",".join(f'"{row[place]}"' for place in order) + "\n" for row in [header, *choose.sample(rows, len(rows))]
    )


@pytest.mark.parametrize("seed", range(4))
def test_no_arrangement_of_the_columns_changes_the_result(report, seed):
    choose, clean = random.Random(seed), report(table(PLAIN))
    for _ in range(10):
        columns, flags = rearranged(choose)
        wide = [[spelled(row["time"]), *(cell(row) for cell in columns.values())] for row in ROWS]
        assert_same(report(in_any_order(choose, ["time", *columns], wide), *flags), clean)

        header = [
            "time",
            choose.choice(["metric", "_field", "what"]),
            choose.choice(["value", "_value", "figure"]),
            "dc",
        ]
        long = [[time, name, cell, "west"] for time, *cells in wide for name, cell in zip(columns, cells)]
        assert_same(report(in_any_order(choose, header, long), *flags), clean)
