"""What each host's hook makes of its payloads. tests/real_hosts has the same with the real CLIs."""

import json
import os
import threading

import pytest

from compactor.core.marker import OPENING
from compactor.hook.invocation import Invocation
from compactor.hosts import HOOKS, READERS
from compactor.install.host_data import write_records
from tests.claude_session import ClaudeSession

RULE = "Never edit files under migrations/."
PROMPT = f"Add discounts to the cart. {RULE}"
BRIEF = "List every caller of total()."
THANKS = "Got it. Thanks for the additional context!"


def respond(host, *arguments, **payload):
    call = Invocation([host, *arguments], READERS)
    call.payload = {"session_id": "s1", "sessionId": "s1", "cwd": os.getcwd()} | payload
    return HOOKS[host]().respond(call)


def session_start(path, source="compact", host="claude-code", **payload):
    reply = respond(host, hook_event_name="SessionStart", source=source, transcript_path=str(path), **payload)
    return (reply or {}).get("hookSpecificOutput", {}).get("additionalContext", "")


class TestClaudeCode:
    def family(self, home, version, parent_goes_on):
        """A parent that has started a subagent, which is about to call the model."""
        parent, child = ClaudeSession(), ClaudeSession()
        parent.common["version"] = version
        child.common |= {"isSidechain": True, "agentId": "a1"}
        child.user(BRIEF).bash("ls").records[-2]["message"]["usage"] = {"cache_read_input_tokens": 100_000}
        child.write(home / "s1" / "subagents" / "agent-a1.jsonl")
        parent_goes_on(parent.user(PROMPT))
        return parent.write(home / "s1.jsonl")

    def test_a_subagent_and_its_parent_each_get_their_own(self, home):
        path = self.family(home, "2.1.358", lambda parent: parent.call("Agent", {}))
        for_child, for_parent = session_start(path, agent_id="a1"), session_start(path)
        assert BRIEF in for_child and RULE not in for_child
        assert RULE in for_parent and BRIEF not in for_parent
        assert session_start(path, agent_id="a2") == "", "a subagent with no file never falls back on its parent"

    @pytest.mark.parametrize(
        ("parent_goes_on", "parent_tokens", "trigger", "expected"),
        [
            (lambda parent: parent.call("Agent", {}), 190_000, "auto", BRIEF),
            (lambda parent: parent.call("Agent", {}).bash("ls"), 190_000, "auto", BRIEF),
            (lambda parent: parent.agent("It runs in the background."), 190_000, "auto", BRIEF),
            (lambda parent: parent.agent("It runs in the background."), 1000, "manual", RULE),
            (lambda parent: parent.bash("ls"), 1000, "auto", BRIEF),
            (lambda parent: parent.bash("ls"), 190_000, "auto", RULE),
        ],
        ids=["waits", "waits, parallel call", "idle", "/compact", "busy but small", "busy and full"],
    )
    def test_an_old_version_does_not_name_the_agent(self, home, parent_goes_on, parent_tokens, trigger, expected):
        def with_usage(parent):
            parent_goes_on(parent).records[1]["message"]["usage"] = {"input_tokens": parent_tokens}

        path = self.family(home, "2.1.280", with_usage)
        respond("claude-code", hook_event_name="PreCompact", trigger=trigger, transcript_path=str(path))
        text = session_start(path)
        assert [words for words in (RULE, BRIEF) if words in text] == [expected]

    def test_a_fork_inherits_the_rules_from_before_it(self, home):
        summary = "If you need more, read the full transcript at: /x/s1.jsonl"
        parent, fork = (ClaudeSession().user(PROMPT).agent("Started.").compact(summary) for _ in range(2))
        parent.user("Never use floats.").write(home / "s1.jsonl")
        del fork.user("Try another way.").records[:2]  # its file starts at the last compaction
        text = session_start(fork.write(home / "s2.jsonl"), session_id="s2")
        assert RULE in text and "floats" not in text

    def test_a_resumed_session_gets_only_a_snapshot_that_never_arrived(self, home):
        session, path = ClaudeSession().user(PROMPT).agent("Started."), home / "s1.jsonl"
        resume = {"hook_event_name": "SessionStart", "source": "resume", "transcript_path": str(path)}
        assert respond("claude-code", **resume) is None, "there is no file yet"
        session.write(path)
        assert respond("claude-code", **resume) is None
        text = session_start(session.compact().write(path), "resume")
        assert RULE in text
        session.attachment("hook_additional_context", content=[text]).user("Go on.").write(path)
        assert respond("claude-code", **resume) is None

    def test_a_transcript_with_no_human_in_it_gets_a_warning(self, home):
        path = ClaudeSession().agent("Hello.").write(home / "s1.jsonl")
        reply = respond("claude-code", hook_event_name="SessionStart", source="compact", transcript_path=str(path))
        assert "no human message was recognised" in reply["systemMessage"]

    @pytest.mark.parametrize(
        ("payload", "environment"),
        [
            ({"hook_event_name": "preCompact", "cursor_version": "3.22.7", "transcript_path": None}, {}),
            ({"hook_event_name": "PreCompact", "transcript_path": "/x/session-state/s1/events.jsonl"}, {}),
            ({"hook_event_name": "SessionStart", "source": "resume", "timestamp": "2026"}, {"COPILOT_CLI": "1"}),
        ],
    )
    def test_cursor_and_copilot_run_it_to_no_effect(self, spawn, home, payload, environment):
        run = spawn("hook", "claude-code", stdin=json.dumps(payload | {"session_id": "s1"}), env=environment)
        assert (run.returncode, run.stdout, run.stderr) == (0, "{}", "")
        assert not (home / "state").exists()

    def test_claude_code_started_from_copilots_shell_is_still_served(self, home, monkeypatch):
        monkeypatch.setenv("COPILOT_CLI", "1")
        assert RULE in session_start(ClaudeSession().user(PROMPT).write(home / "s1.jsonl"))


def test_codex_injects_once_when_two_compactions_are_announced_together(home):
    said = {"type": "event_msg", "payload": {"type": "user_message", "message": PROMPT}}
    compacted = {"type": "compacted", "payload": {"message": ""}}
    path = write_records(home / "rollout.jsonl", [said, compacted, compacted])
    assert [RULE in session_start(path, host="codex") for _ in range(2)] == [True, False]


class TestGeminiCli:
    def request(self, home, *contents, roles=("user", "model", "user")):
        records = [{"sessionId": "s1", "projectHash": ""}, {"id": "1", "type": "user", "content": PROMPT}]
        messages = [{"role": role, "content": content} for role, content in zip(roles, contents, strict=False)]
        path = home / "session.jsonl"
        if not path.exists():
            write_records(path, records)
        return respond("gemini-cli", transcript_path=str(path), llm_request={"messages": messages})

    def test_the_text_is_built_once_and_repeated_until_the_next_compaction(self, home):
        summary = "<session_context></session_context>Résumé"
        first = self.request(home, summary, THANKS, "Go on.")
        (message,) = first["hookSpecificOutput"]["llm_request"]["messages"]
        assert message["content"].startswith(f"{summary}\n\n{OPENING}") and RULE in message["content"]
        assert first.pop("systemMessage").startswith("compactor: kept")

        with (home / "session.jsonl").open("a") as file:
            print(json.dumps({"id": "2", "type": "user", "content": "Never use floats."}), file=file)
        assert self.request(home, summary, THANKS, "Go on.") == first
        assert "Never use floats." in str(self.request(home, summary, THANKS, "Never use floats."))

    def test_other_requests_are_left_alone(self, home):
        assert self.request(home, f"<session_context></session_context>{PROMPT}", "Done.") is None
        assert self.request(home, "A subagent's summary", THANKS) is None
        old_version = ("user", "user", "model")  # where a reply would replace the whole history
        assert self.request(home, "<session_context>", "A summary", THANKS, roles=old_version) is None

    def test_a_failure_is_told_once_and_not_on_every_request(self, home):
        (home / "session.jsonl").write_text("not a transcript")
        assert list(self.request(home, "<session_context>", THANKS)) == ["systemMessage"]
        assert self.request(home, "<session_context>", THANKS) is None


def test_copilot_waits_for_the_transcript_and_hands_the_snapshot_over_once(home, monkeypatch):
    monkeypatch.setattr("compactor.hosts.copilot_cli.hook._LAG", 60)
    start = {"type": "session.start", "data": {"sessionId": "s1"}}
    own = {"type": "hook.start", "data": {"hookType": "preCompact", "input": {"timestamp": 5}}}
    path = write_records(home / "events.jsonl", [start])
    late = [start, {"type": "user.message", "data": {"content": PROMPT}}, own]
    threading.Timer(0.5, write_records, (home / "events.jsonl", late)).start()

    assert respond("copilot-cli", "preCompact", transcriptPath=path, timestamp=5) is None
    assert respond("copilot-cli", "postToolUse", sessionId="another") is None
    assert RULE in respond("copilot-cli", "postToolUse")["additionalContext"]
    assert respond("copilot-cli", "userPromptSubmitted") is None


def test_an_opencode_subagents_brief_is_not_the_users_word():
    message = {"info": {"id": "msg_1", "role": "user"}, "parts": [{"type": "text", "text": PROMPT}]}
    own = respond("opencode", session_id="ses_1", info={"id": "ses_1"}, messages=[message])
    child = respond("opencode", session_id="ses_2", info={"id": "ses_2", "parentID": "ses_1"}, messages=[message])
    assert "Instructions the user gave" in own["text"]
    assert "Instructions the user gave" not in child["text"] and "Add discounts" in child["text"]
