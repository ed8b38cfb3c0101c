"""What the exporter makes of its flags, its limits and its signals when it starts."""
import os
import resource
import signal
import subprocess

import pytest
from support import ENVIRONMENT, certify_loopback, child_named, children_of, free_port, program, wait_for


def with_descriptors(count):
    return lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (count, count))


@pytest.fixture
def early_hangup(tmp_path):
    """An environment in which SIGHUP comes while the libraries are starting, before main()."""
    source = "#include <signal.h>\n#include <unistd.h>\n"
    source += "__attribute__((constructor)) static void hang_up(void) { kill(getpid(), SIGHUP); }"
    library = tmp_path / "hangup.so"
    subprocess.run([program("cc"), "-shared", "-xc", "-", "-o", library], input=source, text=True, check=True)
    return {**ENVIRONMENT, "LD_PRELOAD": str(library), "ASAN_OPTIONS": "verify_asan_link_order=0"}


def test_an_early_request_to_reload_does_not_end_the_exporter(serve, early_hangup):
    assert serve("--no-probes", env=early_hangup).scrape().up("cpu") == 1


def test_any_other_command_still_ends_with_its_terminal(run, early_hangup):
    assert run("check", "--duration=0s", env=early_hangup).returncode == -signal.SIGHUP


@pytest.mark.parametrize("count", [40, 44, 48, 56])
def test_it_serves_with_few_descriptors(serve, count):
    exporter = serve(preexec_fn=with_descriptors(count))
    for metrics in (exporter.scrape(), exporter.fresh()):
        assert set(metrics.by("mitigation_collector_up", "collector").values()) == {1}


def test_it_does_not_start_with_too_few_descriptors(run):
    done = run("--no-probes", "--web.listen-address=127.0.0.1:0", preexec_fn=with_descriptors(30))
    assert done.returncode == 1 and "the limit of 30 open files is too low" in done.stderr


def test_two_values_for_one_flag_are_refused(run):
    done = run("forecast", "--other-host=a.json", "--other-host=b.json")
    assert done.returncode == 2 and "--other-host takes one value" in done.stderr


def test_the_flag_for_the_address_overrides_the_images_variable(serve, run):
    environment = {**ENVIRONMENT, "MITIGATION_EXPORTER_LISTEN_ADDRESS": f"127.0.0.1:{(port := free_port())}"}
    assert serve("--no-probes", env=environment).port != port
    done = run(env={**ENVIRONMENT, "MITIGATION_EXPORTER_LISTEN_ADDRESS": "nonsense"})
    assert done.returncode == 2 and "HOST:PORT" in done.stderr


def test_an_unknown_setting_in_a_connection_string_is_named(run):
    done = run("check", dsn="postgresql://me:hunter@127.0.0.1/shop?sslmod=require")
    assert done.returncode == 2 and '"sslmod"' in done.stderr and "hunter" not in done.stderr


def test_a_web_configuration_from_a_template_for_exporter_toolkit_is_accepted(serve, tmp_path):
    certify_loopback(tmp_path)
    tls = f'cert_file: {tmp_path}/ca.pem, key_file: {tmp_path}/key.pem, client_ca_file: "", client_auth_type: ""'
    (tmp_path / "web.yml").write_text(f"tls_server_config: {{{tls}}}\nhttp_server_config: {{http2: true}}\n")
    assert "listening on https://" in serve("--no-probes", f"--web.config.file={tmp_path}/web.yml").log()


def test_the_tests_find_children_beside_one_whose_name_is_not_utf8(keep_calling):
    odd, plain = keep_calling(os.fsdecode(b"caf\xe9")), keep_calling("plain")
    wait_for(lambda: {odd, plain} <= children_of(os.getpid()).keys())
    assert child_named(os.getpid(), "plain") == plain
