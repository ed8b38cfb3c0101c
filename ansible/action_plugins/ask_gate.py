"""Asks the gate on the control node until it decides. The task succeeds only if more hosts may be patched."""
import json
import subprocess
import time

from ansible.errors import AnsibleActionFail
from ansible.module_utils.parsing.convert_bool import boolean
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

DECISIONS = {0: "go", 3: "hold", 4: "wait"}
LONGEST_ASK_SECONDS = 1800
FEWEST_HOSTS = 3  # The gate cannot judge fewer patched hosts.
REASONS_OF_A_START = {"kernel_not_seen", "no_canaries", "too_few_hosts", "too_soon"}
MOST_NAMES_SHOWN = 10
ARGUMENTS = {
    "program": {"type": "str", "required": True},
    "kernel": {"type": "str", "required": True},
    "flags": {"type": "list", "elements": "str", "required": True},
    "patched": {"type": "list", "elements": "str", "required": True},
    "every_minutes": {"type": "float", "required": True},
    "deadline_hours": {"type": "float", "required": True},
}


def ask(program, kernel, flags):
    command = [program, "rollout", *flags, f"--kernel={kernel}", "--format=json", "--fail-on-regression"]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=LONGEST_ASK_SECONDS)
    except OSError as error:
        raise AnsibleActionFail(f"The gate could not be started: {error}") from None
    except subprocess.TimeoutExpired:
        raise AnsibleActionFail(f"The gate gave no answer in {LONGEST_ASK_SECONDS // 60} minutes.") from None
    if done.returncode not in DECISIONS:
        complaint = done.stderr.decode(errors="replace").strip()
        raise AnsibleActionFail(f"The gate failed with status {done.returncode}: {complaint}")
    try:
        answer = json.loads(done.stdout)
        if answer["decision"] == DECISIONS[done.returncode]:
            return answer
    except (ValueError, KeyError, TypeError):
        pass
    raise AnsibleActionFail(f"The gate ended with status {done.returncode}, but printed no answer that fits it.")


def words_of(answer):
    return f"The gate says {answer['decision']}. {answer['answer']} {answer['next_step']}"


def is_start(answer, patched):
    """Whether the gate waits only for the first wave, which no amount of time can stand in for."""
    reasons = set(answer["reasons"])
    return answer["patched"] <= len(patched) < FEWEST_HOSTS and bool(reasons) and reasons <= REASONS_OF_A_START


def uncovered(answer, names):
    """The patched hosts that the answer does not speak for, as when its data end before their reboot."""
    judged = {host["host"] for host in answer["hosts"] if host["patched_at"] or host.get("replaced")}
    return sorted(set(names) - judged)


def words_of_stale_go(answer, missing):
    why = {host["host"]: f" ({host['reason']})" for host in answer["left_out"]}
    shown = ", ".join(name + why.get(name, "") for name in missing[:MOST_NAMES_SHOWN])
    more = f" and {len(missing) - MOST_NAMES_SHOWN} more" if len(missing) > MOST_NAMES_SHOWN else ""
    return (
        f"The gate says go, but has not judged the new kernel on {shown}{more}. Its data may be behind. "
        "If it knows a host by another name, set rollout_name. If it will never judge one, set rollout_unjudged."
    )


def names_for_gate(hosts, hostvars):
    return [
        str(hostvars[host].get("rollout_name", host))
        for host in hosts
        if not boolean(hostvars[host].get("rollout_unjudged", False))
    ]


class ActionModule(ActionBase):
    _requires_connection = False

    def run(self, tmp=None, task_vars=None):
        super().run(tmp, task_vars)
        _, given = self.validate_argument_spec(ARGUMENTS)
        names = names_for_gate(given["patched"], task_vars["hostvars"])
        deadline = time.monotonic() + 3600 * given["deadline_hours"]
        said = None
        while True:
            answer = ask(given["program"], given["kernel"], given["flags"])
            words = words_of(answer)
            if answer["decision"] == "hold":
                raise AnsibleActionFail(words)
            if answer["decision"] == "wait" and is_start(answer, given["patched"]):
                Display().display(
                    "Too few hosts run the new kernel for the gate to judge, so the first wave goes ahead."
                )
                return {"changed": False}
            if answer["decision"] == "go":
                if not (missing := uncovered(answer, names)):
                    Display().display(words)
                    return {"changed": False}
                words = words_of_stale_go(answer, missing)

            if (left := deadline - time.monotonic()) <= 0:
                raise AnsibleActionFail(f"The deadline has passed, so no more hosts are patched. {words}")
            if words != said:
                Display().display(said := words)
            time.sleep(min(60 * given["every_minutes"], left))
