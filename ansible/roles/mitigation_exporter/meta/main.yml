galaxy_info:
  author: The mitigation_exporter project
  description: Installs and configures mitigation_exporter
  license: Apache-2.0
  min_ansible_version: "2.14"
  platforms:
    - {name: Debian, versions: [bullseye, bookworm]}
    - {name: Ubuntu, versions: [focal, jammy]}
    - {name: EL, versions: ["8", "9"]}
