"""How `rollout` does as a gate on real servers, when a script asks again and again and acts on the first answer."""
import math
import random
from concurrent.futures import ThreadPoolExecutor

from simulation import DAY, fleet_lines
from table import Table
from verdicts import columns_of, judge, read_traces, with_patch

LOOKS = (3, 6, 12, 24, 48, 96, 168)  # hours after the first patch
WAVES = 50
FIRST_SEED = 50_000


def first_answer(build, servers, seed, hosts, patched, cost, share_hurt):
    """Returns the first go or hold, and the hour at which it came. Every other wave has a release on its second day."""
    noise = random.Random(seed)
    chosen = noise.sample(sorted(servers), hosts)
    times = servers[chosen[0]]
    first = noise.choice(range(times[0]["time"] + 22 * DAY, times[-1]["time"] - 7 * DAY, 1800))
    release = first + DAY if seed % 2 else math.inf
    fleet = []
    for index, name in enumerate(chosen):
        at = first + noise.randrange(4) * 1800 if index < patched else math.inf
        own_cost = cost if index < share_hurt * patched else 1
        rows = with_patch(servers[name], first - 22 * DAY, first + 7 * DAY, at, own_cost, release)
        fleet.append((f"server{index}", list(rows)))
    header, *lines = fleet_lines(fleet, columns_of(servers))
    dates = [row["time"] for _, rows in fleet for row in rows]
    for hours in LOOKS:
        so_far = [line for line, date in zip(lines, dates) if date < first + hours * 3600]
        decision = judge(build, "rollout", [header, *so_far]).get("decision", "refused")
        if decision != "wait":
            return decision, hours
    return "wait", math.inf


def gate(build, folder):
    servers = read_traces(folder)
    table = Table(
        f"The gate, in {WAVES} waves of real servers",
        "Patched",
        "Harmless: held",
        "Harmless: go in 2 days",
        "+10%: held in 2 days",
        "+10%: go",
        "+25%: held in a day",
        "+25% on half: go",
    )
    found = []
    for hosts, patched in sorted({(len(servers), len(servers) // 3), (24, 8)}, reverse=True):
        if patched < 3 or hosts > len(servers):
            continue

        def answers(cost, share_hurt=1):
            def one(seed):
                return first_answer(build, servers, seed, hosts, patched, cost, share_hurt)

            with ThreadPoolExecutor(2) as pool:
                return list(pool.map(one, range(FIRST_SEED, FIRST_SEED + WAVES)))

        def count(outcomes, decision, hours=math.inf):
            return sum(got == decision and when <= hours for got, when in outcomes)

        harmless, small, large, half = answers(1), answers(1.1), answers(1.25), answers(1.25, 0.5)
        found.append([harmless, small, large, half])
        wrong = [count(harmless, "hold"), count(small, "go"), count(half, "go")]
        right = [count(harmless, "go", 48), count(small, "hold", 48), count(large, "hold", 24)]
        cells = (wrong[0], right[0], right[1], wrong[1], right[2], wrong[2])
        table.add(max(wrong) <= 0.05 * WAVES, f"{patched} of {hosts}", *map(str, cells))
    return table, found
