"""Each model API, as far as the hosts need it. `encode` gives a stream of events as text, or a JSON value."""

import json
from dataclasses import replace


class AnthropicMessages:
    @staticmethod
    def kind(path, headers, body):
        if "count_tokens" in path:
            return "aside"
        prompt = next(message for message in reversed(body["messages"]) if message["role"] == "user")
        if "create a detailed summary" in json.dumps(prompt):
            return "summary"
        return "turn" if body.get("tools") else "aside"

    @staticmethod
    def encode(reply, number, path, body):
        usage = {"input_tokens": reply.context, "output_tokens": 10}
        if "count_tokens" in path:
            return usage
        if reply.tool:
            block = {"type": "tool_use", "id": f"toolu_{number}", "name": reply.tool, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}
        else:
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply.text}
        message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": body["model"]}
        return _named_events(
            {"type": "message_start", "message": message | {"content": [], "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {
                "type": "message_delta",
                "delta": {"stop_reason": "tool_use" if reply.tool else "end_turn"},
                "usage": usage,
            },
            {"type": "message_stop"},
        )


class OpenAIResponses:
    @staticmethod
    def kind(path, headers, body):
        return "summary" if "compaction" in json.loads(headers.get("x-codex-turn-metadata", "{}")).values() else "turn"

    @staticmethod
    def encode(reply, number, path, body):
        if reply.tool:
            item = {"type": "custom_tool_call", "name": reply.tool, "call_id": f"c{number}", "input": reply.arguments}
        else:
            content = [{"type": "output_text", "text": reply.text}]
            item = {"type": "message", "role": "assistant", "id": f"msg_{number}", "content": content}
        usage = {"input_tokens": reply.context, "output_tokens": 10, "total_tokens": reply.context + 10}
        return _named_events(
            {"type": "response.created", "response": {"id": f"resp_{number}"}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": f"resp_{number}", "usage": usage}},
        )


class OpenAIChat:
    @staticmethod
    def kind(path, headers, body):
        if body.get("tools") and body.get("tool_choice") != "none":
            return "turn"
        return "aside" if "title generator" in json.dumps(body["messages"][0]) else "summary"

    @staticmethod
    def encode(reply, number, path, body):
        delta = {"role": "assistant", "content": reply.text}
        if reply.tool:
            function = {"name": reply.tool, "arguments": json.dumps(reply.arguments)}
            delta["tool_calls"] = [{"index": 0, "id": f"call_{number}", "type": "function", "function": function}]
        ending = {"index": 0, "finish_reason": "tool_calls" if reply.tool else "stop"}
        usage = {"prompt_tokens": reply.context, "completion_tokens": 10, "total_tokens": reply.context + 10}
        common = {"id": f"chat_{number}", "object": "chat.completion.chunk", "created": 0, "model": body["model"]}
        if not body.get("stream"):
            return common | {"object": "chat.completion", "choices": [ending | {"message": delta}], "usage": usage}
        chunks = [{"choices": [{"index": 0, "delta": delta}]}, {"choices": [ending | {"delta": {}}], "usage": usage}]
        return "".join(f"data: {json.dumps(common | chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n\n"


class QwenChat:
    @staticmethod
    def kind(path, headers, body):
        if "<state_snapshot>" in json.dumps([body["messages"][0], body["messages"][-1]]):
            return "summary"
        return "turn" if body.get("tools") else "aside"

    @staticmethod
    def encode(reply, number, path, body):
        text = reply.text.replace("summary>", "state_snapshot>")  # it takes no summary without these tags
        return OpenAIChat.encode(replace(reply, text=text), number, path, body)


class GeminiContent:
    @staticmethod
    def kind(path, headers, body):
        if ":streamGenerateContent" in path:
            return "turn"
        return "summary" if "state_snapshot" in json.dumps(body.get("systemInstruction")) else "aside"

    @staticmethod
    def encode(reply, number, path, body):
        if ":countTokens" in path:
            return {"totalTokens": reply.context}
        part = {"functionCall": {"name": reply.tool, "args": reply.arguments}} if reply.tool else {"text": reply.text}
        answer = {
            "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
            "usageMetadata": {"promptTokenCount": reply.context},
        }
        return f"data: {json.dumps(answer)}\n\n" if ":stream" in path else answer


def _named_events(*events):
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
