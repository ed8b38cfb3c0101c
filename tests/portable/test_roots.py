"""The archive's program, on this kernel and in the root of another system. It has none of our libraries."""
import json
import shutil

import pytest
from exporter import Exporter
from guest import output_of
from image import CACHE, bootstrap
from postgres import PASSWORD, Postgres
from support import ENVIRONMENT, ROOT, hashed, postgres_programs

DEBIANS_BUNDLE = "etc/ssl/certs/ca-certificates.crt"
RHELS_BUNDLE = "etc/pki/tls/certs/ca-bundle.crt"
# Any OpenSSL that read this would refuse to start, as one does that meets the options of RHEL's.
FOREIGN_CONFIGURATION = "openssl_conf = start\nconfig_diagnostics = 1\n[start]\nno_such_module = start\n"


def debian(suite, root):
    kept = CACHE / f"root-{suite}"
    if not kept.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        shutil.rmtree(draft := kept.with_suffix(".draft"), ignore_errors=True)
        bootstrap(suite, draft)
        draft.rename(kept)
    output_of("cp", "--archive", kept, root)


def glibc_2_28(_, root):
    """The compiler's own copy, which is that of a rebuild of RHEL 8."""
    sysroot = ROOT / "build/portable/toolchain/x86_64-conda-linux-gnu/sysroot"
    shutil.copytree(sysroot / "lib64", root / "lib64", symlinks=True)


class Root:
    def __init__(self, folder):
        self.folder = folder
        mounts = " && ".join(f'mount --rbind /{name} "$0/{name}"' for name in ("proc", "sys", "dev"))
        own_certificates = ["env", "--unset=SSL_CERT_FILE", "--unset=SSL_CERT_DIR"]
        inside = [*own_certificates, "unshare", "--mount", "sh", "-c", f'{mounts} && exec chroot "$0" "$@"', folder]
        self.program = [*inside, "/usr/local/bin/mitigation_exporter"]

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def check(self, *flags):
        return json.loads(output_of(*self.program, "check", "--format=json", *flags, env=ENVIRONMENT))


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    """The folder with key.pem and cert.pem, which is its own authority, for the name db.test."""
    folder = tmp_path_factory.mktemp("certificate")
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=db.test -addext subjectAltName=DNS:db.test"
    output_of("openssl", *request.split(), "-keyout", "key.pem", "-out", "cert.pem", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def postgres(certificate):
    server = Postgres(postgres_programs())
    for name in ("key.pem", "cert.pem"):
        shutil.chown(shutil.copy(certificate / name, server.folder / "data"), "nobody")
    server.configure("ssl=on", "ssl_cert_file='cert.pem'", "ssl_key_file='key.pem'")
    server.stop()
    server.start()
    yield server
    server.remove()


@pytest.fixture(
    scope="module",
    params=[(debian, "bullseye", DEBIANS_BUNDLE), (debian, "trixie", DEBIANS_BUNDLE), (glibc_2_28, "", RHELS_BUNDLE)],
    ids=["Debian 11", "Debian 13", "glibc 2.28"],
)
def root(request, unpacked, certificate, tmp_path_factory):
    fill, suite, bundle = request.param
    made = Root(tmp_path_factory.mktemp("root") / "root")
    fill(suite, made.folder)
    for name in ("proc", "sys", "dev", "usr/local/bin"):
        (made.folder / name).mkdir(parents=True, exist_ok=True)
    shutil.copy(unpacked / "bin/mitigation_exporter", made.folder / "usr/local/bin")
    made.write("etc/nsswitch.conf", "passwd: files\ngroup: files\nhosts: files\n")
    made.write("etc/hosts", "127.0.0.1 db.test other.test\n")
    made.write("etc/passwd", "monitor:x:0:0::/:/bin/false\n")  # libpq must find its user's name here
    for name in ("etc/ssl/openssl.cnf", "usr/lib/ssl/openssl.cnf"):
        made.write(name, FOREIGN_CONFIGURATION)
    for name in ("key.pem", "cert.pem"):
        made.write(name, (certificate / name).read_text())
    made.bundle = bundle
    return made


def over_tls(postgres, host="db.test"):
    tls = "sslmode=verify-full sslrootcert=/cert.pem"
    return f"--postgres.dsn=host={host} port={postgres.port} password={PASSWORD} dbname=postgres {tls}"


def test_check_reads_postgres_over_tls_by_its_name(root, postgres):
    seen = root.check(over_tls(postgres))
    assert seen["collectors"]["postgres"]["up"], seen["collectors"]["postgres"]
    assert seen["vulnerabilities"] and seen["probes"]["syscall"]["seconds"] > 0 and seen["profiler"]["up"]
    assert "user=monitor database=postgres application_name=mitigation_exporter SSL enabled" in postgres.log()
    assert (
        "does not match"
        in root.check("--duration=0s", over_tls(postgres, "other.test"))["collectors"]["postgres"]["cause"]
    )


def test_it_serves_and_keeps_a_history(root, postgres, tmp_path):
    exporter = Exporter([*root.program, over_tls(postgres), "--storage.path=/history"], tmp_path / "log")
    try:
        metrics = exporter.until(lambda seen: seen.get("mitigation_profiler_coverage_ratio"))
        assert metrics.up("postgres") == metrics.get("mitigation_history_up") == 1
    finally:
        exporter.stop()
    assert (root.folder / "history/history.db").exists()


def test_it_trusts_the_certificates_of_that_system_and_no_others(root, tmp_path):
    """One exporter serves TLS with a password, and another reads a counter from it."""
    web = {"tls_server_config": {"cert_file": "/cert.pem", "key_file": "/key.pem"}}
    root.write("web.yml", json.dumps(web | {"basic_auth_users": {"monitor": hashed(PASSWORD)}}))
    root.write("netrc", f"machine db.test login monitor password {PASSWORD}\n")
    quiet = ["--no-collector.postgres", "--no-probes", "--no-history"]
    exporter = Exporter([*root.program, *quiet, "--web.config.file=/web.yml"], tmp_path / "log")

    def collector():
        counter = f"--app.counter=https://db.test:{exporter.port}/metrics#mitigation_cpu_seconds_total"
        return root.check("--duration=0s", *quiet, counter, "--work.netrc-file=/netrc")["collectors"]["app"]

    try:
        assert "certificate" in collector()["cause"]
        root.write(root.bundle, (root.folder / "cert.pem").read_text())
        assert collector()["up"], collector()
    finally:
        exporter.stop()
