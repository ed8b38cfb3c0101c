"""One Zabbix serves all the tests of a file. The integration tests' fixtures are here too."""
import runpy

import pytest
from support import ROOT, postgres_programs
from zabbix import Zabbix

# It cannot be imported, as it has this file's name.
globals().update({k: v for k, v in runpy.run_path(ROOT / "tests/integration/conftest.py").items() if k[0] != "_"})


@pytest.fixture(scope="module")
def zabbix():
    server = Zabbix(postgres_programs())
    yield server
    server.remove()


@pytest.fixture
def login(zabbix, tmp_path):
    (tmp_path / "token").write_text(f"\ufeff{zabbix.token} \r\n")  # as Notepad may save it
    return [f"--zabbix.url={zabbix.url}", f"--zabbix.token-file={tmp_path}/token"]
