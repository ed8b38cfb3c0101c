"""Forecasts made in a default boot, against what Debian's kernels show once they are booted with those flags.

The unit tests replay the recording, and add the way back and forecasts that cannot read the kernel's build.
"""
import json
import os
from concurrent.futures import ThreadPoolExecutor

from guest import Guest
from support import ROOT
from table import Table

RECORDING = ROOT / "tests/model/forecast/real_boots.json"

# The emulator has no speculation controls. It can be made to claim them, and it ignores writes to their registers.
INTEL = "Nehalem,x-force-features=on,+spec-ctrl,+stibp,+ssbd,+md-clear"
AMD = "Opteron_G3,x-force-features=on,-misalignsse,+topoext,+ibpb,+amd-stibp,+amd-ssbd,level=13,xlevel=0x8000001e"
CPUS = {
    "Skylake server, bare metal": (
        f"{INTEL},model=85,stepping=4,-hypervisor,ucode-rev=0x200700600000000",  # Linux distrusts an early one
        [
            "retbleed=stuff",
            "retbleed=off",
            "spectre_v2=retpoline",
            "mds=off",
            "mds=off mmio_stale_data=off pti=off",
            "spectre_v2=on spec_store_bypass_disable=on",
            "mitigations=auto,nosmt",
            "mitigations=off",
        ],
    ),
    "Cascade Lake guest without eIBRS": (
        f"{INTEL},model=85,stepping=7,+rtm",
        [
            "spectre_v2=retpoline retbleed=stuff",
            "spectre_bhi=off indirect_target_selection=off",
            "spectre_bhi=vmexit",
            "nospectre_v2",
            "spectre_v2_user=prctl,ibpb nospectre_v1",
        ],
    ),
    "Haswell guest without microcode": ("Haswell", ["mds=off", "nopti nosmt", "mitigations=off"]),
    "Zen 2, bare metal": (
        f"{AMD},family=23,model=49,-hypervisor",
        [
            "retbleed=ibpb",
            "retbleed=off",
            "spec_rstack_overflow=off",
            "spec_rstack_overflow=microcode spectre_v2_user=off",
            "nosmt",
            "nosmt=force",
        ],
    ),
    "Zen 3, bare metal": (
        f"{AMD},family=25,model=1,stepping=1,-hypervisor",
        ["spec_rstack_overflow=ibpb", "spec_rstack_overflow=ibpb-vmexit", "tsa=off pti=on", "mitigations=off"],
    ),
    "Zen 3 guest without microcode": (
        "EPYC-Milan",
        ["tsa=off", "tsa=vm", "spec_rstack_overflow=ibpb", "spectre_v2=off"],
    ),
}
SKYLAKE, CASCADE_LAKE, _, ZEN2, ZEN3, _ = CPUS
HARDENED = (
    "l1tf=full,force mds=full,nosmt tsx=off retbleed=auto,nosmt spectre_v2_user=seccomp l1d_flush=on "
    "kvm.nx_huge_pages=force"
)
ALL_OFF = (
    "noibrs noibpb nopti nospectre_v2 nospectre_v1 l1tf=off nospec_store_bypass_disable no_stf_barrier mds=off tsx=on "
    "tsx_async_abort=off mitigations=off"
)
BESIDE_OFF = "mitigations=off pti=on mds=full spectre_v2=retpoline"
EITHER_IBPB = ["spec_rstack_overflow=ibpb", "retbleed=ibpb spec_rstack_overflow=off"]
WITH_VECTORS = {
    SKYLAKE: ["spectre_v2=on", "mitigations=auto,no_user_kernel,no_guest_host", BESIDE_OFF],
    ZEN2: [*EITHER_IBPB, "mitigations=auto,no_guest_host,no_cross_thread"],
}
# Each kernel gets the flags in which it differs from its neighbours. The two of this system get all of CPUS as well.
KERNELS = {
    "5.10": {SKYLAKE: [HARDENED, ALL_OFF, "spectre_v2_user=prctl"], ZEN2: ["retbleed=ibpb,nosmt"]},
    "6.1": {SKYLAKE: [BESIDE_OFF]},
    "6.12": {
        SKYLAKE: [HARDENED, ALL_OFF, BESIDE_OFF],
        ZEN2: ["retbleed=ibpb vmscape=off", "spec_rstack_overflow=ibpb-vmexit vmscape=off"],
        ZEN3: ["retbleed=force indirect_target_selection=force"],
    },
    "6.16": {SKYLAKE: ["spectre_v2=on", "spectre_v2=off", "retbleed=stuff"], ZEN2: EITHER_IBPB},
    "6.17": WITH_VECTORS,
    "7.3": {
        SKYLAKE: [*WITH_VECTORS[SKYLAKE], HARDENED, "retbleed=stuff"],
        CASCADE_LAKE: ["mitigations=auto,no_user_kernel,no_user_user"],
        ZEN2: [*WITH_VECTORS[ZEN2], "nosmt=force spec_rstack_overflow=off"],
        ZEN3: ["mitigations=auto,no_guest_host,no_guest_guest", "mitigations=auto,no_user_kernel,no_guest_host"],
    },
}
STATE_ONLY = "--format json --duration 0s"
CHECK = f"mitigation_exporter check {STATE_ONLY} | result check\n"


def forecast_script(all_flags):
    forecast = f"mitigation_exporter forecast {STATE_ONLY} --boot-flags"
    return CHECK + "".join(
        f"({forecast} '{flags}' || echo null) | result {index}\n" for index, flags in enumerate(all_flags)
    )


def states_in(check):
    return {name: flaw["state"] for name, flaw in check["vulnerabilities"].items()}


def differences(option, check):
    shown = states_in(check)
    said = {name: state for name, state in option["states"].items() if state != "unknown"}
    found = [f"{name} {state}, not {shown[name]}" for name, state in said.items() if state != shown[name]]
    found += [f"{one['vulnerability']} unexplained" for one in option["exposure"] if one["attack"] is None]
    sure, perhaps, active = (
        set(names) for names in (option["mechanisms"], option["undecided_mechanisms"], check["mechanisms"])
    )
    if not sure <= active <= sure | perhaps:
        found.append(f"{sorted(sure)}, not {sorted(active)}")
    return found


def recorded(check):
    """What the unit tests need to replay this boot."""
    flaws = check["vulnerabilities"]
    affected = {name: {"status": flaw["status"]} for name, flaw in flaws.items() if flaw["state"] != "not_affected"}
    return {**{key: check[key] for key in ("kernel", "boot_flags", "cpu", "mechanisms")}, "vulnerabilities": affected}


def left_open(option, check):
    states = [name for name, state in option["states"].items() if state == "unknown" != states_in(check)[name]]
    return [f"{name} undecided" for name in option["undecided_mechanisms"] + states]


def cases_for(kernel):
    usual = {name: flags for name, (_, flags) in CPUS.items() if kernel in ("6.1", "6.12")}
    return {name: usual.get(name, []) + KERNELS[kernel].get(name, []) for name in {**usual, **KERNELS[kernel]}}


def try_cpu(guest, cpu, all_flags):
    """A forecast is None where it was refused."""
    machine = ["-cpu", cpu, "-smp", "2,threads=2"]
    before = guest.run(forecast_script(all_flags), "", *machine)
    forecasts = {flags: before[str(index)] for index, flags in enumerate(all_flags)}
    after = {flags: guest.run(CHECK, flags, *machine)["check"] for flags, found in forecasts.items() if found}
    return before["check"], forecasts, after


def boot_flags(build, scratch):
    table = Table("Forecasts against real boots", "Kernel", "CPU", "Boot flags", "Forecast")
    boots = []
    for kernel in KERNELS:
        cases = cases_for(kernel)
        (scratch / kernel).mkdir()
        guest = Guest(scratch / kernel, build / "mitigation_exporter", kernel=kernel)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            tried = list(pool.map(lambda name: try_cpu(guest, CPUS[name][0], cases[name]), cases))
        for name, (before, forecasts, after) in zip(cases, tried, strict=True):
            build_of_kernel = {key: before[key] for key in ("kernel_options", "unprivileged_ebpf")}
            boots.append(
                {
                    "cpu": name,
                    "build": {**build_of_kernel, "files": list(before["vulnerabilities"])},
                    "before": recorded(before),
                    "after": [recorded(one) for one in after.values()],
                }
            )
            for flags, forecast in forecasts.items():
                if not forecast:
                    is_too_new = kernel == "6.1" and ("stuff" in flags or "bhi=vmexit" in flags)
                    table.add(is_too_new, kernel, name, flags, "refused")
                    continue
                [option] = forecast["options"]
                wrong = differences(option, after[flags])
                table.add(
                    not wrong, kernel, name, flags, "; ".join(wrong + left_open(option, after[flags])) or "the same"
                )
    if os.environ.get("UPDATE_EXPECTED"):
        RECORDING.write_text("[\n" + ",\n".join(map(json.dumps, boots)) + "\n]\n")
    return table, boots
