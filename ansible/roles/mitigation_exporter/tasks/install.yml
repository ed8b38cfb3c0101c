- name: Make a folder for the package
  ansible.builtin.file:
    path: "{{ mitigation_exporter_copy | dirname }}"
    state: directory
    owner: root
    mode: "0755"

- name: Copy the package
  ansible.builtin.copy:
    src: "{{ mitigation_exporter_candidates | first }}"
    dest: "{{ mitigation_exporter_copy }}"
    owner: root
    mode: "0644"
  register: mitigation_exporter_copied

- name: Find out whether it is installed
  ansible.builtin.stat:
    path: /usr/bin/mitigation_exporter
    get_checksum: false
  register: mitigation_exporter_program

- name: Find out whether this copy was installed
  ansible.builtin.stat:
    path: "{{ mitigation_exporter_stamp }}"
  register: mitigation_exporter_stamped

# After a failure, neither the old package nor the new one can be taken for installed.
- name: Forget which package was installed
  ansible.builtin.file:
    path: "{{ mitigation_exporter_stamp }}"
    state: absent
  when: mitigation_exporter_must_install

# The modules for apt and dnf go by the version, and would pass over a build that only has mended libraries.
- name: Give the package to dpkg or rpm
  ansible.builtin.command:
    argv: "{{ commands[mitigation_exporter_kind] + [mitigation_exporter_copy] }}"
  vars:
    commands:
      deb: [dpkg, --install, --force-confold]
      rpm: [rpm, --upgrade, --replacepkgs, --replacefiles, --oldpackage]
  when: mitigation_exporter_must_install
  register: mitigation_exporter_installed
  until: mitigation_exporter_installed is success  # Another installer may hold the lock for a while.
  retries: 6
  delay: 10
  changed_when: true

# It comes last, so that the next run finishes one that failed or was cut short.
- name: Record which package was installed
  ansible.builtin.copy:
    content: "{{ mitigation_exporter_checksum }}"
    dest: "{{ mitigation_exporter_stamp }}"
    owner: root
    mode: "0644"
