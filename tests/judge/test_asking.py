"""The judge in the library and in `snapshot`."""

import json
import os
import threading

import pytest

import compactor
from compactor.gather.lists import LISTS_REQUEST
from compactor.judge import running
from tests.claude_session import ClaudeSession
from tests.judge.scripted import GOAL, RULE, Judge, command, lists, wait_until
from tests.shown import retired, shown

LATER = "Now write a Dockerfile for the staging server."


def chat(*texts):
    return [m for text in texts for m in ({"role": "user", "content": text}, {"role": "assistant", "content": "Ok."})]


@pytest.fixture
def transcript(home):
    return ClaudeSession().user(GOAL).agent("Ok.").user(RULE).agent("Ok.").user(LATER).write(home / "s.jsonl")


def test_what_it_nominates_is_carried_and_no_message_is_judged_twice():
    judge, messages = Judge(), chat(GOAL, RULE, LATER)
    assert shown(compactor.snapshot(messages), "constraint") == []
    first = compactor.snapshot(messages, judge=judge)
    second = compactor.snapshot(chat("Now add a chart."), previous=first, judge=judge)
    third = compactor.snapshot([{"type": "compaction"}], previous=second, judge=judge)
    assert [(fact.text, fact.judged_by) for fact in third.facts if fact.kind == "constraint"] == [(RULE, "judge")]
    assert len(judge.prompts) == 2
    assert LISTS_REQUEST in judge.prompts[1] and f'- "{RULE}"' in judge.prompts[1] and GOAL not in judge.prompts[1]


def test_it_can_lift_what_stands():
    first = compactor.snapshot(chat(GOAL, RULE), judge=Judge())
    second = compactor.snapshot(chat("grids are growing on me"), previous=first, judge=lambda _: lists(lifted=RULE))
    assert RULE in retired(second, "constraint")


def test_it_is_sent_only_redacted_typed_words_that_no_list_covers():
    judge, token = Judge(), "ghp_" + "a1B2" * 9
    messages = [
        *chat(GOAL),
        {"role": "user", "content": f"<summary>\n{lists()}\n</summary>"},
        *chat(f"Deploy with {token} please.\n\n```\npasted log line\n```"),
        {"role": "tool", "tool_call_id": "1", "content": "tool output"},
    ]
    compactor.snapshot(messages, judge=judge)
    (prompt,) = judge.prompts
    assert "Deploy with" in prompt
    assert not [words for words in (GOAL, token, "pasted log", "tool output", "Ok.") if words in prompt]


def test_a_long_backlog_goes_in_prompts_of_bounded_size():
    judge, texts = Judge(), [f"Look at page {number} of the site. " * 100 for number in range(20)]
    compactor.snapshot(chat(*texts), judge=judge)
    assert 1 < len(judge.prompts) < 5 and max(map(len, judge.prompts)) < 33_000
    assert sum(prompt.count("<message>") for prompt in judge.prompts) == len(texts)


@pytest.mark.parametrize(
    ("judge", "cause"),
    [
        (lambda _: 1 / 0, "ZeroDivisionError"),
        (lambda _: None, "NoneType, not text"),
        (lambda _: "I cannot help with that.", "none of the three lists"),
        (lambda prompt: prompt, "none of the three lists"),
        (lambda _: threading.Event().wait(5), "no answer in"),
    ],
)
def test_a_function_that_fails_costs_a_warning_and_is_asked_again(judge, cause, monkeypatch):
    monkeypatch.setattr(running, "TIME_LIMIT", 0.5)
    messages = chat(GOAL, RULE, LATER)
    failed = compactor.snapshot(messages, judge=judge)
    assert failed.text == compactor.snapshot(messages).text
    assert cause in failed.warnings[0]
    assert shown(compactor.snapshot(chat("Go on."), previous=failed, judge=Judge()), "constraint") == [RULE]


def test_what_is_no_function_is_refused():
    with pytest.raises(compactor.CompactorError, match="judge: expected a plain function"):
        compactor.snapshot(chat(GOAL), judge="llm")


@pytest.mark.parametrize(
    ("judge", "cause"),
    [("echo no key >&2; exit 3", "exit status 3: no key"), ("printf '\\377'", "none of the three"), ("yes", "4 MiB")],
)
def test_a_command_that_fails_costs_a_warning(cli, transcript, judge, cause):
    run = cli("snapshot", transcript, "--judge", judge)
    assert (run.returncode, run.stdout) == (0, cli("snapshot", transcript).stdout)
    assert "warning: the judge failed" in run.stderr and cause in run.stderr


def test_a_command_that_hangs_is_ended_with_its_children(cli, transcript, project, monkeypatch):
    monkeypatch.setattr(running, "TIME_LIMIT", 0.5)
    os.mkfifo(project / "held")
    reader = os.open(project / "held", os.O_RDONLY | os.O_NONBLOCK)
    assert "no answer in" in cli("snapshot", transcript, "--judge", "sleep 600 > held & wait").stderr

    def has_no_writer():
        try:
            return os.read(reader, 1) == b""
        except BlockingIOError:
            return False

    wait_until(has_no_writer)
    os.close(reader)


def test_a_snapshot_records_what_gives_the_same_bytes_again(cli, transcript, home):
    judged = cli("snapshot", transcript, "--judge", command(home / "log"), "--format", "toml").stdout
    (home / "judged.toml").write_text(judged)
    assert cli("snapshot", transcript, "--answers", home / "judged.toml", "--format", "toml").stdout == judged
    assert judged != cli("snapshot", transcript, "--format", "toml").stdout

    fields = json.loads(cli("show", home / "judged.toml", "--format", "json").stdout)
    assert fields["classifier"] and fields["judge_answers"][0]["rules"] == [RULE]
    (home / "older.json").write_text(json.dumps(fields | {"classifier": "other"}))
    assert "another classifier" in cli("snapshot", transcript, "--answers", home / "older.json").stderr


def test_a_recorded_answer_keeps_its_rule_through_a_long_session(cli, home):
    session = ClaudeSession().user(GOAL).agent("Ok.").user(RULE)
    judged = cli("snapshot", session.write(home / "s.jsonl"), "--judge", command(home / "log"), "--format", "toml")
    (home / "judged.toml").write_text(judged.stdout)
    for number in range(650):
        session.user(f"Show page {number}.")
    assert RULE in cli("snapshot", session.write(home / "s.jsonl"), "--answers", home / "judged.toml").stdout
