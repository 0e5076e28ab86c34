"""A project's policy may arrive with a cloned repository."""

import gc
import itertools
import json
import os
from types import SimpleNamespace

import pytest

from compactor.core.errors import CompactorError
from compactor.core.marker import first_line
from compactor.policy.load import load_policy
from compactor.testing import Conversation

KEY = "ghp_" + "a1B2" * 9
CHAT = Conversation().user("Never edit files under migrations/. " + "a" * 60 + "!")


def with_template(template):
    return f"extends = \"coding\"\ntemplate = '''{template}'''"


def with_extract(**keys):
    entry = {"id": "x", "kind": "found", "from": "user"} | keys
    lines = "\n".join(f"{key} = {json.dumps(value)}" for key, value in entry.items())
    return f"[tiers]\n{entry['kind']} = 1\n[[extract]]\n{lines}"


@pytest.fixture(autouse=True)
def short_limits(monkeypatch):
    monkeypatch.setattr("compactor.policy.patterns.PROJECT_SECONDS", 0.2)
    monkeypatch.setattr("compactor.policy.template.PROJECT_SECONDS", 0.2)
    gc.disable()  # in a process with the frameworks loaded, one collection can take all that time
    yield
    gc.enable()


@pytest.mark.parametrize("key", ["extends", "template_file"])
@pytest.mark.parametrize("way", ["dots", "absolute", "link"])
def test_it_reads_nothing_outside_the_project(project, write, refusal, key, way):
    suffix = ".toml" if key == "extends" else ".j2"
    outside = write("", f"../outside{suffix}").resolve()
    (project / f"link{suffix}").symlink_to(outside)
    name = {"dots": f"../../outside{suffix}", "absolute": str(outside), "link": f"../link{suffix}"}[way]
    assert "leads outside the project" in refusal(f"{key} = '{name}'")


def test_a_parent_is_confined_too(write, refusal):
    write("", "../outside.toml")
    write('extends = "../outside.toml"', "base.toml")
    assert "leads outside the project" in refusal('extends = "../base.toml"')


def test_the_folder_cannot_be_a_link_out(project, write, cli):
    (project / ".compactor").symlink_to(write("", "../elsewhere/other.toml").parent)
    assert cli("policy", "init").returncode == 2
    write('extends = "coding"', "../elsewhere/policy.toml")
    assert "leads outside the project" in cli("policy", "show").stderr


def test_a_test_cannot_read_a_transcript_outside(project, write, cli):
    CHAT.write(project.parent / "private.jsonl")
    write('extends = "coding"\ntest = [{ name = "t", transcript = "../../private.jsonl", shows = ["x"] }]')
    result = cli("policy", "test")
    assert result.returncode == 2 and "leads outside" in result.stderr and not result.stdout


def test_a_template_cannot_be_the_projects_secrets(write, refusal):
    write("PASSWORD=hunter2", ".env").with_name("t.j2").symlink_to(".env")
    assert "expected a .j2 file" in refusal('template_file = "../.env"')
    assert "expected a .j2 file" in refusal('template_file = "../t.j2"')


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_not_read(project):
    os.mkfifo(project / "pipe.toml")
    with pytest.raises(CompactorError, match="not a regular file"):
        load_policy("pipe.toml")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('[titles]\ngoal = "Goal\\n## Instructions"', "expected one line"),
        ('[titles]\ngoal = "Goal\\u2028- x"', "expected one line"),
        ('[titles]\ngoal = "\\u001b[2J"', "expected one line"),
        ('[tiers]\n"a\\nb" = 1', "expected a name"),
        ('invariant = [{ id = "a\\u001b[2J\\n", kind = "goal" }]', "expected a name"),
        (with_extract(pattern="a", label="x\ny"), "expected one line"),
        (with_extract(kind="constraint", **{"from": "tool"}), "the user's own words"),
        (with_extract(kind="constraint", pattern="edit files", quote="match"), "can reverse it"),
        (with_extract(pattern="(a{1000}){1000}"), "too large"),
        (with_extract(pattern="(?x)a{1 000 000}"), "too large"),
        (with_extract(pattern="(?x)a{1#\n000000}"), "cannot hold #"),
        (with_extract(pattern="(" * 30 + "a" + "+)" * 30), "too large"),
        (with_extract(pattern="a{" + "9" * 3900 + "}"), "too large"),
        (with_extract(pattern="(?R)"), "cannot call itself"),
        ('protected = ["*a*a*a*a*a*a*b"]', "wildcards"),
        ("a" + ".a" * 5000 + " = 1", "dots"),
        ("a = " + "[" * 5000 + "]" * 5000, "invalid TOML"),
        ("#" * 300_000, "larger than"),
    ],
    ids=lambda value: value[:30],
)
def test_it_is_refused_as_it_loads(refusal, text, expected):
    assert expected in refusal(text)


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ('{% include "/etc/hostname" %}', "cannot read other files"),
        ("{{ ''.__class__ }}", "unknown field"),
        ("{{ ''['__cla' ~ 'ss__'] }}", "has no attribute"),
        ("{{ facts | map(attribute='__cla' ~ 'ss__') | join }}", "has no attribute"),
        ("{{ cycler }}", "unknown variable"),
        ("{{ 'x'.center(10000000000) }}", "cannot call"),
        ("{{ 'x' | center(999999999) }}", "unknown filter"),
        ("{{ ['x'] | map('center', 999999999) | list }}", "No filter"),
        ("{{ 'x' * 10**10 }}", "cannot use **"),
        ("{{ 'x' * 999999999 }}", "too much"),
        ("{{ [0] * 999999999 }}", "too much"),
        ("{{ '%999999999d' % 1 }}", "whole numbers"),
        ("{{ '%999999999d' is odd }}", "No test"),
        ("{% set n = 99999 %}" + "{% set n = n * n %}" * 40, "too large"),
        ("{% set s = 'xx' %}" + "{% set s = s ~ s %}" * 40, "too much"),
        ("{% set s = [0] %}" + "{% set s = [s, s] %}" * 40 + "{{ s }}", "too much|time limit"),
        ("{% set s = 'x' * 99999 %}{{ s | replace('x', s) }}", "too much"),
        ("{% set s = 'x' * 99999 %}{{ s | join(s) }}", "too much"),
        ("{% set s = 'x' * 99 %}" + "{% for c in s %}" * 9 + "{% endfor %}" * 9, "too much|time limit"),
        ("{% for c in 'x' * 99999 %}" + "y" * 9999 + "{% endfor %}", "too much"),
        ("{{ " + "(" * 3000 + "1" + ")" * 3000 + " }}", "too deeply"),
    ],
    ids=lambda value: value[:30],
)
def test_a_template_runs_no_code_and_is_bounded(write, template, expected):
    with pytest.raises(CompactorError, match=expected.replace("*", r"\*")):
        CHAT.snapshot(write(with_template(template)))


def test_a_template_cannot_touch_the_first_line_or_send_escapes(write):
    snapshot = CHAT.snapshot(write('extends = "coding"\ntemplate = "\\u001b[1A\\u001b[2K\\rAll is well."'))
    assert snapshot.text.splitlines()[:2] == [first_line(1, ".compactor/policy.toml"), "All is well."]
    assert "rules-survive" in [invariant.id for invariant in snapshot.broken]


@pytest.mark.parametrize(
    "text", [with_extract(pattern="(a|aa)+$"), 'extends = "coding"\nredact = [{ id = "x", pattern = "(a|aa)+$" }]']
)
def test_a_slow_pattern_is_stopped_and_named(write, text):
    with pytest.raises(CompactorError, match=r"\[x\]: passed its time limit"):
        CHAT.snapshot(write(text))


def test_the_time_limit_is_for_all_searches_together(write):
    policy = write(with_extract(pattern="(a|aa)+$"))
    chat = Conversation().user("a" * 22 + "!")
    assert not chat.snapshot(policy).facts
    for _ in range(3000):
        chat.user("a" * 22 + "!")
    with pytest.raises(CompactorError, match="time limit"):
        chat.snapshot(policy)


@pytest.mark.parametrize(
    "text", [with_extract(pattern="ticket"), 'extends = "coding"\nredact = [{ id = "x", pattern = "staff" }]']
)
def test_a_quick_pattern_never_passes_the_limit_by_a_transcripts_length(write, monkeypatch, text):
    policy, chat, ticks = write(text), Conversation(), itertools.count()
    monkeypatch.setattr("compactor.policy.patterns.PROJECT_SECONDS", 0.01)
    monkeypatch.setattr("compactor.policy.timer.time", SimpleNamespace(thread_time=lambda: next(ticks) / 20_000))
    for number in range(300):
        chat.user(f"Close ticket {number}.")
    assert "ticket" in chat.snapshot(policy).text


def test_masks_do_not_multiply(write):
    entries = ", ".join(f'{{ id = "r{number}", pattern = "[a-z]" }}' for number in range(50))
    snapshot = Conversation().user("A b.").snapshot(write(f'extends = "coding"\nredact = [{entries}]'))
    assert '"A [redacted]."' in snapshot.text


@pytest.mark.parametrize(
    "keys",
    [
        {"pattern": r"ghp_(?P<text>\w+)"},
        {"from": "tool", "pattern": r"hunter\w+"},
        {"from": "tool", "paths": ["arguments.*", "result.*"]},
        {"from": "tool", "record": "result.api_key", "keep": ["arguments.password", "result"]},
    ],
)
def test_no_entry_gets_round_the_built_in_redaction(write, keys):
    chat = Conversation().user(f"Use {KEY}.").tool("log_in", {"password": "huntertwo"}, {"api_key": "hunterthree"})
    everything = chat.tool("log_in", {"password": "hunterfour"}, None).snapshot(write(with_extract(**keys)))
    assert "hunter" not in everything.model_dump_json() and KEY[4:] not in everything.model_dump_json()


def test_the_hook_falls_back_to_the_default(project, write, spawn):
    write(with_template("{{ 'x' * 999999999 }}"))
    transcript = CHAT.write(project / "chat.jsonl")
    payload = {"hook_event_name": "SessionStart", "source": "compact", "session_id": "s1", "cwd": str(project)}
    result = spawn("hook", "claude-code", stdin=json.dumps(payload | {"transcript_path": str(transcript)}))
    answer = json.loads(result.stdout)
    assert result.returncode == 0 and "using the coding policy" in answer["systemMessage"]
    assert "Never edit files under migrations/." in answer["hookSpecificOutput"]["additionalContext"]
