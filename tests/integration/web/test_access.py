"""Passwords, TLS and client certificates, from --web.config.file."""
import base64
import http.client
import shutil
import socket
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
import yaml
from prometheus import ask
from support import Metrics, cpu_seconds_of, hashed, listening_ports, program, wait_for

SERVER = {"cert_file": "server.pem", "key_file": "server.key"}
MUTUAL = {**SERVER, "client_auth_type": "RequireAndVerifyClientCert", "client_ca_file": "ca.pem"}


@pytest.fixture
def keys(tmp_path):
    """The CA has signed all but the stranger, who only claims the scraper's name."""

    def certify(name, names, signed=True):
        request = f"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name}"
        request += f" -keyout {name}.key -out {name}.pem -addext subjectAltName={names}"
        request += " -CA ca.pem -CAkey ca.key" * signed
        subprocess.run([program("openssl"), *request.split()], cwd=tmp_path, check=True, capture_output=True)

    certify("ca", "DNS:ca.test", signed=False)
    certify("stranger", "DNS:scraper.test", signed=False)
    certify("server", "IP:127.0.0.1,IP:::1")
    certify("renewed", "IP:127.0.0.1")
    certify("scraper", "DNS:scraper.test")
    certify("neighbour", "IP:192.0.2.1")
    return tmp_path


@pytest.fixture
def configure(tmp_path):
    def write(**config):
        (tmp_path / "web.yml").write_text(yaml.safe_dump(config))
        return f"--web.config.file={tmp_path}/web.yml"

    return write


@pytest.fixture
def guarded(serve, configure):
    return lambda *flags, **config: serve("--no-probes", *flags, configure(**config))


def trusting(keys, client=None):
    context = ssl.create_default_context(cafile=keys / "ca.pem")
    if client:
        context.load_cert_chain(keys / f"{client}.pem", keys / f"{client}.key")
    return context


def get(port, path="/metrics", login=None, tls=None):
    kind = partial(http.client.HTTPSConnection, context=tls) if tls else http.client.HTTPConnection
    connection = kind("127.0.0.1", port, timeout=20)
    headers = {"Authorization": "Basic " + base64.b64encode(login.encode()).decode()} if login else {}
    connection.request("GET", path, headers=headers)
    response = connection.getresponse()
    response.body = response.read()
    return response


def gets_in(exporter, tls):
    try:
        return b"mitigation_exporter_build_info" in get(exporter.port, tls=tls).body
    except OSError:
        return False


def test_prometheus_scrapes_with_a_password_and_a_certificate_over_ipv6(keys, configure, serve, prometheus):
    flag = configure(tls_server_config=MUTUAL, basic_auth_users={"prometheus": hashed("hunter2")})
    exporter = serve("--no-probes", flag, address="[::1]")
    right = {
        "scheme": "https",
        "basic_auth": {"username": "prometheus", "password": "hunter2"},
        "tls_config": {"ca_file": "ca.pem", "cert_file": "scraper.pem", "key_file": "scraper.key"},
        "static_configs": [{"targets": [f"[::1]:{exporter.port}"]}],
    }
    jobs = [
        {**right, "job_name": "right"},
        {**right, "job_name": "wrong password", "basic_auth": {"username": "prometheus", "password": "hunter3"}},
        {**right, "job_name": "no certificate", "tls_config": {"ca_file": "ca.pem"}},
        {**right, "job_name": "plain", "scheme": "http"},
    ]
    address = prometheus(yaml.safe_dump({"global": {"scrape_interval": "3s"}, "scrape_configs": jobs}))

    def by_job(query):
        return {one["metric"]["job"]: one["value"][1] for one in ask(address, "query", query=query)["result"]}

    wait_for(lambda: len(by_job("up")) == len(jobs))
    assert by_job("up") == {"right": "1", "wrong password": "0", "no certificate": "0", "plain": "0"}
    assert by_job("mitigation_exporter_build_info") == {"right": "1"}


def test_every_route_but_healthz_needs_the_password(guarded):
    password = "hunter: zwölf"
    exporter = guarded("--log.level=debug", basic_auth_users={"alice": hashed(password), "bob": hashed("other")})
    paths = ("/", "/metrics", "/status.json", "/nothing", "/healthz/../metrics", "/healthz")
    for wrong in (None, "alice:other", "alice:", f"carol:{password}", f"alice:{password}\0x", "alice"):
        assert [get(exporter.port, path, wrong).status for path in paths] == [401, 401, 401, 401, 401, 200], wrong
    assert [get(exporter.port, path, f"alice:{password}").status for path in paths] == [200, 200, 200, 404, 200, 200]
    assert get(exporter.port).headers["WWW-Authenticate"].startswith("Basic ")
    assert "hunter" not in exporter.log() and base64.b64encode(b"alice:hunter").decode() not in exporter.log()


@pytest.mark.threaded
def test_guessing_burns_little_cpu_time_and_does_not_lock_the_scraper_out(guarded, configure):
    users = {"alice": hashed("hunter2", cost=10)}
    exporter = guarded(basic_auth_users=users)
    with ThreadPoolExecutor(50) as pool:

        def statuses(logins):
            return [answer.status for answer in pool.map(lambda login: get(exporter.port, login=login), logins)]

        assert set(statuses(["alice:hunter2"] * 50)) == {200}
        answers = statuses([f"alice:{guess}" if guess % 2 else "alice:hunter2" for guess in range(200)])
    assert set(answers[::2]) == {200} and set(answers[1::2]) == {401, 429}
    assert 5 <= answers.count(401) <= 10  # only these were hashed

    configure(basic_auth_users=users, http_server_config={"headers": {"X-Frame-Options": "deny"}})
    wait_for(lambda: get(exporter.port, "/healthz").headers["X-Frame-Options"])
    assert 429 in [get(exporter.port, login=f"alice:again {guess}").status for guess in range(9)]
    assert get(exporter.port, login="alice:hunter2").status == 200


@pytest.mark.parametrize(
    "settings, let_in",
    [
        (SERVER, {None, "scraper", "neighbour", "stranger"}),
        (MUTUAL, {"scraper", "neighbour"}),
        ({**MUTUAL, "client_allowed_sans": ["scraper.test"]}, {"scraper"}),
        ({**MUTUAL, "client_allowed_sans": ["192.0.2.1"], "max_version": "TLS12"}, {"neighbour"}),
        ({**MUTUAL, "client_auth_type": "VerifyClientCertIfGiven"}, {None, "scraper", "neighbour"}),
        ({**SERVER, "client_auth_type": "RequireAnyClientCert"}, {"scraper", "neighbour", "stranger"}),
    ],
)
def test_which_client_certificates_get_in(keys, guarded, settings, let_in):
    exporter = guarded(tls_server_config=settings)
    clients = (None, "scraper", "neighbour", "stranger")
    assert {client for client in clients if gets_in(exporter, trusting(keys, client))} == let_in


def test_there_is_no_way_round_tls(keys, guarded, configure):
    exporter = guarded(tls_server_config=MUTUAL)
    plain = get(exporter.port)
    assert (plain.status, plain.body) == (400, b"this port speaks HTTPS\n")
    (private,) = listening_ports(exporter.process.pid) - {exporter.port}
    assert get(private).status == 403
    configure(tls_server_config={**MUTUAL, "client_auth_type": "VerifyClientCertIfGiven"})
    wait_for(lambda: not gets_in(exporter, trusting(keys)) and "weaker client_auth_type" in exporter.log())


def test_versions_suites_headers_and_the_rate_are_as_configured(keys, guarded):
    texts = {"cert": (keys / "server.pem").read_text(), "key": (keys / "server.key").read_text()}
    suites = ["TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256"]
    exporter = guarded(
        tls_server_config={
            **texts,
            "max_version": "TLS12",
            "cipher_suites": suites,
            "curve_preferences": ["CurveP256"],
        },
        http_server_config={"http2": False, "headers": {"X-Frame-Options": "deny"}},
        rate_limit={"interval": "1h", "burst": 2},
    )
    with trusting(keys).wrap_socket(socket.socket(), server_hostname="127.0.0.1") as client:
        client.connect(("127.0.0.1", exporter.port))
        assert client.cipher()[:2] == ("ECDHE-ECDSA-CHACHA20-POLY1305", "TLSv1.2")
    answers = [get(exporter.port, path, tls=trusting(keys)) for path in ("/", "/", "/", "/healthz")]
    assert [answer.status for answer in answers] == [200, 200, 429, 200]
    assert 3500 < int(answers[2].headers["Retry-After"]) <= 3600
    assert answers[0].headers["X-Frame-Options"] == "deny"


@pytest.mark.threaded
def test_changes_take_effect_but_a_faulty_or_half_written_file_opens_nothing(keys, guarded, configure):
    exporter = guarded(tls_server_config=SERVER, basic_auth_users={"alice": hashed("old")})

    def status(login):
        return get(exporter.port, login=login, tls=trusting(keys)).status

    def reloaded():
        metrics = Metrics(get(exporter.port, login="alice:old", tls=trusting(keys)).body.decode())
        return metrics.by("mitigation_config_last_reload_successful", "config")

    def shown():
        return ssl.get_server_certificate(("127.0.0.1", exporter.port))

    assert status("alice:old") == 200
    shutil.copy(keys / "renewed.pem", keys / "server.pem")
    wait_for(lambda: status("alice:old") == 200 and "does not belong to the certificate" in exporter.log())
    wait_for(lambda: reloaded() == {"web": 0})
    assert b"does not belong to the certificate" in get(exporter.port, "/", "alice:old", trusting(keys)).body
    shutil.copy(keys / "renewed.key", keys / "server.key")
    wait_for(lambda: reloaded() == {"web": 1})
    wait_for(lambda: shown() == (keys / "renewed.pem").read_text())

    configure(tls_server_config=SERVER, basic_auth_users={"alice": hashed("new")})
    wait_for(lambda: status("alice:old") == 401)
    (keys / "web.yml").write_text("# Half written\n")
    wait_for(lambda: status(None) == 401 and "it is empty" in exporter.log())
    configure(tls_server_config=SERVER)
    wait_for(lambda: status(None) == 401 and "takes a restart" in exporter.log())
    assert (status(None), status("alice:new")) == (401, 200)


@pytest.mark.parametrize(
    "settings, cause",
    [
        ({"key_file": "scraper.key"}, "does not belong to the certificate"),
        ({"key_file": "server.pem"}, "expected a private key"),
        ({"cert_file": "server.key"}, "expected certificates"),
        ({"cert_file": "none.pem"}, "cert_file: No such file"),
        ({"cipher_suites": ["RC4"]}, "cipher_suites"),
        ({"ocsp_stapling": True}, "line 4: ocsp_stapling is not supported"),
    ],
)
def test_tls_that_cannot_work_stops_it_with_the_cause(keys, configure, run, settings, cause):
    done = run("--no-probes", "--web.listen-address=127.0.0.1:0", configure(tls_server_config={**SERVER, **settings}))
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1) and cause in done.stderr


@pytest.mark.parametrize(
    "text, cause", [("\n", "it is empty"), ("tls_server_config: {cert: x, key_file: hunter}", "key_file")]
)
def test_an_empty_file_or_a_pasted_key_stops_it_and_is_not_quoted(run, tmp_path, text, cause):
    (tmp_path / "web.yml").write_text(text)
    done = run("--no-probes", "--web.listen-address=127.0.0.1:0", f"--web.config.file={tmp_path}/web.yml")
    assert done.returncode == 2 and cause in done.stderr and "hunter" not in done.stderr


def test_a_tls_client_that_never_stops_sending_costs_no_cpu_time(keys, guarded):
    exporter = guarded(tls_server_config=SERVER)
    assert gets_in(exporter, trusting(keys))
    before = cpu_seconds_of(exporter.process.pid)
    with trusting(keys).wrap_socket(socket.socket(), server_hostname="127.0.0.1") as client:
        client.connect(("127.0.0.1", exporter.port))
        with pytest.raises(OSError):
            while True:
                client.sendall(b"x" * 65536)
    assert cpu_seconds_of(exporter.process.pid) - before < 0.3
