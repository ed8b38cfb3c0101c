"""What real pgbench loads are told, and charged."""
import subprocess

import pytest
from servers import PgBouncer
from support import children_of, wait_for

HABITS = {"many_connections", "small_commits", "tiny_reads"}
INSERT = "INSERT INTO pgbench_history (aid) SELECT generate_series(1, {});"
READ = "\\set id random(1, 90000)\nSELECT abalance FROM pgbench_accounts WHERE aid BETWEEN :id AND :id + {};"


@pytest.fixture
def check_under(postgres, answer):
    """Runs `check` under pgbench."""

    def check(*arguments, script=None, flags=(), dsn=None):
        if script:
            (postgres.folder / "script.sql").write_text(script + "\n")
            arguments += ("-f", postgres.folder / "script.sql")
        load = postgres.client("pgbench", "-n", "-T", "100", *arguments, dsn or postgres.admin("shop"))
        found = answer("check", "--duration=5s", *flags, dsn=postgres.dsn)
        assert load.poll() is None
        load.kill()
        load.wait()
        postgres.sql("SELECT pg_sleep(1)")  # lets the server book the last of it
        return found

    postgres.run("pgbench", "--initialize", "--quiet", postgres.admin("shop"))
    return check


def habits(found):
    return {advice["id"]: advice["text"] for advice in found["advice"] if advice["id"] in HABITS}


@pytest.mark.slow
def test_new_connections_get_advice_until_they_are_kept_or_pooled(check_under, start_server):
    def under(*arguments, **options):
        return habits(check_under("-S", "-c4", "-R", "150", *arguments, **options))

    assert under("-C").keys() == {"many_connections"}
    assert under() == {}
    pooler = start_server(PgBouncer)
    assert under("-C", dsn=pooler.shop, flags=[pooler.flag]) == {}


@pytest.mark.slow
def test_a_new_session_is_not_a_transaction(postgres, serve):
    postgres.run("pgbench", "--initialize", "--quiet", postgres.admin("shop"))
    exporter = serve(dsn=postgres.dsn)
    before = exporter.until(lambda metrics: metrics.up("postgres") == 1)
    postgres.run("pgbench", "-nS", "--connect", "--transactions=200", postgres.admin("shop"))

    def gain(metrics, name, **labels):
        return metrics.get(name, **labels) - before.get(name, **labels)

    after = exporter.until(lambda now: gain(now, "mitigation_postgres_transactions_total", outcome="commit") >= 400)
    assert gain(after, "mitigation_work_total") == pytest.approx(200, abs=10)


@pytest.mark.slow
def test_single_row_commits_get_advice_until_they_are_grouped_or_do_not_wait(check_under, postgres):
    def under(rows):
        found = check_under("-c16", "-R", "400", script=INSERT.format(rows))
        assert found["collectors"]["postgres"]["work_per_second"] > 100
        return habits(found)

    postgres.sql("ALTER SYSTEM SET fsync=on", "SELECT pg_reload_conf()")
    assert under(1).keys() == {"small_commits"}
    assert under(20) == {}
    postgres.sql("ALTER SYSTEM SET synchronous_commit=off", "SELECT pg_reload_conf()")
    assert under(1) == {}


@pytest.mark.slow
def test_tiny_reads_get_advice_until_they_are_cached_or_larger(check_under, host):
    def under(more_rows, *arguments):
        return habits(check_under("-c8", "-Mprepared", *arguments, script=READ.format(more_rows), flags=flags))

    flags = [*host.flags, "--no-probes"]  # a host with few CPUs, whatever this one has
    assert under(0).keys() == {"tiny_reads"}
    assert under(0, "-R", "300") == under(30) == {}


@pytest.mark.slow
@pytest.mark.usefixtures("privilege")
def test_short_reads_pay_and_a_neighbour_that_only_computes_does_not(
    postgres, answer, syscall_mix, busy_host, request, record_property
):
    def put_in_unit(pid, unit):
        """In the test host's procfs, which hides the other tests' processes."""
        folder = busy_host.folder / f"proc/{pid}"
        folder.mkdir()
        (folder / "cgroup").write_text(f"0::/system.slice/{unit}\n")
        for name in ("stat", "task"):
            (folder / name).symlink_to(f"/proc/{pid}/{name}")

    postgres.run("pgbench", "--initialize", "--quiet", postgres.admin("shop"))
    postgres.client("pgbench", "-n", "-S", "-c4", "-T", "100", postgres.admin("shop"))
    neighbour = subprocess.Popen([syscall_mix, "work", "1e12", "1"])
    request.addfinalizer(lambda: (neighbour.kill(), neighbour.wait()))
    wait_for(lambda: sum("shop" in title for title in children_of(postgres.process.pid).values()) == 4)
    put_in_unit(neighbour.pid, "cruncher.service")
    for pid in [postgres.process.pid, *children_of(postgres.process.pid)]:
        put_in_unit(pid, "postgresql.service")

    dsn = f"host={postgres.folder} port={postgres.port} user=monitor dbname=postgres"
    found = answer("check", "--duration=8s", *busy_host.flags, dsn=dsn)
    services = {service["service"]: service for service in found["overhead"]["by_service"]}
    record_property("services", services)
    database, cruncher = services["postgresql.service"], services["cruncher.service"]
    # Each against its own CPU time, which the other tests sway. The neighbour does pay for being interrupted.
    assert cruncher["ratio"] / cruncher["busy_ratio"] < database["ratio"] / database["busy_ratio"] / 3

    each = found["work"]["postgres"]["units"]["transactions"]
    assert (
        0
        < each["overhead_low_seconds"]
        < each["overhead_seconds"]
        < each["overhead_high_seconds"]
        <= each["cpu_seconds"]
    )
