"""What the packages hold, and what they ask of a host."""
import json
import re
import subprocess

from guest import output_of
from support import ROOT

PARTS_OF_GLIBC = {"libc.so.6", "libm.so.6", "libpthread.so.0", "libdl.so.2", "librt.so.1", "ld-linux-x86-64.so.2"}


def assert_passes(*command):
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert done.returncode == 0, done.stdout


def test_the_program_needs_only_glibc_2_28_and_is_hardened(unpacked):
    headers = output_of("readelf", "--wide", "--dynamic", "--version-info", "-l", unpacked / "bin/mitigation_exporter")
    assert {"libc.so.6"} <= set(re.findall(r"Shared library: \[(.*)\]", headers)) <= PARTS_OF_GLIBC
    assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", headers))) <= 28
    assert "RPATH" not in headers and "RUNPATH" not in headers
    assert re.search(r"Flags: NOW PIE", headers) and "GNU_RELRO" in headers and re.search(r"GNU_STACK.* RW ", headers)


def test_each_library_is_listed_with_its_version_licence_and_notice(unpacked):
    docs = unpacked / "share/doc/mitigation_exporter"
    held = {one["name"]: one for one in json.loads((docs / "sbom.cdx.json").read_text())["components"]}
    listed = set(re.findall(r"^([^# ]+) ", (ROOT / "portable/licences").read_text(), re.MULTILINE))
    assert listed < set(held) and listed <= {notice.name for notice in (docs / "notices").iterdir()}
    assert all(one["version"] and one["purl"] and one["licenses"][0]["expression"] for one in held.values())
    program = (unpacked / "bin/mitigation_exporter").read_bytes()
    assert f"OpenSSL {held['openssl']['version'].partition('-')[0]} ".encode() in program


def test_lintian_finds_no_error_and_no_warning(packages):
    assert_passes("lintian", "--allow-root", "--fail-on=error,warning", packages["deb"])


def test_rpmlint_finds_no_error(packages):
    assert_passes("rpmlint", "--rpmlintrc", ROOT / "systemd/rpm/rpmlintrc", packages["rpm"])
