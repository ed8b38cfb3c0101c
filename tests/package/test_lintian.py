import subprocess


def test_lintian_finds_no_error_and_no_warning(packages):
    lintian = ["lintian", "--allow-root", "--fail-on=error,warning", packages[0]]
    done = subprocess.run(lintian, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert done.returncode == 0, done.stdout
