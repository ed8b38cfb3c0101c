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

# The modules for apt and dnf go by the version, and would pass over a build that only has mended libraries.
- name: Install the package  # noqa: no-handler
  when: mitigation_exporter_copied is changed or not mitigation_exporter_program.stat.exists
  block:
    - name: Give it to dpkg or rpm
      ansible.builtin.command:
        argv: "{{ commands[mitigation_exporter_kind] + [mitigation_exporter_copy] }}"
      vars:
        commands:
          deb: [dpkg, --install, --force-confold]
          rpm: [rpm, --upgrade, --replacepkgs, --replacefiles, --oldpackage]
      register: mitigation_exporter_installed
      until: mitigation_exporter_installed is success  # Another installer may hold the lock for a while.
      retries: 6
      delay: 10
      changed_when: true
  rescue:
    - name: Remove the copy, so that the next run tries again
      ansible.builtin.file:
        path: "{{ mitigation_exporter_copy }}"
        state: absent

    - name: Stop here
      ansible.builtin.fail:
        msg: "The package could not be installed: {{ mitigation_exporter_installed.stderr | default('') }}"
