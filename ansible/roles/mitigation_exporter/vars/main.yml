mitigation_exporter_kind: "{{ 'deb' if ansible_facts.pkg_mgr == 'apt' else 'rpm' }}"
mitigation_exporter_candidates: >-
  {{ query('ansible.builtin.fileglob',
           mitigation_exporter_package_dir ~ '/mitigation-exporter*.' ~ mitigation_exporter_kind) }}
mitigation_exporter_copy: /var/cache/mitigation_exporter/mitigation-exporter.{{ mitigation_exporter_kind }}
mitigation_exporter_stamp: "{{ mitigation_exporter_copy }}.installed"
mitigation_exporter_checksum: "sha1 {{ mitigation_exporter_copied.checksum | default('unknown in check mode') }}"
mitigation_exporter_must_install: >-
  {{ not mitigation_exporter_program.stat.exists
     or mitigation_exporter_stamped.stat.checksum | default('') != mitigation_exporter_checksum | hash('sha1') }}
mitigation_exporter_web_config:
  tls_server_config: "{{ mitigation_exporter_tls_server_config }}"
  http_server_config: "{{ mitigation_exporter_http_server_config }}"
  basic_auth_users: "{{ mitigation_exporter_basic_auth_users }}"
