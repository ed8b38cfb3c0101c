"""One short boot of Debian's kernel, for what must not be tried on this machine: PTI, isolcpus, hotplug, the clock."""
import platform
from datetime import datetime
from pathlib import Path

import pytest
from guest import Guest


@pytest.mark.slow
@pytest.mark.skipif(platform.machine() != "x86_64", reason="the guest runs this machine's programs")
def test_debians_kernel_with_an_isolated_cpu_hotplug_and_a_clock_that_jumps(binary, syscall_mix, tmp_path):
    script = Path(__file__).with_suffix(".sh").read_text()
    # On a busy host the guest's watchdog may give up the TSC, and another clock source rightly starts an epoch.
    found = Guest(tmp_path, binary, syscall_mix).run(script, "isolcpus=2 tsc=reliable", "-smp", "3", timeout=600)

    calls = found["calls"]
    assert "pti" in calls["mechanisms"] and "pti_without_pcid" in [advice["id"] for advice in calls["advice"]]
    assert calls["overhead"]["method"] == "profiler" and calls["overhead"]["kernel_ratio"] > 0.5
    assert found["throttled"]["profiler"]["throttles"] > 0
    assert "CAP_SYS_ADMIN" in found["only_perfmon"]["profiler"]["cause"]
    assert (found["exporter_capabilities"], found["profiler_capabilities"]) == ("0" * 16, "0000000000200000")
    assert (found["at_start"], found["offline"], found["back"]) == pytest.approx((2 / 3, 1 / 2, 2 / 3))
    assert found["sampled"] == found["sampled_after_bounce"] == [0, 1]

    # The history was recorded while the clock went to 1970 and to 2099, and then came back.
    assert [epoch["changes"] for epoch in found["jumped_export"]["epochs"]] == [[]]
    [recorded] = found["jumped_export"]["epochs"]
    starts = [interval[0] for interval in recorded["intervals"]]
    assert min(starts) < 1e6 and max(starts) > 4e9 and max(interval[1] for interval in recorded["intervals"]) < 60
    [epoch] = found["jumped_epochs"]["epochs"]
    start, end = (datetime.fromisoformat(epoch[edge]).timestamp() for edge in ("start", "end"))
    assert abs(start - recorded["start"]) < 2 and 0 < end - start < 600
