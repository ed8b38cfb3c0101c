"""A login goes only where the user sent it, and is never shown, whatever a server sends back."""
import base64
import http.server
import json
import resource
import socket
import ssl
import struct
import threading
from urllib.parse import quote

import pytest
from support import ENVIRONMENT, certify_loopback, free_port

SPELLINGS = {
    "plain": lambda text: text,
    "url": lambda text: quote(text, safe=""),
    "json": lambda text: json.dumps(text).replace("/", "\\/"),
    "cut": lambda text: "." * (300 - text.index("hunter") - len("hunter")) + text,
}
SECRETS = ['hunter/"2+&', 'hunter/"2+&-and-a-long-random-tail']


@pytest.fixture
def web(request):
    """Starts a server that answers with what `reply` makes of the request. It keeps all requests in `seen`."""

    def start(reply=lambda asked: (404, ""), tls=None, headers=()):
        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                self.body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
                server.seen.append(self)
                status, body = reply(self)
                body = (body if isinstance(body, str) else json.dumps(body)).encode()
                self.send_response(status)
                for name, value in [("Content-Length", str(len(body))), *headers]:
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

            do_POST = do_GET

            def log_message(self, *_):
                pass

        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.seen, server.address = [], f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        request.addfinalizer(server.server_close)
        request.addfinalizer(server.shutdown)
        return server

    return start


@pytest.fixture
def login(tmp_path):
    """The flags for a report from this URL with one kind of login."""

    def flags(kind, url, secret="hunter2"):
        (file := tmp_path / "secret").write_text(f"X-Gate: {secret}\n" if kind == "header-file" else secret + "\n")
        if kind == "zabbix":
            return ["report", f"--zabbix.url={url}", f"--zabbix.token-file={file}", "--zabbix.host=db1"]
        if kind == "url":
            return ["report", "--prometheus.url=" + url.replace("//", f"//me:{quote(secret, safe='')}@")]
        own = {
            "token": [f"--prometheus.bearer-token-file={file}"],
            "password": ["--prometheus.username=me", f"--prometheus.password-file={file}"],
            "header-file": [f"--prometheus.header-file={file}"],
            "header": [f"--prometheus.header=X-Api-Key: {secret}"],
        }
        return ["report", f"--prometheus.url={url}", *own[kind]]

    return flags


def login_in(asked):
    """As it was sent, and for basic authentication also as it reads."""
    sent = " ".join(asked.headers.get(name, "") for name in ("Authorization", "X-Gate", "X-Api-Key")).strip()
    return f"{base64.b64decode(sent[6:]).decode()} {sent}" if sent.startswith("Basic ") else sent


def assert_masked(done):
    shown = done.stdout + done.stderr
    assert "***" in shown and "hunter" not in shown and base64.b64encode(b"me:hunter").decode() not in shown, shown


def through(proxy):
    direct = {name: value for name, value in ENVIRONMENT.items() if not name.lower().endswith("_proxy")}
    return {**direct, "http_proxy": f"http://{proxy.address}"}


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("kind", ["token", "password", "header-file", "header", "url"])
def test_a_login_that_prometheus_quotes_is_masked(run, web, login, kind, spelling):
    def echo(asked):
        return SPELLINGS[spelling](login_in(asked))

    failing = web(lambda asked: (422, {"status": "error", "error": echo(asked)}))
    warning = web(lambda asked: (200, {"status": "success", "data": [], "warnings": [echo(asked)]}))
    for server in (failing, warning):
        for secret in SECRETS:
            assert_masked(run(*login(kind, f"http://{server.address}", secret)))


def test_a_token_among_the_data_is_masked_and_a_plain_word_is_left(run, web, login):
    server = web(lambda asked: (200, {"status": "success", "data": [login_in(asked).split()[-1], "db1"]}))
    assert_masked(run(*login("token", server.address, SECRETS[1])))
    assert "db1" in run(*login("password", server.address, "db1")).stderr


@pytest.mark.parametrize("version", ["6.0.1", "7.0.1"])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_token_that_zabbix_quotes_is_masked(run, web, login, spelling, version):
    def reply(asked):
        call = json.loads(asked.body)
        if call["method"] == "apiinfo.version":
            return 200, {"result": version}
        return 200, {"error": {"message": SPELLINGS[spelling](call.get("auth") or login_in(asked))}}

    assert_masked(run(*login("zabbix", web(reply).address, SECRETS[0])))


@pytest.mark.parametrize("kind", ["zabbix", "token", "password"])
def test_a_blank_secret_is_refused(run, web, login, kind):
    server = web(lambda asked: (200, {"error": {"message": "no"}}))
    done = run(*login(kind, server.address, " "), preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (5, 5)))
    assert done.returncode == 2 and "is blank" in done.stderr and not server.seen


@pytest.mark.parametrize("from_netrc", [False, True])
def test_a_login_that_a_status_page_quotes_is_masked(run, web, tmp_path, from_netrc):
    server = web(lambda asked: (200, f"a\nserver accepts handled requests\n1 {login_in(asked)}\nb\n"))
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login me password hunter2\n")
    flags = [f"--nginx.url=http://{server.address}/", f"--work.netrc-file={tmp_path}/netrc"]
    flags = flags if from_netrc else [f"--nginx.url=http://me:hunter2@{server.address}/"]
    assert_masked(run("check", "--duration=0s", *flags))


@pytest.fixture
def database(request):
    """Starts a server that has `talk` with its first client, and returns its port."""

    def start(talk):
        def serve():
            with listener.accept()[0] as client:
                talk(client)

        listener = socket.create_server(("127.0.0.1", 0))
        request.addfinalizer(listener.close)
        threading.Thread(target=serve, daemon=True).start()
        return listener.getsockname()[1]

    return start


@pytest.mark.parametrize("place", ["string", "variable", "service file", "password file", "second host"])
@pytest.mark.parametrize("source", ["postgres", "pgbouncer"])
def test_a_password_that_postgres_quotes_is_masked(run, database, tmp_path, source, place):
    def quote_the_password(client):
        client.recv(1000)
        client.sendall(b"R" + struct.pack("!ii", 8, 3))  # which asks for the password as it is
        error = b"SFATAL\0C28P01\0Mwrong password " + client.recv(1000)[5:] + b"\0"
        client.sendall(b"E" + struct.pack("!i", len(error) + 4) + error)

    port = database(quote_the_password)
    (tmp_path / "services").write_text("[shop]\npassword=hunter2\n")
    (tmp_path / "pgpass").write_text(f"127.0.0.1:{port}:*:me:hunter2\n*:*:*:*:another\n")
    (tmp_path / "pgpass").chmod(0o600)
    settings, variables = {
        "string": ("password=hunter2", {}),
        "variable": ("", {"PGPASSWORD": "hunter2"}),
        "service file": ("service=shop", {"PGSERVICEFILE": f"{tmp_path}/services"}),
        "password file": ("", {"PGPASSFILE": f"{tmp_path}/pgpass"}),
        "second host": (f"host={tmp_path},127.0.0.1", {"PGPASSFILE": f"{tmp_path}/pgpass"}),
    }[place]
    dsn = f"host=127.0.0.1 port={port} user=me sslmode=disable gssencmode=disable {settings}"
    flags = [] if source == "postgres" else [f"--pgbouncer.dsn={dsn}"]
    assert_masked(run("check", "--duration=0s", *flags, dsn=None if flags else dsn, env={**ENVIRONMENT, **variables}))


def test_a_password_that_redis_quotes_is_not_shown(run, database, tmp_path):
    port = database(lambda client: client.sendall(b"-ERR unknown " + b" ".join(client.recv(1000).split()) + b"\r\n"))
    (tmp_path / "secret").write_text("hunter2\n")
    address = f"redis://127.0.0.1:{port}?password_file={tmp_path}/secret"
    done = run("check", "--duration=0s", f"--redis.address={address}")
    assert "answered AUTH or INFO with an error" in done.stdout and "hunter" not in done.stdout + done.stderr


def test_a_password_that_mysql_quotes_is_masked(run, database, tmp_path):
    error = b"\xff" + struct.pack("<H", 1045) + b"#28000wrong password hunter2"
    port = database(lambda client: client.sendall(struct.pack("<I", len(error)) + error))
    (tmp_path / "my.cnf").write_text(f"[client]\nhost=127.0.0.1\nport={port}\nuser=me\npassword=hunter2\n")
    assert_masked(run("check", "--duration=0s", f"--mysql.defaults-file={tmp_path}/my.cnf"))


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "127.1", "[::ffff:127.0.0.1]"])
@pytest.mark.parametrize("kind", ["token", "zabbix"])
def test_no_proxy_is_used_for_a_loopback_address(run, web, login, kind, host):
    proxy, server = web(), web()
    run(*login(kind, f"http://{host}:{server.server_port}"), env=through(proxy))
    assert not proxy.seen and (server.seen or host.startswith("["))  # this host may have no IPv6


@pytest.mark.parametrize("kind", ["token", "password", "header-file", "header", "zabbix"])
def test_a_login_goes_to_another_host_in_clear_only_if_the_url_says_so(run, web, login, kind):
    proxy = web()
    done = run(*login(kind, "monitor.invalid:9090"), env=through(proxy))
    assert not proxy.seen and done.returncode == 2 and "start the URL with https://" in done.stderr
    run(*login(kind, "http://monitor.invalid:9090"), env=through(proxy))
    assert proxy.seen


def test_a_url_needs_no_scheme_without_a_login(run, web):
    proxy = web()
    run("report", "--prometheus.url=monitor.invalid", "--prometheus.header=X-Scope-OrgID: shop", env=through(proxy))
    assert proxy.seen[0].headers["X-Scope-OrgID"] == "shop"


@pytest.mark.parametrize("kind", ["token", "header-file", "zabbix"])
def test_a_redirect_takes_no_login_elsewhere(run, web, login, kind):
    elsewhere = web()
    server = web(lambda asked: (307, ""), headers=[("Location", f"http://{elsewhere.address}/")])
    assert run(*login(kind, server.address)).returncode == 1 and server.seen and not elsewhere.seen


def test_a_wrong_name_and_an_unknown_issuer_are_told_apart(run, web, tmp_path):
    certify_loopback(tmp_path)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "ca.pem", tmp_path / "key.pem")
    port = web(tls=tls).server_port
    unknown = run("report", f"--prometheus.url=https://127.0.0.1:{port}").stderr
    misnamed = run("report", f"--prometheus.url=https://localhost:{port}", f"--prometheus.ca-file={tmp_path}/ca.pem")
    assert "signed certificate" in unknown and "host name" not in unknown
    assert "host name" in misnamed.stderr and "localhost" in misnamed.stderr


@pytest.mark.parametrize(
    "source, flags",
    [("prometheus", "--prometheus.bearer-token-file"), ("zabbix", "--zabbix.group=db --zabbix.token-file")],
)
def test_a_token_that_is_given_in_place_of_its_file_is_not_repeated(run, source, flags):
    done = run("rollout", f"--{source}.url=http://127.0.0.1:{free_port()}", *flags.split(), "glsa_4fj29/dk3Lq0vZ8")
    assert done.returncode != 0 and "does not exist" in done.stderr and "glsa_" not in done.stderr
