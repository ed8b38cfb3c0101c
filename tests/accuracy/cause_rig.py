"""One server for each CPU in a network of their own, and the timing of what a plant costs them."""
import math
import os
import random
import shutil
import signal
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from statistics import fmean, stdev

from loads import SITES
from planted import Seccomp, own_network, traffic
from support import cpu_seconds_of

CPUS = sorted(os.sched_getaffinity(0))
WARMING = 0.25
TURN = 0.015
# A switch leaves cold caches, and work that the kernel put off.
SETTLING = 0.005
PAIRS_OF_TWINS = 15


class Load:
    def __init__(self, sites):
        self.sites = sites
        self.pids = [pid for site in sites for pid in site.pids()]

    def signal(self, number):
        for site in self.sites:
            site.client.send_signal(number)

    def cpu_seconds(self):
        total = 0
        for pid in self.pids:
            try:
                total += cpu_seconds_of(pid)
            except OSError:  # It served an earlier client.
                self.pids = [other for other in self.pids if other != pid]
        return total

    def turn(self, seconds=TURN):
        """The CPU seconds, the packets and the bytes. One mix has one size of operation, so bytes count them."""
        time.sleep(SETTLING)
        start = (self.cpu_seconds(), *traffic())
        time.sleep(seconds)
        return [now - then for then, now in zip(start, (self.cpu_seconds(), *traffic()))]


class Rig(ExitStack):
    def __init__(self, build, server):
        super().__init__()
        self.site_type, self.twins = SITES[server], None
        with ExitStack() as started:
            started.enter_context(own_network())
            # The servers' users must be able to reach it.
            folder = started.enter_context(tempfile.TemporaryDirectory(dir="/tmp"))
            os.chmod(folder, 0o755)
            self.slow_calls = shutil.copy(build / "slow_calls", folder)
            self.sites = self.new_sites(started)
            self.push(started.pop_all())

    def new_sites(self, stack):
        sites = []
        for cpu in CPUS:
            sites.append(self.site_type(cpu))
            stack.callback(sites[-1].remove)
        return sites

    @contextmanager
    def load(self, mix, sites=None):
        sites = sites or self.sites
        with ExitStack() as stack:
            for site in sites:
                site.start_load(mix)
                stack.callback(site.stop_load)
            time.sleep(WARMING)
            yield Load(sites)

    def size_for(self, plant_type, mix, cost):
        with self.load(mix) as load:
            seconds, packets, _ = load.turn(0.2)
        events = packets * (self.site_type.calls_per_packet if plant_type is Seccomp else 1)
        return plant_type.size_for(1e9 * seconds / events * cost / (1 - cost))

    def restart(self, sites, plant):
        under = [self.slow_calls, str(plant.size)] if plant else []
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda site: site.restart(under), sites))

    @contextmanager
    def planted(self, plant):
        if isinstance(plant, Seccomp):
            self.restart(self.sites, plant)
            yield
            self.restart(self.sites, None)
        elif plant:
            plant.add()
            yield
            plant.remove()
        else:
            yield

    def switched_turns(self, plant, mix, seconds):
        """The same processes throughout, as two servers differ in speed even with nothing planted."""
        pairs, is_planted = [], False
        with self.load(mix) as load:
            end = time.monotonic() + seconds
            while is_planted or time.monotonic() < end:
                first = load.turn()
                if plant:
                    plant.remove() if is_planted else plant.add()
                second = load.turn()
                pairs.append((second, first) if is_planted else (first, second))
                is_planted = not is_planted
        return pairs

    def twin_turns(self, plant, mix):
        """Two fresh sets of servers take turns, of which one has the filter."""
        self.twins = self.twins or self.new_sites(self)
        plain, planted = random.sample([self.sites, self.twins], 2)
        self.restart(plain, None)
        self.restart(planted, plant)
        with self.load(mix, plain) as one, self.load(mix, planted) as other:
            one.signal(signal.SIGSTOP)
            other.signal(signal.SIGSTOP)
            pairs = []
            for _ in range(PAIRS_OF_TWINS):
                pairs.append([])
                for load in (one, other):
                    load.signal(signal.SIGCONT)
                    pairs[-1].append(load.turn())
                    load.signal(signal.SIGSTOP)
        return pairs

    def time(self, plant, mix, seconds, by_twins):
        """The share of the busy time with the plant that it added. Without a plant, that should be nothing."""
        if by_twins:
            groups, end = [], time.monotonic() + seconds
            while len(groups) < 3 or time.monotonic() < end:
                groups.append(self.twin_turns(plant, mix))
            self.restart(self.sites, None)
        else:
            pairs = self.switched_turns(plant, mix, seconds)
            groups = [pairs]
        return {**cost_from(groups), "turns": groups}


def trimmed(values, share=0.1):
    """The mean without the extremes, which are the neighbours' doing, and its standard error by Tukey's rule."""
    values, cut = sorted(values), int(len(values) * share)
    kept = values[cut : len(values) - cut]  # noqa: E203
    winsorized = cut * [kept[0]] + kept + cut * [kept[-1]]
    return fmean(kept), stdev(winsorized) * math.sqrt(len(values)) / len(kept)


def cost_from(groups):
    """A group's turns share their processes. With several groups, the error comes from how those differ."""

    def log_ratios(pairs):
        return [
            math.log(planted[0] / planted[2] * plain[2] / plain[0])
            for plain, planted in pairs
            if min(*plain, *planted) > 0
        ]

    means = [trimmed(log_ratios(pairs)) for pairs in groups]
    change, error = means[0] if len(means) == 1 else trimmed([mean for mean, _ in means])
    return {"cost": 1 - math.exp(-change), "error": error * math.exp(-change), "pairs": sum(map(len, groups))}
