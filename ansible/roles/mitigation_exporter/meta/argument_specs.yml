argument_specs:
  main:
    short_description: Installs and configures mitigation_exporter
    options:
      mitigation_exporter_package_dir:
        description: The folder on the control node that has the packages from `tools/package --portable`.
        type: path
        required: true
      mitigation_exporter_web_listen_address:
        description: The address to serve on. `:15754` is every interface.
        default: 127.0.0.1:15754
      mitigation_exporter_tls_server_config:
        description: That part of the web configuration. The files that it names must already be on the host.
        type: dict
      mitigation_exporter_http_server_config:
        description: That part of the web configuration.
        type: dict
      mitigation_exporter_basic_auth_users:
        description: Each user's bcrypt hash, as `htpasswd -nBC 10 USER` makes it.
        type: dict
        no_log: true
      mitigation_exporter_data_source_name:
        description: PostgreSQL's connection string. A local server needs none.
        no_log: true
      mitigation_exporter_disabled_collectors:
        description: The collectors to turn off, such as `postgres`.
        type: list
        elements: str
      mitigation_exporter_extra_args:
        description: Any other flags, one to an item, as in `--nginx.url=http://127.0.0.1:8081/status`.
        type: list
        elements: str
