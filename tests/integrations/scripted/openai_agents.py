from types import SimpleNamespace

import agents
from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call

from compactor.integrations import CompactorSession
from tests.integrations.scripted.base import COMPACTS_AT, Scripted

agents.set_tracing_disabled(True)


class Agent(Scripted):
    def __init__(self, mode="sync", session="s1", **options):
        super().__init__(mode)
        self.model = ScriptedModel([ModelStep.respond(self._answer)] * 200)
        self.agent = agents.Agent("shop", model=self.model, tools=[agents.function_tool(t) for t in self.tools()])
        self.items = agents.SQLiteSession(session)
        self.keeps_prompts = False  # OpenAI keeps them, which would hide what a snapshot loses
        self.options = options
        self.reopen()

    def reopen(self):
        """As a web worker does for each request."""
        self.session = CompactorSession(
            self.items.session_id,
            self.items,
            client=SimpleNamespace(responses=SimpleNamespace(compact=self._compact)),
            compaction_mode="input",
            should_trigger_compaction=lambda context: len(context["session_items"]) >= COMPACTS_AT,
            **self.options,
        )

    def run(self, text):
        settings = {
            "session": self.session,
            "run_config": agents.RunConfig(call_model_input_filter=self.session.inject),
        }

        async def stream():
            async for _ in agents.Runner.run_streamed(self.agent, text, **settings).stream_events():
                pass

        if self.mode == "stream":
            return stream()
        return (agents.Runner.run_sync if self.mode == "sync" else agents.Runner.run)(self.agent, text, **settings)

    async def _compact(self, input, model):
        kept = [item for item in input if item.get("role") == "user" and self.keeps_prompts]
        return SimpleNamespace(output=[*kept, {"type": "compaction", "encrypted_content": self.summarise()}])

    def _answer(self, call):
        calls = self.next_step(map(_part, call.input))
        output = [function_call(made.name, made.arguments, call_id=id) for id, made in calls.items()]
        return output or [assistant_message("Noted.", item_id=f"msg_{len(self.history)}")]


def _part(item):
    match item.get("type"):
        case "function_call":
            return "call", item["call_id"]
        case "function_call_output":
            return "result", item["call_id"]
        case "compaction":
            return "summary", item["encrypted_content"]
    return "text", str(item["content"])
