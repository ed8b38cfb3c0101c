- name: Check that it can be installed
  ansible.builtin.import_tasks: preflight.yml
  tags: [mitigation_exporter_install, mitigation_exporter_configure, mitigation_exporter_run]

- name: Install it
  ansible.builtin.import_tasks: install.yml
  become: true
  tags: [mitigation_exporter_install]

- name: Configure it
  ansible.builtin.import_tasks: configure.yml
  become: true
  tags: [mitigation_exporter_configure]

- name: Restart it now, if its settings have changed
  ansible.builtin.meta: flush_handlers

# The unit waits until the exporter listens, so faulty settings fail the play.
- name: Keep it running
  ansible.builtin.systemd:
    name: mitigation_exporter
    state: started
    enabled: true
  become: true
  when: not ansible_check_mode
  tags: [mitigation_exporter_run]
