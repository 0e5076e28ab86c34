import pytest


@pytest.mark.parametrize("arguments", [["show", "--format", "xml"], ["snapshot", "--nope"], ["snapshoot"], ["recall"]])
def test_bad_usage_is_one_line(cli, arguments):
    run = cli(*arguments)
    assert (run.returncode, run.stdout, len(run.stderr.splitlines())) == (2, "", 1)


def test_no_command_gives_the_help(cli):
    run = cli("policy")
    assert run.returncode == 2
    assert "\n  check " in run.stderr


@pytest.mark.parametrize("arguments", [["list", "--zzz"], ["snapshot", "--at", "0"], ["ledger", "mark"]])
def test_one_full_stop_comes_before_the_pointer_to_the_help(spawn, arguments):
    told = spawn(*arguments).stderr.strip()
    assert told.endswith(". See --help.") and ".. See" not in told


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["list", "--format", "xml"], "'--format': 'xml' is not one of 'text', 'json'"),
        (["list", "--limit", "a"], "'--limit': should be a valid integer"),
    ],
)
def test_a_bad_value_is_named_without_the_validators_jargon(cli, arguments, cause):
    assert cli(*arguments).stderr == f"compactor: Invalid value for {cause}. See --help.\n"
