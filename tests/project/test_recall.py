import os
import subprocess
import sys
from pathlib import Path

SECRET = "ghp_" + "a1B2" * 9


def test_the_printed_command_works_from_a_subfolder_without_git(shop):
    shop.bash("cat deploy.log", "noise\n" * 9000 + "the gateway listens on port 8443\n" + "noise\n" * 9000)
    command = shop.hook().deliver().text.rpartition("Search: ")[2].replace("WORDS", "Gateway port")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    result = subprocess.run(command, shell=True, cwd="shop", env=environment, capture_output=True, encoding="utf-8")
    assert result.stdout.startswith("line 7, tool (Bash output): ") and "port 8443" in result.stdout


def test_passages_are_ranked_and_fit_the_budget(shop, cli):
    shop.bash("cat a", "the walrus timeout is 30")
    for number in range(300):
        shop.bash("cat b", f"timeout {number}")
    shop.bash("compactor recall abc walrus timeout", "walrus timeout")
    text = cli("recall", shop.saved(), "walrus", "timeout", "--budget", "300b").stdout
    assert "is 30" in text.splitlines()[0] and len(text.encode()) <= 300


def test_text_is_redacted_before_it_is_cut(shop, cli):
    key = "-----BEGIN RSA PRIVATE KEY-----\n" + "QUJDREVG\n" * 300 + "-----END RSA PRIVATE KEY-----"
    shop.bash("cat keys", f"{key} walrus {SECRET}")
    assert '"[redacted] walrus [redacted]"' in cli("recall", shop.saved(), "walrus").stdout
    assert cli("recall", shop.saved(), "QUJDREVG", SECRET[:12]).stdout == ""


def test_stored_facts_are_searched_when_the_transcript_is_gone(shop, cli):
    ref = shop.hook().save().id
    shop.transcript.unlink()
    result = cli("recall", ref, "migrations")
    assert "is gone" in result.stderr and "Never edit" in result.stdout


def test_another_projects_sessions_are_out_of_reach(shop, cli, refused, tmp_path, monkeypatch):
    ref = shop.hook().save().id
    shop.bash("cat a", "walrus")
    shop.saved()
    (tmp_path / "other").mkdir()
    (tmp_path / "other/s.toml").write_text(cli("show", ref, "--format", "toml").stdout, encoding="utf-8")
    monkeypatch.chdir(tmp_path / "other")
    refused("recall", ref, "walrus")
    assert cli("recall", "s.toml", "walrus").stdout == ""


def test_a_tool_is_found_by_its_name_or_whole_words_of_it(shop, cli, report):
    shop.session.tool("mcp__shop__refund_order", {"id": 7}, "re_71").tool("mcp__shop__cancel_order", {"id": 7}, "gone")
    for word in ("mcp__shop__refund_order", "refund_order", "Refund"):
        assert report("recall", shop.saved(), word)["passages"] == [
            {"line": 7, "owner": "tool", "source": "mcp__shop__refund_order output", "text": "re_71"},
            {"line": 6, "owner": "agent", "source": "mcp__shop__refund_order call", "text": 'id: "7"'},
        ]
    assert cli("recall", shop.saved(), "fund").stdout == ""
