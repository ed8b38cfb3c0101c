"""Start it through tests/bench/run."""
import subprocess
import sys
import tempfile
from itertools import islice
from pathlib import Path
from statistics import median
from time import perf_counter

from rig import import_full_history
from simulation import COLUMNS, DAY, PATCHED_AT, simulate, to_csv
from table import Table

BINARY = Path(sys.argv[1]).resolve()
MOST_ROWS = 5_000_000


def timed(*arguments, runs):
    """The median time of a report that finds the regression."""
    times = []
    for _ in range(runs):
        start = perf_counter()
        output = subprocess.check_output([BINARY, "report", *arguments])
        times.append(perf_counter() - start)
        assert b"UTC: regression" in output
    return median(times)


def full_history(scratch, table):
    import_full_history(BINARY, scratch)
    storage = f"--storage.path={scratch}"
    size = (scratch / "history.db").stat().st_size
    for form in ("text", "html"):
        seconds = timed(storage, f"--format={form}", runs=11)
        table.add(
            seconds < 0.2 and size <= 20e6, f"A full history of {size / 1e6:.1f} MB, as {form}", f"{seconds:.3f} s", ""
        )


def growing_csv(scratch, table):
    """Every row lies inside the windows, which is the most work."""
    first = None
    for count in (MOST_ROWS // 8, MOST_ROWS // 4, MOST_ROWS // 2, MOST_ROWS):
        days = count / DAY
        rows = islice(simulate(step=1, days_before=days / 2, days_after=days / 2 + 1), count)
        with open(scratch / "data.csv", "w") as file:
            file.write(",".join(COLUMNS) + "\n")
            while part := list(islice(rows, 100000)):
                file.write(to_csv(part).partition("\n")[2])
        seconds = timed(
            f"--csv={scratch}/data.csv",
            f"--patched-at={PATCHED_AT}",
            "--compare.before=30d",
            "--compare.after=30d",
            runs=3,
        )
        first = first or seconds / count
        table.add(
            seconds / count < 1.25 * first, f"CSV, {count:,} rows", f"{seconds:.1f} s", f"{seconds / count / first:.2f}"
        )


results = Table("report", "Input", "Time", "For each row, against the first")
with tempfile.TemporaryDirectory() as folder:
    full_history(Path(folder), results)
    growing_csv(Path(folder), results)
print(results)
sys.exit(1 if results.misses else 0)
