- name: Restart mitigation_exporter
  ansible.builtin.systemd:
    name: mitigation_exporter
    state: restarted
  become: true
  when: not ansible_check_mode
