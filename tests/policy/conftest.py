import pytest

from compactor.core.errors import CompactorError
from compactor.policy.load import load_policy


@pytest.fixture
def write(project):
    """Writes a file of the project, by default its policy."""

    def write(text, name=".compactor/policy.toml"):
        path = project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    return write


@pytest.fixture
def refusal(write):
    """The message with which a project's policy is refused."""

    def refusal(text):
        with pytest.raises(CompactorError) as error:
            load_policy(write(text))
        message = str(error.value)
        assert message.isprintable()
        return message

    return refusal
