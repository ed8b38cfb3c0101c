# Patches hosts in waves, and asks `mitigation_exporter rollout` before each. See docs/gate-recipes.md.
#   ansible-playbook -i INVENTORY -e @settings.yml rollout.yml
#
# The settings, with their defaults:
#   rollout_kernel                  The new release, as `uname -r` prints it.
#   rollout_waves                   Each wave but the last, as a number of hosts or a share of the fleet.
#   rollout_flags                   The gate's flags, one to an item. Put a password in a file, as these may be logged.
#   rollout_at_once: 1              How many hosts reboot together, as a number or a share.
#   rollout_patch_tasks             The full path of your own tasks that patch and reboot a host, in place of
#                                   tasks/patch.yml. Write them if a host must be drained first, or needs more modules.
#   rollout_ask_every_minutes: 15   How often it asks during a wait.
#   rollout_deadline_hours: 48      How long it waits before each wave.
#   rollout_program: mitigation_exporter
#   rollout_release_command: [uname, -r]
# And for one host:
#   rollout_name                    Its name in the gate's answer, if that is not the inventory's.
#   rollout_unjudged: false         Do not wait for the gate to cover it, as for an idle standby.
- name: Find the hosts that still need the kernel
  hosts: all
  strategy: linear
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Check the settings
      run_once: true  # noqa: run-once[task]
      ansible.builtin.assert:
        that:
          - rollout_kernel is string and rollout_kernel is match('[0-9][\\w.+~-]*\\Z')
          - rollout_flags is sequence and rollout_flags is not string
          - rollout_waves is sequence and rollout_waves is not string
          - not ansible_check_mode
        fail_msg: >-
          Set rollout_kernel to a release as `uname -r` prints it, and rollout_flags and rollout_waves to lists.
          Leave out --check, since the gate can judge only real patches.
        quiet: true

    - name: Read the running kernel
      ansible.builtin.import_tasks: tasks/read_kernel.yml

    - name: Tell the patched hosts from the rest
      ansible.builtin.group_by:
        key: "{{ 'rollout_done' if rollout_running.stdout == rollout_kernel else 'rollout_pending' }}"
      changed_when: false

    - name: Show how many hosts are left to patch in each wave
      run_once: true  # noqa: run-once[task]
      ansible.builtin.debug:
        msg: "{{ (rollout_waves | plan_waves(groups, rollout_at_once | default(1))).waves }}"

- name: Patch in waves
  hosts: all:&rollout_pending
  strategy: linear
  serial: "{{ rollout_plan.batches }}"
  gather_facts: false
  any_errors_fatal: true
  max_fail_percentage: 0
  vars:
    rollout_plan: "{{ rollout_waves | default([]) | plan_waves(groups, rollout_at_once | default(1)) }}"
    rollout_position: "{{ ansible_play_hosts_all.index(ansible_play_batch[0]) }}"
  tasks:
    # It is asked before the first wave too, as an earlier run may have been held and its hosts rolled back.
    - name: Ask the gate
      when: rollout_position | int in rollout_plan.gates
      run_once: true  # noqa: run-once[task]
      ask_gate:
        program: "{{ rollout_program | default('mitigation_exporter') }}"
        kernel: "{{ rollout_kernel }}"
        flags: "{{ rollout_flags }}"
        patched: "{{ groups.rollout_done | default([]) + ansible_play_hosts_all[: rollout_position | int] }}"
        every_minutes: "{{ rollout_ask_every_minutes | default(15) }}"
        deadline_hours: "{{ rollout_deadline_hours | default(48) }}"

    - name: Patch and reboot
      ansible.builtin.include_tasks: "{{ rollout_patch_tasks | default('tasks/patch.yml') }}"

    - name: Read the running kernel
      ansible.builtin.import_tasks: tasks/read_kernel.yml

    - name: Check that the host runs the new kernel
      ansible.builtin.assert:
        that: rollout_running.stdout == rollout_kernel
        fail_msg: The host runs {{ rollout_running.stdout }} after its patch, and not {{ rollout_kernel }}.
        quiet: true
