"""One server for each CPU in a network of their own, and the timing of what a plant costs them."""
import math
import os
import shutil
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from statistics import fmean, stdev

from loads import SITES
from planted import Seccomp, own_network, traffic
from support import cpu_seconds_of

WARMING = 0.2
# Many clients are served in long batches, and a turn must hold several of those.
TURN, LONG_TURN, MANY_CLIENTS = 0.015, 0.04, 32
# A switch leaves cold caches, and work that the kernel put off.
SETTLING = 0.005
TRIAL, MOST_TRIALS = 1, 3
USUAL_COST = 0.055


class Load:
    def __init__(self, sites, mix):
        self.turn_seconds = LONG_TURN if mix["clients"] >= MANY_CLIENTS else TURN
        self.clients = [site.client for site in sites]
        self.server_pids = [pid for site in sites for pid in site.server_pids()]

    def signal(self, number):
        for client in self.clients:
            client.send_signal(number)

    def counters(self):
        pids = [*self.server_pids, *(client.pid for client in self.clients)]
        return sum(map(cpu_seconds_of, pids)), *traffic()

    def turn(self, seconds=None):
        """The CPU seconds, the packets and the bytes. One mix has one size of operation, so bytes count them."""
        time.sleep(SETTLING)
        start = self.counters()
        time.sleep(seconds or self.turn_seconds)
        return [now - then for then, now in zip(start, self.counters())]

    def switch(self, plant, on):
        if isinstance(plant, Seccomp):
            plant.resume() if on else plant.suspend(self.server_pids)
        elif plant:
            plant.add() if on else plant.remove()

    def take_turns(self, plant, seconds):
        """Pairs of a plain turn and a planted one, in alternate order. It starts and ends with the plant on."""
        pairs, end = [], time.monotonic() + seconds
        while time.monotonic() < end:
            first = self.turn()
            self.switch(plant, False)
            try:
                second, third = self.turn(), self.turn()
            finally:
                self.switch(plant, True)
            pairs += [(second, first), (third, self.turn())]
        return pairs


class Rig(ExitStack):
    def __init__(self, build, server):
        super().__init__()
        self.site_type, self.sites = SITES[server], []
        with ExitStack() as started:
            started.enter_context(own_network())
            # The servers' users must be able to reach it.
            folder = started.enter_context(tempfile.TemporaryDirectory(dir="/tmp"))
            os.chmod(folder, 0o755)
            self.slow_calls = shutil.copy(build / "slow_calls", folder)
            for cpu in sorted(os.sched_getaffinity(0)):
                self.sites.append(self.site_type(cpu))
                started.callback(self.sites[-1].remove)
            self.push(started.pop_all())

    def restart(self, *under):
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda site: site.restart(under), self.sites))

    @contextmanager
    def load(self, mix, plant=None):
        with ExitStack() as stack:
            if isinstance(plant, Seccomp):
                self.restart(self.slow_calls, str(plant.size))
                stack.callback(self.restart)
            elif plant:
                plant.add()
                stack.callback(plant.remove)
            for site in self.sites:
                site.start_load(mix)
                stack.callback(site.stop_load)
            time.sleep(WARMING)
            for site in self.sites:
                site.wait_for_clients(mix)
            yield Load(self.sites, mix)

    def size_for(self, plant_type, mix, cost):
        with self.load(mix) as load:
            seconds, packets, _ = load.turn(0.1)
        events = packets * (self.site_type.calls_per_packet if plant_type is Seccomp else 1)
        plant = plant_type(plant_type.size_for(1e9 * seconds / events * cost / (1 - cost)))
        # What a rule costs depends on the CPU and on the mix, so short trials correct the guess.
        for _ in range(MOST_TRIALS):
            with self.load(mix, plant) as load:
                trial = cost_from(load.take_turns(plant, TRIAL))
            trust = 1 / (1 + (2 * trial["error"] / cost) ** 2)
            correction = cost / max(trust * trial["cost"] + (1 - trust) * cost, cost / 2)
            plant = plant_type(plant_type.size_for(correction * (plant.base_ns + plant.size * plant.unit_ns)))
            if abs(trial["cost"] - cost) + trial["error"] <= cost / 2:
                break
        return plant.size

    def time(self, plant, mix, seconds):
        """The share of the busy time with the plant that it added. Without a plant, that should be nothing.

        The same processes take both turns, as two servers differ in speed even with nothing planted.
        """
        with self.load(mix, plant) as load:
            pairs = load.take_turns(plant, seconds)
            for _ in range(4):
                found = cost_from(pairs)
                if found["error"] <= (found["cost"] if plant else USUAL_COST) / 14:
                    break
                pairs += load.take_turns(plant, seconds / 2)
        return {**cost_from(pairs), "turns": pairs}


def trimmed(values, share=0.1):
    """The mean without the extremes, which are the neighbours' doing, and its standard error by Tukey's rule."""
    values, cut = sorted(values), int(len(values) * share)
    kept = values[cut : len(values) - cut]  # noqa: E203
    winsorized = cut * [kept[0]] + kept + cut * [kept[-1]]
    return fmean(kept), stdev(winsorized) * math.sqrt(len(values)) / len(kept)


def cost_from(pairs):
    ratios = [planted[0] / planted[2] * plain[2] / plain[0] for plain, planted in pairs if min(*plain, *planted) > 0]
    change, error = trimmed(list(map(math.log, ratios)))
    return {"cost": 1 - math.exp(-change), "error": error * math.exp(-change)}
