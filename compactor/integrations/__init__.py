"""compactor inside an agent framework. A framework's name needs its extra, and loads it when first used."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from compactor.integrations.claude_agent_sdk import compactor_hooks
    from compactor.integrations.integration import BrokenInvariantError
    from compactor.integrations.langchain import CompactorMiddleware
    from compactor.integrations.loop import CompactorLoop
    from compactor.integrations.openai_agents import CompactorSession
    from compactor.integrations.pydantic_ai import CompactorCapability

__all__ = [
    "BrokenInvariantError",
    "CompactorCapability",
    "CompactorLoop",
    "CompactorMiddleware",
    "CompactorSession",
    "compactor_hooks",
]

_MODULES = {
    "BrokenInvariantError": "integration",
    "CompactorCapability": "pydantic_ai",
    "CompactorLoop": "loop",
    "CompactorMiddleware": "langchain",
    "CompactorSession": "openai_agents",
    "compactor_hooks": "claude_agent_sdk",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
