- name: Check the host
  ansible.builtin.assert:
    that:
      - ansible_facts.architecture == 'x86_64'
      - ansible_facts.service_mgr == 'systemd'
      - ansible_facts.pkg_mgr in ['apt', 'dnf', 'dnf5']
    fail_msg: This role needs an x86-64 host with systemd, and with apt or dnf.
    quiet: true

- name: Check that there is one package for it
  ansible.builtin.assert:
    that: mitigation_exporter_candidates | length == 1
    fail_msg: >-
      {{ mitigation_exporter_package_dir }} has {{ mitigation_exporter_candidates | length }} files named
      mitigation-exporter*.{{ mitigation_exporter_kind }}, and must have one. `tools/package --portable` makes it.
    quiet: true

# The Prometheus community's roles take the passwords themselves, and the exporter would not start with those.
- name: Check that the passwords are hashed
  ansible.builtin.assert:
    that: mitigation_exporter_basic_auth_users.values() | reject('match', '[$]2[aby][$]') | list | length == 0
    fail_msg: Give each of mitigation_exporter_basic_auth_users a bcrypt hash, from `htpasswd -nBC 10 USER`.
    quiet: true
