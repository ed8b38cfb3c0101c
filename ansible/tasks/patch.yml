# The default patch step. It names the release, so that a kernel published between two waves cannot slip in unjudged.
- name: Find the package manager
  ansible.builtin.setup:
    gather_subset: ["!all", "!min", pkg_mgr]

- name: Check that it is apt or dnf
  ansible.builtin.assert:
    that: ansible_facts.pkg_mgr in ['apt', 'dnf', 'dnf5']
    fail_msg: This host has neither apt nor dnf. Give your own patch step as rollout_patch_tasks.
    quiet: true

- name: Install the kernel with apt
  when: ansible_facts.pkg_mgr == 'apt'
  become: true
  ansible.builtin.apt:
    name: linux-image-{{ rollout_kernel }}
    update_cache: true

- name: Install the kernel with dnf
  when: ansible_facts.pkg_mgr != 'apt'
  become: true
  ansible.builtin.dnf:
    name: kernel-{{ rollout_kernel }}
    update_cache: true

- name: Reboot
  become: true
  ansible.builtin.reboot:
    reboot_timeout: 1800
