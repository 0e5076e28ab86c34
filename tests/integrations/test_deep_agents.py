import pytest

from compactor import CompactorError
from tests.integrations import story
from tests.integrations.story import RULE, agent_in

pytestmark = pytest.mark.external


@pytest.fixture(autouse=True)
def deepagents():
    return pytest.importorskip("deepagents", reason="needs the deepagents package")


def test_its_own_summariser_is_refused_at_start_up():
    from deepagents.backends import StateBackend
    from deepagents.middleware.summarization import SummarizationMiddleware

    from compactor.integrations import CompactorMiddleware
    from tests.integrations.scripted.langchain import Model

    with pytest.raises(CompactorError, match=r"deepagents\S* middleware does not summarise in before_model"):
        CompactorMiddleware(SummarizationMiddleware(Model(answer=None), backend=StateBackend()))


def test_under_its_summarisers_name_ours_takes_its_place(deepagents, monkeypatch):
    from deepagents.middleware.summarization import SummarizationMiddleware

    from compactor.integrations import CompactorMiddleware
    from tests.integrations.scripted import langchain

    class Summarizer(CompactorMiddleware):
        name = "SummarizationMiddleware"

    monkeypatch.setattr(langchain, "CompactorMiddleware", Summarizer)
    monkeypatch.setattr(langchain, "create_agent", deepagents.create_deep_agent)
    monkeypatch.setattr(SummarizationMiddleware, "wrap_model_call", lambda *_: pytest.fail("both summarise"))
    agent = agent_in("langchain")
    story.begin(agent)
    assert RULE in story.talk_until(agent, 2).snapshots[0]
