"""What the monitoring knows of nine made-up web servers that are patched in waves of three."""
import math
import random
import time

OLD, NEW = "6.1.0-58-amd64", "6.1.0-59-amd64"
HOSTS = [f"web{number}" for number in range(1, 10)]
FIRST, SECOND = HOSTS[:3], HOSTS[3:6]
HOUR = 3600
END = int(time.time()) // HOUR * HOUR
FIRST_AT, SECOND_AT = END - 96 * HOUR, END - 48 * HOUR
PATCHED_AT = dict.fromkeys(FIRST, FIRST_AT) | dict.fromkeys(SECOND, SECOND_AT)


def record(path, until, cost=0, names=None, patched_at=PATCHED_AT):
    """Replaces the CSV file at once, as the gate may be reading it."""
    lines = ["time,host,kernel,user,system,requests"]
    for host in HOSTS:
        noise = random.Random(host)
        name = (names or {}).get(host, host)
        for date in range(FIRST_AT - 7 * 24 * HOUR, until, HOUR // 2):
            is_new = date >= patched_at.get(host, math.inf)
            load = 1000 * (1 + 0.4 * math.sin(2 * math.pi * (date - END) / (24 * HOUR))) * noise.uniform(0.95, 1.05)
            busy = load / 30 * noise.gauss(1, 0.01) * (1 + cost * is_new)
            lines.append(f"{date},{name},{NEW if is_new else OLD},{0.7 * busy:.3f},{0.3 * busy:.3f},{load:.1f}")
    draft = path.with_name("draft")
    draft.write_text("\n".join(lines) + "\n")
    draft.replace(path)
