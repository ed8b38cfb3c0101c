"""What the PostgreSQL collector counts, and what it survives."""
import html
import json
import os
import re
import signal
import subprocess
import time
from urllib.parse import quote

import pytest
from postgres import PASSWORD
from support import ENVIRONMENT, program, wait_for

PER_DATABASE = "mitigation_postgres_database_transactions_total"


def total(metrics):
    return metrics.get("mitigation_work_total", source="postgres")


def connected(exporter):
    return exporter.until(lambda metrics: metrics.up("postgres") == 1)


def counts_work(postgres, exporter, before, transactions, database="shop"):
    """Does the work, and returns the total once it shows. The tests' own sessions add a few transactions."""
    postgres.work(transactions, database)
    after = total(exporter.until(lambda metrics: (total(metrics) or 0) >= before + transactions - 3))
    assert after <= before + transactions + 12
    return after


def test_an_idle_server_shows_no_work_however_often_we_ask(postgres, serve):
    time.sleep(1)  # lets the server book the set-up
    exporter = serve(dsn=postgres.dsn)
    connected(exporter)
    settled = [exporter.fresh() for _ in range(4)][-1]
    last = [exporter.fresh() for _ in range(10)][-1]

    assert total(last) == 0
    assert last.get("mitigation_work_per_second") == 0
    for name, label in (
        ("mitigation_postgres_rows_total", "operation"),
        ("mitigation_postgres_blocks_total", "result"),
    ):
        assert last.by(name, label) == settled.by(name, label) != {}
    assert postgres.log().count("user=monitor") == 1
    assert len(postgres.monitor_backends()) == 1


def test_commits_rollbacks_and_rows_are_counted_in_our_own_database_too(postgres, serve):
    exporter = serve(dsn=postgres.dsn)
    connected(exporter)
    postgres.sql(
        "CREATE TABLE t AS SELECT generate_series(1, 50000) AS n",
        "UPDATE t SET n = 0 WHERE n <= 20000",
        "DELETE FROM t WHERE n > 40000",
        *["BEGIN; SELECT count(*) FROM t; ROLLBACK"] * 7,
        database="postgres",
    )
    counts_work(postgres, exporter, 10, 300, database="postgres")
    metrics = exporter.fresh()
    assert metrics.get("mitigation_postgres_transactions_total", outcome="rollback") == 7
    rows = metrics.by("mitigation_postgres_rows_total", "operation")
    assert [rows["inserted"], rows["updated"], rows["deleted"]] == pytest.approx([50000, 20000, 10000], abs=100)
    assert metrics.get("mitigation_postgres_blocks_total", result="hit") > 1000


@pytest.mark.threaded
def test_it_starts_before_the_server_and_survives_a_restart_and_a_crash(postgres, serve):
    postgres.work(1000)
    postgres.stop()
    exporter = serve(dsn=postgres.dsn)
    metrics = [exporter.fresh() for _ in range(2)][-1]
    assert (metrics.up("postgres"), metrics.up("cpu"), total(metrics)) == (0, 1, None)
    assert exporter.log().count("postgres failed") == 1

    postgres.start()
    assert total(connected(exporter)) == 0
    work = counts_work(postgres, exporter, 0, 200)

    postgres.stop()
    postgres.start()
    work = counts_work(postgres, exporter, work, 200)

    os.kill(postgres.monitor_backends()[0], signal.SIGKILL)  # the server restarts every backend, and zeroes its counts
    wait_for(lambda: "reinitializing" in postgres.log())
    postgres.wait_until_ready()
    counts_work(postgres, exporter, work, 200)
    assert PASSWORD not in exporter.log()


def test_resets_and_dropped_databases_neither_lower_nor_inflate_the_total(postgres, serve):
    postgres.work(1000)
    time.sleep(1)
    exporter = serve(dsn=postgres.dsn)
    connected(exporter)
    postgres.sql("SELECT pg_stat_reset_single_table_counters('pg_am'::regclass)", database="shop")
    work = counts_work(postgres, exporter, 0, 200)

    postgres.sql("SELECT pg_stat_reset()", database="shop")
    work = counts_work(postgres, exporter, work, 200)

    postgres.sql("DROP DATABASE shop", "CREATE DATABASE shop")
    work = counts_work(postgres, exporter, work, 500)

    postgres.sql("DROP DATABASE shop")
    metrics = exporter.until(
        lambda metrics: metrics.up("postgres") and "shop" not in metrics.by(PER_DATABASE, "database")
    )
    assert work <= total(metrics) <= work + 12


def test_databases_are_bounded_in_number(postgres, serve):
    postgres.sql(*[f"CREATE DATABASE extra{number}" for number in range(4)])
    postgres.work(5000)  # more than initdb did in template1
    time.sleep(1)
    exporter = serve("--postgres.max-databases=1", dsn=postgres.dsn)
    connected(exporter)
    counts_work(postgres, exporter, 0, 100, database="extra3")
    assert exporter.scrape().by(PER_DATABASE, "database") == pytest.approx({"shop": 0, "(other)": 100}, abs=6)


def test_names_that_are_not_text_do_not_spoil_the_scrape(postgres, serve):
    postgres.sql("CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0", 'CREATE DATABASE "<i>""\\\nx"')
    postgres.sql('CREATE DATABASE "bell\a"', 'CREATE DATABASE "bell\x1b"')
    postgres.sql(b'CREATE DATABASE "caf\xe9"', b'CREATE DATABASE "caf\xe8"', database="latin")
    metrics = connected(serve(dsn=postgres.dsn, env={**ENVIRONMENT, "PGCLIENTENCODING": "LATIN1"}))
    assert metrics.get(PER_DATABASE, database="caf\ufffd") == 0
    assert metrics.get(PER_DATABASE, database="bell ") == 0
    assert metrics.get(PER_DATABASE, database='<i>\\"\\\\\\nx') == 0
    subprocess.run([program("promtool"), "check", "metrics"], input=metrics.text.encode(), check=True)


def test_a_server_that_counts_nothing_is_not_shown_as_idle(postgres, serve):
    postgres.sql("ALTER ROLE monitor SET track_counts = off")
    exporter = serve(dsn=postgres.dsn)
    wait_for(lambda: exporter.scrape() and "track_counts is off" in exporter.open("/").read().decode())
    assert total(exporter.scrape()) is None


def test_a_standby_says_so_and_counts_its_queries(postgres, serve):
    postgres.configure("wal_level=replica", "hot_standby=on")
    postgres.stop()
    postgres.start()
    postgres.stop()
    if float((postgres.folder / "data/PG_VERSION").read_text()) < 12:
        (postgres.folder / "data/recovery.conf").write_text("standby_mode=on\n")
    else:
        (postgres.folder / "data/standby.signal").touch()
    postgres.start()
    exporter = serve(dsn=postgres.dsn)
    assert connected(exporter).get("mitigation_postgres_info", role="standby") == 1
    counts_work(postgres, exporter, 0, 200)


def test_it_works_through_pgbouncer_and_leaks_no_setting(postgres, serve):
    dsn = postgres.start_pgbouncer()
    exporter = serve(dsn=dsn)
    counts_work(postgres, exporter, total(connected(exporter)), 200)
    assert postgres.run("psql", "-XAt", "-c", "SHOW statement_timeout", dsn) == "0"
    assert len(postgres.monitor_backends()) == 1


def test_check_gives_tps_with_the_connection_string_from_the_environment(postgres, binary):
    postgres.run("pgbench", "--initialize", "--quiet", postgres.admin("shop"))
    postgres.client("pgbench", "-n", "-S", "-c", "4", "-R", "300", "-T", "30", postgres.admin("shop"))
    time.sleep(2)
    environment = {**ENVIRONMENT, "DATA_SOURCE_NAME": postgres.dsn}
    answer = json.loads(subprocess.check_output([binary, "check", "--format=json", "--duration=6s"], env=environment))
    assert answer["collectors"]["postgres"]["up"] is True
    assert answer["collectors"]["postgres"]["work_per_second"] == pytest.approx(300, rel=0.25)
    assert answer["postgres"]["version"] == postgres.sql("SHOW server_version").split()[0]


def test_no_local_server_is_not_an_error(binary):
    # The default socket's folder is hidden, so that the default connection cannot reach a real server.
    hidden = ["unshare", "--map-root-user", "--mount", "sh", "-c", 'mount -t tmpfs none /run && exec "$@"', "sh"]
    if subprocess.run([*hidden, "true"]).returncode != 0:
        pytest.skip("cannot make a mount namespace")
    command = [*hidden, binary, "check", "--format=json", "--duration=0s", "--no-collector.vulnerabilities"]

    done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, check=True)
    assert json.loads(done.stdout)["collectors"]["postgres"]["up"] is None
    assert done.stderr == b""

    done = subprocess.run(command, env={**ENVIRONMENT, "PGPORT": "5433"}, capture_output=True, check=True)
    assert json.loads(done.stdout)["collectors"]["postgres"]["up"] is False


def test_a_missing_role_is_mended_by_the_statement_that_the_page_gives(postgres, serve):
    exporter = serve(dsn=f"host={postgres.folder} port={postgres.port} dbname=postgres user='a \"new\" role'")
    assert exporter.scrape().up("postgres") == 0
    with exporter.open("/") as response:
        postgres.sql(re.search(r"CREATE ROLE .*?;", html.unescape(response.read().decode()))[0])
    exporter.until(lambda metrics: metrics.up("postgres") == 1)


@pytest.mark.usefixtures("privilege")
def test_with_no_settings_one_statement_is_enough(postgres, binary):
    def collector():
        # In this namespace the default socket is our own server's.
        link = f"ln -s {postgres.folder}/.s.PGSQL.{postgres.port} /run/postgresql/.s.PGSQL.5432"
        script = f'mount -t tmpfs none /run && mkdir /run/postgresql && {link} && exec "$@"'
        command = ["unshare", "--mount", "sh", "-c", script, "sh", binary, "check", "--duration=0s", "--format=json"]
        return json.loads(subprocess.check_output(command, env=ENVIRONMENT))["collectors"]["postgres"]

    cause = collector()["cause"]
    assert "--no-collector.postgres" in cause and "only the role mitigation_exporter" in cause
    postgres.sql(re.search(r"CREATE ROLE .*?;", cause)[0])
    assert collector()["up"]


def test_postgres_exporters_variables_name_the_server(postgres, binary, tmp_path):
    password = "p@ss/w:rd%, it's"
    postgres.sql(f"ALTER ROLE monitor PASSWORD $${password}$$")
    parts = {"URI": f"127.0.0.1:{postgres.port}/postgres?sslmode=disable", "USER": "monitor", "PASS": password}
    for name, value in parts.items():
        (tmp_path / name).write_text(value + "\r\n")
    uri = f"postgresql://monitor:{quote(password, safe='')}@{parts['URI']}"

    def check(variables):
        # Should they be ignored, the default server is one that cannot be there.
        environment = {**ENVIRONMENT, "PGHOST": str(tmp_path), **{f"DATA_SOURCE_{k}": v for k, v in variables.items()}}
        command = [binary, "check", "--duration=0s", "--format=json"]
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    def working(variables):
        return [*json.loads(check(variables).stdout)["work"]]

    assert working(parts) == working({f"{name}_FILE": str(tmp_path / name) for name in parts}) == ["postgres"]
    assert working({"NAME": f"{uri}, {uri}"}) == ["postgres", "postgres:2"]
    mistaken = check({**parts, "PASS_FILE": "hunter2"})
    assert mistaken.returncode == 2 and mistaken.stderr.endswith("DATA_SOURCE_PASS_FILE: No such file or directory\n")
