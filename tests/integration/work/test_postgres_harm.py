"""A sick server must not hurt the exporter, nor the exporter a sick server."""
import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from postgres import PASSWORD
from support import ENVIRONMENT, wait_for

pytestmark = pytest.mark.threaded
SESSION_CAP = 3


def abandoned(metrics):
    return metrics.get("mitigation_collector_abandoned_sessions", collector="postgres")


def prompt_scrape(exporter):
    start = time.monotonic()
    metrics = exporter.scrape()
    took = time.monotonic() - start
    assert took < 2 and metrics.up("cpu") == 1
    return metrics, took


def with_stopped_backend(postgres, serve, **options):
    exporter = serve(dsn=postgres.dsn, **options)
    exporter.until(lambda metrics: metrics.up("postgres") == 1)
    [backend] = postgres.monitor_backends()
    os.kill(backend, signal.SIGSTOP)
    time.sleep(1.1)
    return exporter, backend


def test_a_stopped_backend_delays_neither_scrapes_nor_sigterm(postgres, serve):
    exporter, _ = with_stopped_backend(postgres, serve)
    with ThreadPoolExecutor(6) as pool:
        scrapes = list(pool.map(prompt_scrape, [exporter] * 6))
    for metrics, _ in scrapes:
        assert metrics.up("postgres") == 0 and metrics.get("mitigation_work_total") is None
    stopped_in = exporter.stop()
    print(f"slowest scrape {max(took for _, took in scrapes):.2f} s, SIGTERM {stopped_in:.2f} s")
    assert stopped_in < 3


def test_a_stopped_backend_is_replaced_and_leaves_when_it_wakes(postgres, serve):
    exporter, backend = with_stopped_backend(postgres, serve)
    exporter.until(lambda metrics: metrics.up("postgres") == 1 and abandoned(metrics) == 1)
    os.kill(backend, signal.SIGCONT)
    exporter.until(lambda metrics: abandoned(metrics) == 0)
    wait_for(lambda: len(postgres.monitor_backends()) == 1 and backend not in postgres.monitor_backends())


def test_a_stopped_postmaster_delays_neither_scrapes_nor_sigterm(postgres, serve):
    postgres.process.send_signal(signal.SIGSTOP)
    exporter = serve(dsn=postgres.dsn)
    assert prompt_scrape(exporter)[0].up("postgres") == 0
    assert exporter.stop() < 3


@pytest.mark.slow
def test_when_every_new_backend_hangs_the_sessions_stay_within_the_cap(postgres, serve):
    postgres.configure("post_auth_delay=2")  # time enough to stop each one before it answers
    postgres.stop()
    postgres.start()
    exporter = serve(dsn=postgres.dsn + " connect_timeout=2")

    stopped = set()
    with ThreadPoolExecutor(1) as pool:
        end = time.monotonic() + 50
        scraping = pool.submit(prompt_scrape, exporter)
        while time.monotonic() < end:
            for backend in set(postgres.monitor_backends()) - stopped:
                os.kill(backend, signal.SIGSTOP)
                stopped.add(backend)
            if scraping.done():
                metrics, _ = scraping.result()
                assert metrics.up("postgres") == 0
                scraping = pool.submit(prompt_scrape, exporter)
            time.sleep(0.2)
    assert len(stopped) == abandoned(metrics) == SESSION_CAP

    postgres.resume()
    exporter.until(lambda metrics: metrics.up("postgres") == 1 and abandoned(metrics) == 0)
    wait_for(lambda: len(postgres.monitor_backends()) == 1)


def test_the_server_itself_cancels_a_query_that_waits(postgres, serve):
    exporter = serve(dsn=postgres.dsn)
    exporter.until(lambda metrics: metrics.up("postgres") == 1)
    locker = postgres.client("psql", "-Xq", postgres.admin("postgres"), stdin=subprocess.PIPE)
    print("BEGIN; LOCK pg_database;", file=locker.stdin, flush=True)
    wait_for(lambda: prompt_scrape(exporter) and "statement timeout" in postgres.log())
    locker.communicate()
    exporter.until(lambda metrics: metrics.up("postgres") == 1 and abandoned(metrics) == 0)


def test_a_missing_role_fills_neither_log(postgres, serve):
    exporter = serve(dsn=postgres.dsn + " user=stranger")
    start = time.monotonic()
    while time.monotonic() - start < 14:
        assert exporter.scrape().up("postgres") == 0
        time.sleep(0.1)
    assert 2 <= postgres.log().count("FATAL") <= 5
    assert exporter.log().count("postgres failed") == 1 and "stranger" in exporter.log()
    assert PASSWORD not in exporter.log() + exporter.scrape().text + exporter.open("/").read().decode()


def test_a_session_that_was_ended_between_samples_is_replaced_unnoticed(postgres, serve):
    exporter = serve(dsn=postgres.dsn)
    exporter.until(lambda metrics: metrics.up("postgres") == 1)
    os.kill(postgres.monitor_backends()[0], signal.SIGTERM)
    wait_for(lambda: not postgres.monitor_backends())
    assert exporter.fresh().up("postgres") == 1
    assert postgres.log().count("user=monitor") == 2


def test_an_abandoned_session_that_is_ended_does_not_reconnect(postgres, serve):
    # libpqxx 6 leaks the result of a query whose connection broke under it.
    exporter, backend = with_stopped_backend(postgres, serve, env={**ENVIRONMENT, "ASAN_OPTIONS": "detect_leaks=0"})
    exporter.until(lambda metrics: metrics.up("postgres") == 1 and abandoned(metrics) == 1)
    os.kill(backend, signal.SIGTERM)
    os.kill(backend, signal.SIGCONT)
    exporter.until(lambda metrics: abandoned(metrics) == 0)
    assert postgres.log().count("user=monitor") == 2
