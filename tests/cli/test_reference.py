from tests.cli.reference import PAGE, reference


def test_the_command_reference_matches_the_help():
    assert PAGE.read_text(encoding="utf-8") == reference(), "run: python -m tests.cli.reference"
