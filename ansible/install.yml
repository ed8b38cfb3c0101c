# Installs and configures the exporter on every host. See docs/install.md.
#   ansible-playbook -i INVENTORY -e @settings.yml install.yml
- name: Install mitigation_exporter
  hosts: all
  roles: [mitigation_exporter]
