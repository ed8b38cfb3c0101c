"""What a listener on the network learns from our logins, where the server offers no TLS and asks for the password."""

import socket
import struct
import subprocess
import threading
from contextlib import suppress

import pytest

from postgres import PASSWORD
from support import free_port, program

SCRAMBLE = b"abcdefghijklmnopqrst"
PROTOCOL_41, SECURE_CONNECTION, PLUGIN_AUTH = 1 << 9, 1 << 15, 1 << 19


class Eavesdropped:
    """A server for one connection, which keeps every byte that it is sent."""

    def __init__(self, converse):
        self.heard = b""
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.listener.settimeout(30)
        self.port = self.listener.getsockname()[1]
        self.thread = threading.Thread(target=self.serve, args=[converse])
        self.thread.start()

    def serve(self, converse):
        with self.listener, self.listener.accept()[0] as self.client, suppress(EOFError, ConnectionError):
            converse(self)

    def receive(self, size):
        data = self.client.recv(size, socket.MSG_WAITALL) if size else b""
        self.heard += data
        if len(data) < size:
            raise EOFError
        return data

    def everything_heard(self):
        self.thread.join()
        return self.heard


def mysql_login(plugin, public_key, capabilities=PROTOCOL_41 | SECURE_CONNECTION | PLUGIN_AUTH):
    """MySQL's side of a login whose account has this plugin, and is in no cache."""

    def converse(server):
        def exchange(number, payload):
            server.client.sendall(struct.pack("<I", len(payload) | number << 24) + payload)
            header = int.from_bytes(server.receive(4), "little")
            return (header >> 24) + 1, server.receive(header & 0xFFFFFF)

        flags = struct.pack("<HBHHB", capabilities & 0xFFFF | 1, 8, 2, capabilities >> 16, 21)
        greeting = b"\x0a8.0.40\0\1\0\0\0" + SCRAMBLE[:8] + b"\0" + flags + bytes(10) + SCRAMBLE[8:] + b"\0"
        number, reply = exchange(0, greeting + plugin + b"\0")
        if plugin not in reply:
            prompt = b"\x05Password:" if plugin == b"dialog" else SCRAMBLE + b"\0"
            number, reply = exchange(number, b"\xfe" + plugin + b"\0" + prompt)
        if plugin == b"caching_sha2_password":
            number, reply = exchange(number, b"\x01\x04")  # full authentication
        if reply in (b"\x01", b"\x02"):
            number, reply = exchange(number, b"\x01" + public_key)
        exchange(number, b"\xff\x15\x04#28000Access denied")

    return converse


@pytest.fixture(scope="module")
def public_key():
    private = subprocess.check_output([program("openssl"), "genrsa", "2048"])
    return subprocess.check_output([program("openssl"), "pkey", "-pubout"], input=private)


@pytest.fixture
def log_in_to_mysql(answer, public_key, tmp_path):
    def log_in(plugin, setting, **greeting):
        server = Eavesdropped(mysql_login(plugin.encode(), public_key, **greeting))
        login = f"[client]\nhost=127.0.0.1\nport={server.port}\nuser=monitor\npassword={PASSWORD}\n"
        (tmp_path / "my.cnf").write_text(login + setting)
        found = answer("check", "--duration=0s", f"--mysql.defaults-file={tmp_path}/my.cnf")
        return server.everything_heard(), found["collectors"]["mysql"]["cause"]

    return log_in


@pytest.mark.parametrize("setting", ["ssl-mode=REQUIRED", "ssl-ca=/ca.pem", "ssl", "ssl-mode=VERIFY_IDENTITY"])
def test_mysql_is_sent_nothing_where_tls_is_required(log_in_to_mysql, setting):
    for plugin in ("caching_sha2_password", "mysql_clear_password", "mysql_native_password"):
        heard, cause = log_in_to_mysql(plugin, setting)
        assert heard == b"" and "asks for TLS" in cause
    assert log_in_to_mysql("mysql_native_password", setting, capabilities=PROTOCOL_41 | SECURE_CONNECTION)[0] == b""


@pytest.mark.parametrize("setting", ["", "ssl-mode=PREFERRED", "ssl-mode=PREFERRED\nssl-ca=/ca.pem", "skip-ssl"])
def test_without_tls_mysqls_password_is_encrypted_or_withheld(log_in_to_mysql, setting):
    for plugin, words in {
        "caching_sha2_password": "Access denied",
        "sha256_password": "Access denied",
        "mysql_clear_password": "in clear",
        "dialog": "in clear",
    }.items():
        heard, cause = log_in_to_mysql(plugin, setting)
        assert b"monitor" in heard and PASSWORD.encode() not in heard and words in cause, plugin


def test_the_option_file_may_allow_a_password_in_clear(log_in_to_mysql):
    assert PASSWORD.encode() in log_in_to_mysql("mysql_clear_password", "enable-cleartext-plugin")[0]


def postgres_login(server):
    """It declines every kind of encryption, and asks for the password as it is."""
    while len(server.receive(int.from_bytes(server.receive(4), "big") - 4)) == 4:
        server.client.sendall(b"N")
    server.client.sendall(b"R" + struct.pack(">II", 8, 3))
    server.receive(int.from_bytes(server.receive(5)[1:], "big") - 4)


@pytest.mark.parametrize("mode", ["require", "verify-full", "disable"])
def test_postgres_and_pgbouncer_are_sent_no_login_where_tls_is_required(answer, mode):
    servers = Eavesdropped(postgres_login), Eavesdropped(postgres_login)
    first, second = (f"postgres://monitor:{PASSWORD}@127.0.0.1:{one.port}/x?sslmode={mode}" for one in servers)
    answer("check", "--duration=0s", f"--pgbouncer.dsn={first}", dsn=second)
    for server in servers:
        heard = server.everything_heard()
        assert (b"monitor" in heard, PASSWORD.encode() in heard) == (mode == "disable",) * 2


def test_prometheus_is_sent_no_login_in_clear_where_certificates_are_named(run, tmp_path):
    (tmp_path / "token").write_text(PASSWORD)
    flags = [f"--prometheus.bearer-token-file={tmp_path}/token", "--prometheus.ca-file=/ca.pem"]
    done = run("report", f"--prometheus.url=127.0.0.1:{free_port()}", *flags)
    assert done.returncode == 2 and "https://" in done.stderr
