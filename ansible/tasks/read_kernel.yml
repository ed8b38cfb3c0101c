- name: Ask the host for its kernel release
  ansible.builtin.command:
    argv: "{{ rollout_release_command | default(['uname', '-r']) }}"
  register: rollout_running
  changed_when: false
