"""What is particular to Redis and Valkey. The tests of every source are in test_sources.py."""
import json

import pytest
from postgres import PASSWORD
from servers import Nginx, Redis
from support import certify_loopback

WORK = "mitigation_work_total"


@pytest.fixture
def cause(run):
    """Why the server at this address cannot be read, or None if it can."""

    def check(address):
        done = run("check", "--duration=0s", "--log.level=debug", "--format=json", f"--redis.address={address}")
        assert done.returncode == 0 and not any(word in done.stdout + done.stderr for word in ("hunter", PASSWORD))
        return json.loads(done.stdout)["collectors"]["redis"]["cause"]

    return check


def test_each_way_to_log_in_works_and_each_refusal_is_named(start_server, cause):
    server = start_server(Redis)
    place, secret = f"127.0.0.1:{server.port}", server.folder / "secret"
    secret.write_bytes(f"\ufeff{PASSWORD}\r\n".encode())
    assert cause(f"redis://:{PASSWORD}@{place}/0") is None
    assert cause(f"{place}?password_file={secret}") is None
    assert cause(f"unix://{server.folder}/socket?user=monitor&password_file={secret}") is None

    assert "needs a password" in cause(place)
    assert "refused the user or the password" in cause(f"redis://monitor:hunter3@{place}")
    assert "No such file" in cause(f"{place}?password_file={secret}.old")
    assert "not Redis's" in cause(f"127.0.0.1:{start_server(Nginx).port}")
    server.cli("acl", "setuser", "monitor", "-info")
    assert "grant it +info" in cause(f"redis://monitor:{PASSWORD}@{place}")


def test_a_server_that_repeats_the_password_in_its_error_is_not_quoted(start_server, cause):
    server = start_server(Redis)
    server.options = ["--rename-command", "AUTH", ""]
    server.restart()
    assert "no AUTH command" in cause(f"redis://:hunter2@127.0.0.1:{server.port}")


def test_tls_is_verified_and_never_given_up(start_server, cause):
    server = start_server(Redis)
    url = f"://monitor:{PASSWORD}@127.0.0.1:{server.port}"
    certify_loopback(server.folder)
    certificate, key = server.folder / "ca.pem", server.folder / "key.pem"
    key.chmod(0o644)
    files = f"?ca_file={certificate}&cert_file={certificate}&key_file={key}"
    server.options += ["--port", "0", "--tls-port", str(server.port), "--tls-ca-cert-file", certificate]
    server.options += ["--tls-cert-file", certificate, "--tls-key-file", key]
    server.restart()
    assert cause("rediss" + url + files) is None
    assert "certificate" in cause("rediss" + url)
    assert "certificate" in cause(f"rediss{url}?ca_file={certificate}")
    assert "rediss://" in cause("redis" + url)


def test_a_dropped_connection_adds_no_work_and_is_no_failure(start_server, serve):
    server = start_server(Redis)
    exporter = serve(server.flag, "--no-probes")
    exporter.until(lambda metrics: metrics.up("redis") == 1)
    assert server.cli("client", "kill", "user", "monitor").strip() == "1"
    metrics = exporter.fresh()
    assert metrics.up("redis") == 1 and metrics.get(WORK) == 2  # redis-cli's own AUTH and CLIENT KILL
