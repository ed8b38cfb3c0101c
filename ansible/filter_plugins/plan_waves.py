"""Cuts the hosts that still need the kernel into waves, and each wave into batches that reboot together."""
import math
import re
from itertools import accumulate

from ansible.errors import AnsibleFilterError

FEWEST_HOSTS = 3  # The gate needs so many on each kernel.


def count_of(size, fleet):
    found = re.fullmatch(r"([1-9][0-9]*)(%?)", str(size))
    if not found:
        raise AnsibleFilterError(f"{size!r} is not a number of hosts. Give one such as 5, or a share such as 25%.")
    return math.ceil(int(found[1]) * fleet / 100) if found[2] else int(found[1])


def plan_waves(sizes, groups, at_once):
    """Returns the sizes of the waves and of the batches, and after how many of the pending hosts the gate is asked.

    The hosts that are done count towards the waves, so a second run goes on where the first stopped.
    """
    done, pending = (len(groups.get(name, [])) for name in ("rollout_done", "rollout_pending"))
    if not pending:
        return {"waves": [], "batches": [], "gates": []}
    fleet = done + pending
    ends = list(accumulate(count_of(size, fleet) for size in sizes))
    if not ends or ends[0] < FEWEST_HOSTS or fleet - ends[-1] < FEWEST_HOSTS:
        raise AnsibleFilterError(
            f"The gate cannot judge these waves of {fleet} hosts. Let rollout_waves start with at least "
            f"{FEWEST_HOSTS} hosts, and leave at least {FEWEST_HOSTS} over for the last wave."
        )
    gates = [0, *(end - done for end in ends if end > done)]
    most = count_of(at_once, fleet)
    waves = [end - start for start, end in zip(gates, [*gates[1:], pending])]
    batches = [min(most, wave - start) for wave in waves for start in range(0, wave, most)]
    return {"waves": waves, "batches": batches, "gates": gates}


class FilterModule:
    def filters(self):
        return {"plan_waves": plan_waves}
