import pytest


@pytest.mark.parametrize("arguments", [["show", "--format", "xml"], ["snapshot", "--nope"], ["snapshoot"], ["recall"]])
def test_bad_usage_is_one_line(cli, arguments):
    run = cli(*arguments)
    assert (run.returncode, run.stdout, len(run.stderr.splitlines())) == (2, "", 1)


def test_no_command_gives_the_help(cli):
    run = cli("policy")
    assert run.returncode == 2
    assert "\n  check " in run.stderr
