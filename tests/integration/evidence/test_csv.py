"""`report --csv`, on files as people really save them."""
import random
import re
from resource import RLIMIT_DATA, setrlimit

import pytest
from simulation import COLUMNS, PATCHED_AT, simulate, spelled, to_csv

SHORT = ["--compare.before=4d", "--compare.after=4d"]
ROWS = list(simulate(step=7200, days_before=4, days_after=5))
CLEAN = to_csv(ROWS)
AT_PATCH = f"--patched-at={PATCHED_AT}"


def idle_in(row):
    return round(100 - row["system"] - row["user"] - row["steal"], 2)


def lines_of(template, rows=ROWS):
    return "".join(template.format(**row, date=spelled(row["time"], "%F %T"), idle=idle_in(row)) + "\n" for row in rows)


def changed_line(number, old, new):
    lines = CLEAN.splitlines(keepends=True)
    lines[number - 1] = re.sub(old, new, lines[number - 1], count=1)
    return "".join(lines)


def grouped(number):
    return f"{number:,.2f}"


FORMS = {
    "excel on windows": ["\ufeffsep=,\r\n" + CLEAN.replace("\n", "\r\n")],
    "units under the header": [CLEAN.replace("\n", "\n,,%,%,%,/s,/s,ms\n", 1)],
    "excel on an old mac": [CLEAN.replace("\n", "\r")],
    "german spreadsheet": [
        to_csv(
            ROWS,
            [name.title() for name in COLUMNS],
            ";",
            lambda time: spelled(time, "%d.%m.%Y %H:%M"),
            lambda number: grouped(number).translate(str.maketrans(".,", ",.")),
        )
    ],
    "american spreadsheet": [
        to_csv(
            ROWS, time=lambda time: spelled(time, "%-m/%-d/%y %-I:%M %p"), number=lambda number: f'"{grouped(number)}"'
        )
    ],
    "british dates, tabs": [to_csv(ROWS, separator="\t", time=lambda time: spelled(time, "%d/%m/%Y %H:%M:%S"))],
    "dates as day numbers": [to_csv(ROWS, time=lambda time: f"{time / 86400 + 25569:.7f}")],
    "local time with a zone": [to_csv(ROWS, time=lambda time: spelled(time + 3600, "%F %T+01"))],
    "title, gaps and totals": [
        'db1, "January"\n\n,,,\n' + CLEAN.replace("\n", "\n,,,,,,,\n\n") + "Average,,8,16,0.2,1,1,1\n"
    ],
    "two files joined, newest first": [to_csv(ROWS[:49:-1]) + to_csv(ROWS[49::-1])],
    "sorted by something else": [to_csv(random.Random(1).sample(ROWS, len(ROWS)))],
    "psql": [to_csv(ROWS, separator=" | ").replace("\n", "\n-----+-----\n", 1) + f"({len(ROWS)} rows)\n"],
    "mysql's box": [
        "+--+\n| "
        + to_csv(ROWS, separator=" | ").replace("\n", " |\n| ")
        + f"|\n+--+\n{len(ROWS)} rows in set (0.01 sec)\n"
    ],
    "the date command": [to_csv(ROWS, time=lambda time: spelled(time + 3600, "%a %b %e %T CET %Y"))],
    "local time without a zone": [
        to_csv(ROWS, time=lambda time: spelled(time - 3600, "%F %T")),
        "--csv.utc-offset=-01:00",
    ],
    "a time column of any name": [to_csv(ROWS, ["Zeitpunkt", *COLUMNS[1:]])],
    "two exports that overlap": [to_csv(ROWS[:70]) + to_csv(ROWS[30:])],
    "date and time apart": [to_csv(ROWS, ["Date", *COLUMNS], time=lambda time: spelled(time, "%F,%T"))],
    "grafana, formatted": [
        '"Time","Busy System","Busy User","Steal","Orders","IOPS","Disk latency","Idle"\n'
        + lines_of("{date},{system}%,{user}%,{steal}%,{tps} ops/s,{iops} io/s,{disk_latency_ms} ms,undefined"),
        AT_PATCH,
        "--csv.column",
        "tps=orders",
    ],
    "grafana, series as rows": [
        "sep=;\nSeries;Time;Value\n" + "".join(lines_of(f'"{name}";{{time}}000;{{{name}}}') for name in COLUMNS[1:])
    ],
    "zabbix": [
        "itemid,clock,value,ns\n"
        + "".join(lines_of(f"{item},{{time}},{{{name}}},0") for item, name in enumerate(COLUMNS[1:])),
        *(f"--csv.column={name}={item}" for item, name in enumerate(COLUMNS[1:])),
    ],
}


@pytest.fixture
def report(answer):
    return lambda text, *flags: answer("report", "--csv=-", *SHORT, *flags, input=text)


def test_the_clean_file_gives_the_true_change(report):
    found = report(CLEAN)
    assert (found["verdict"], found["patched_at"]) == ("regression", spelled(PATCHED_AT))
    assert found["changes"] == ["kernel 6.1.0-58-amd64 to 6.1.0-59-amd64"] and found["provisional"] is False
    signals = found["signals"]
    assert [signals[name]["change"] for name in ("system", "cpu", "iops")] == pytest.approx([0.15, 0.15, 0], abs=0.02)
    assert abs(signals["system"]["raw_change"]) < 0.03
    assert signals["tps"]["before"] == pytest.approx(sum(row["tps"] for row in ROWS[:48]) / 48)
    assert signals["cpu"]["before"] == pytest.approx(3 * signals["system"]["before"], rel=0.001)


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_clean_files_result(report, form):
    found, clean = report(*FORMS[form]), report(CLEAN)
    for field in ("patched_at", "verdict", "confounders", "windows"):
        assert found[field] == clean[field]
    for name, signal in clean["signals"].items():
        assert found["signals"][name] == pytest.approx(signal, abs=1e-9)


def test_items_that_are_polled_at_different_seconds_keep_their_step(report):
    text = "itemid,clock,value\n" + "".join(
        f"{name},{row['time'] + late},{row[name]}\n" for row in ROWS for late, name in enumerate(["system", "tps"])
    )
    seconds = [found["windows"]["before"]["data_seconds"] for found in (report(text, AT_PATCH), report(CLEAN))]
    assert seconds[0] == pytest.approx(seconds[1], rel=0.001)


def test_quotes_are_read_with_the_files_own_separator(report):
    rows = list(simulate(step=30, days_before=4, days_after=5))
    text = "time;system;tps;note\n" + lines_of('"{date}";{system};{tps};a note to fill a mebibyte', rows)
    assert report(text, AT_PATCH)["verdict"] == "regression"


def test_sars_export_has_its_own_meanings(report):
    text = (
        "db1;-1;2026-01-05 00:00:00 UTC;LINUX-RESTART\t(2 CPU)\n"
        "# hostname;interval;timestamp;CPU;%user;%nice;%system;%iowait;%steal;%idle\n"
        + lines_of(
            "db1;7200;{date} UTC;-1;{system};{system};{system};0.00;{steal};{idle}\ndb1;7200;{date} UTC;0;1;1;1;1;1;1"
        )
        + "db1;-1;2026-01-09 00:00:00 UTC;LINUX-RESTART\t(2 CPU)\n"
        "# hostname;interval;timestamp;tps;rtps;wtps\n"
        + lines_of("db1;7200;{date} UTC;{iops};1.00;1.00")
        + "# hostname;interval;timestamp;DEV;tps;await\n"
        + lines_of("db1;7200;{date} UTC;sda;1.00;1.00")
    )
    found, clean = report(text, AT_PATCH), report(CLEAN)["signals"]
    assert found["signals"]["tps"]["before"] is None and found["input"]["used"]["iops"] == ["tps"]
    for name in ("system", "cpu", "steal", "iops"):
        assert found["signals"][name]["after"] == pytest.approx(clean[name]["after"], rel=0.001)


EARLY = ROWS[:90]  # up to the 12th, so that a day could be a month
MISTAKES = {
    'line 7: "abc" in "system" is not a number': changed_line(7, r"amd64,[\d.]+", "amd64,abc").replace("\n", "\r\n"),
    'line 9: "-3" in "system" is negative': changed_line(9, r"amd64,[\d.]+", "amd64,-3"),
    'line 9: 640 in "system" is not a percentage': changed_line(9, r"amd64,[\d.]+", "amd64,640"),
    'line 12: "2026-13-05T20:00:00Z" is not a time': changed_line(12, "-01-", "-13-"),
    "line 5: it has 9 cells, and the header has 8": changed_line(5, r"\.(\d+)$", r",\1"),
    "line 109: it has 7 cells": CLEAN.rpartition(",")[0],
    "line 4: a quote is not closed": changed_line(4, ",", ',"'),
    "line 2: a quote is not closed": changed_line(60, "$", '"').replace("\n", ',note\n"', 1),
    "line 2 is longer than 1 MiB": 'time,system\n"' + 1100000 * "x",
    "--csv.date-order": to_csv(EARLY, time=lambda time: spelled(time, "%d/%m/%Y %H:%M")),
    "--csv.decimal-mark": 'time,tps\n1767916800,"1,234"\n',
    'two columns are called "sys", and disagree': "time,kernel,sys,sys\n1767913200,a,3,4\n1767916800,b,3,4\n",
    'two columns are called "system", and disagree': "time,kernel,system,system\n1767913200,a,3,4\n1767916800,b,3,4\n",
    '"Sys", "system" could each be system': "time,kernel,system,Sys\n1767913200,a,3,4\n1767916800,b,3,4\n",
    'no name in it is known as CPU time; it has "tps", "load"': "time,load,tps\n1767916800,3,4\n",
    'user time alone does not show what the kernel costs; it has "Busy User"': "time,Busy User\n1767916800,3\n",
    'it has "41001", "41002"': "itemid,clock,value\n41001,1767916800,3.5\n41002,1767916800,4.5\n",
    '"5 ms" in "tps" has a unit that does not fit': changed_line(9, r"(,[\d.]+){3}$", ",5 ms,1,1"),
    "--csv.utc-offset": "time,system\n2026-01-09 10:00:00 IST,3\n",
    "it seems to be Zabbix's JSON": '{"itemid":41001,"clock":1767312000,"value":4.3}\n',
    "it seems to be XML": "<rows><row/></rows>",
    "it is not text": "\0\1\2",
    "no header with a time column": CLEAN.partition("\n")[2],
    "no row has a value": CLEAN.partition("\n")[0],
    "sadf -d": "Linux 6.1.0 (db1) \t01/09/26 \t_x86_64_\t(2 CPU)\n\n00:00:01  CPU  %user\n00:10:01  all  3.00\n",
    "it is empty": "",
}


@pytest.mark.parametrize("cause", MISTAKES)
def test_each_mistake_is_named(run, cause):
    done = run("report", "--csv=-", input=MISTAKES[cause])
    assert (done.returncode, done.stdout) == (1, "") and cause in done.stderr and done.stderr.count("\n") == 1


def test_what_is_missing_is_asked_for(run, report, tmp_path):
    assert "no.csv: cannot read it: No such file" in run("report", "--csv", tmp_path / "no.csv").stderr
    assert 'no column or series "Commits"' in run("report", "--csv=-", "--csv.column=tps=Commits", input=CLEAN).stderr
    items, *flags = FORMS["zabbix"]
    assert (
        'no column or series "33" has a value'
        in run("report", "--csv=-", *flags[:-1], "--csv.column=disk_latency_ms=33", input=items).stderr
    )
    assert "the newest ends at 2026-01-14" in run("report", "--csv=-", "--patched-at=2025-01-09", input=CLEAN).stderr
    unpatched = run("report", "--csv=-", input=to_csv(ROWS[:20]))
    assert unpatched.returncode == 2 and "--patched-at" in unpatched.stderr
    assert report(MISTAKES["--csv.date-order"], "--csv.date-order=day-first") == report(to_csv(EARLY))


def test_running_out_of_memory_is_an_error_and_no_abort(binary, run):
    if b"san_init" in binary.read_bytes():
        pytest.skip("a sanitizer needs unlimited memory")
    # libcsv hands these cells over from C.
    text = "time,system\n" + "," * 1_000_000 + "\n"
    done = run("report", "--csv=-", input=text, preexec_fn=lambda: setrlimit(RLIMIT_DATA, (24 << 20, 24 << 20)))
    assert (done.returncode, done.stderr) == (1, "mitigation_exporter: out of memory\n")
