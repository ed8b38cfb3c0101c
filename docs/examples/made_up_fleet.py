"""Prints a CSV file of 60 made-up hosts in March 2026, for the walk-through in monthly-rollout.md."""
import argparse
import csv
import math
import random
import sys
from collections.abc import Iterator
from datetime import datetime, timedelta

ROLES = {"web": 40, "db": 20}
STEP = timedelta(minutes=30)
START = datetime(2026, 2, 22)
# Each wave goes up to this share of each role.
WAVES = {datetime(2026, 3, 2, 9): 0.2, datetime(2026, 3, 3, 9): 0.4, datetime(2026, 3, 5, 9): 0.7}
RELEASE_AT = datetime(2026, 3, 3, 14)
RELEASE_FACTOR = 1.12


def patched_at(role: str, number: int) -> datetime:
    return min((time for time, share in WAVES.items() if number <= share * ROLES[role]), default=datetime.max)


def rows_of(role: str, number: int, until: datetime, patch_factor: float) -> Iterator[list[str]]:
    """Traffic follows the time of day. A host's caches are cold for an hour or two after its reboot."""
    noise = random.Random(f"{role}{number}")
    size = noise.uniform(0.6, 1.4)
    reboot = patched_at(role, number)
    wander = 0.0
    for step in range((until - START) // STEP):
        time = START + step * STEP
        wander = 0.9 * wander + noise.gauss(0, 0.01)
        load = size * (1 - 0.6 * math.cos(2 * math.pi * time.hour / 24)) * noise.uniform(0.9, 1.1)
        system = (1 + 6 * load**0.8) * (1 + wander) * (RELEASE_FACTOR if time >= RELEASE_AT else 1)
        if time >= reboot:
            system *= patch_factor * (1 + 0.2 * math.exp((reboot - time) / timedelta(hours=1)))
        kernel = "6.1.0-59-amd64" if time >= reboot else "6.1.0-58-amd64"
        figures = (system, 2 * system, 1500 * load)
        yield [f"{time.isoformat()}Z", f"{role}{number}", role, kernel, *(f"{figure:.2f}" for figure in figures)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--until", type=datetime.fromisoformat, required=True, help="now, as in 2026-03-02T15:00")
    parser.add_argument("--db-cost", type=float, default=0, help="the percent of CPU time that the patch adds on db")
    options = parser.parse_args()

    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["time", "host", "role", "kernel", "system", "user", "tps"])
    for role, count in ROLES.items():
        for number in range(1, count + 1):
            table.writerows(rows_of(role, number, options.until, 1 + options.db_cost / 100 if role == "db" else 1))


if __name__ == "__main__":
    main()
