# meta/argument_specs.yml says what each of these means.
mitigation_exporter_web_listen_address: 127.0.0.1:15754
mitigation_exporter_tls_server_config: {}
mitigation_exporter_http_server_config: {}
mitigation_exporter_basic_auth_users: {}
mitigation_exporter_data_source_name: ""
mitigation_exporter_disabled_collectors: []
mitigation_exporter_extra_args: []
