- name: Make the folder for the web configuration
  ansible.builtin.file:
    path: /etc/mitigation_exporter
    state: directory
    owner: root
    mode: "0755"

# With nothing in it, the file is `{}`, which lets everybody in.
- name: Write the web configuration
  ansible.builtin.copy:
    content: "{{ mitigation_exporter_web_config | dict2items | selectattr('value') | items2dict | to_nice_json }}\n"
    dest: /etc/mitigation_exporter/web_config.yml
    owner: root
    group: mitigation_exporter
    mode: "0640"
  diff: false
  notify: Restart mitigation_exporter

- name: Write the settings
  ansible.builtin.template:
    src: settings.j2
    dest: /etc/default/mitigation_exporter
    owner: root
    mode: "0600"
  diff: false  # They may hold a password.
  notify: Restart mitigation_exporter
