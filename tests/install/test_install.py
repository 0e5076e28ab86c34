import codecs
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from compactor import __version__
from compactor.hook import DEADLINE
from compactor.hosts import HOSTS
from compactor.install.receipts import read_receipt
from compactor.system import launcher
from tests.machine import tree

CHECKOUT = Path(__file__).parents[2]

THEIRS = {"type": "command", "command": "notify-send compacting"}
SETTINGS = {
    "empty file": b"",
    "blank file": b" \n",
    "empty object": b"{}",
    "empty object on two lines": b"{\n}\n",
    "empty hooks": b'{\n  "hooks": {}\n}\n',
    "empty event": b'{"hooks": {"PreCompact": [ ], "Stop": []}}',
    "other hooks": json.dumps({"hooks": {"PreCompact": [{"hooks": [THEIRS]}]}, "model": "opus"}, indent=4).encode(),
    "one line": b'{"model":"opus"}',
    "comments": b'// mine\n{\n\t/* a */ "url": "http://x/*y" // b\n\t// c\n}\n// end',
    "only a comment inside": b'{\n  "hooks": {\n    // none yet\n  }\n}\n',
    "BOM and CRLF": codecs.BOM_UTF8 + '{\r\n  "name": "Zoë"\r\n}\r\n'.encode(),
    "UTF-16, big-endian": codecs.BOM_UTF16_BE + '{\r\n  "name": "Zoë"\r\n}'.encode("utf-16-be"),
    "UTF-16": '{\r\n  "name": "Zoë"\r\n}'.encode("utf-16"),
}


@pytest.fixture
def settings(home):
    (home / ".claude").mkdir()
    return home / ".claude" / "settings.json"


def handlers(path, event):
    return [handler for group in json.loads(path.read_bytes())["hooks"][event] for handler in group["hooks"]]


def statuses(run):
    return {change["host"]: change["status"] for change in json.loads(run.stdout)}


@pytest.mark.parametrize("scope", ["user", "project"])
@pytest.mark.parametrize("host", HOSTS)
def test_the_second_install_changes_nothing_and_uninstall_leaves_no_trace(cli, tmp_path, home, project, host, scope):
    before, flags = tree(tmp_path), [host, "--scope", scope, "--format", "json"]
    (change,) = json.loads(cli("install", *flags).stdout)
    assert change["status"] == "installed"
    assert Path(change["path"]).is_relative_to(home if scope == "user" else project)

    installed = tree(tmp_path)
    assert statuses(cli("install", *flags)) == {host: "unchanged"}
    assert tree(tmp_path) == installed

    assert statuses(cli("uninstall", *flags)) == {host: "removed"}
    assert tree(tmp_path) == before
    assert statuses(cli("uninstall", *flags)) == {host: "absent"}


@pytest.mark.parametrize("original", SETTINGS.values(), ids=SETTINGS)
def test_uninstall_restores_the_very_bytes(cli, settings, original):
    settings.write_bytes(original)
    assert statuses(cli("install", "claude-code", "--format", "json")) == {"claude-code": "installed"}
    assert statuses(cli("install", "claude-code", "--format", "json")) == {"claude-code": "unchanged"}
    cli("uninstall")
    assert settings.read_bytes() == original


def test_the_encoding_and_line_endings_are_kept(cli, settings):
    settings.write_bytes(SETTINGS["BOM and CRLF"])
    cli("install")
    assert settings.read_bytes().startswith(codecs.BOM_UTF8 + '{\r\n  "name": "Zoë",\r\n  "hooks"'.encode())
    assert b"\n" not in settings.read_bytes().replace(b"\r\n", b"")


def test_ours_goes_last_and_what_the_user_adds_later_stays(cli, settings):
    settings.write_bytes(SETTINGS["other hooks"])
    cli("install")
    theirs, ours = handlers(settings, "PreCompact")
    assert theirs == THEIRS
    assert ours["timeout"] > DEADLINE

    edited = json.loads(settings.read_text())
    edited["hooks"]["SessionStart"][0]["hooks"].append(THEIRS)
    settings.write_text(json.dumps(edited))
    cli("uninstall")
    assert handlers(settings, "PreCompact") == handlers(settings, "SessionStart") == [THEIRS]


def test_a_moved_installation_is_updated_in_place_with_its_flags(cli, settings, monkeypatch):
    cli("install")
    settings.write_text(settings.read_text().replace("claude-code", "claude-code --budget 600"))
    monkeypatch.setattr(launcher, "PYTHON_COMMAND", ("/new place/python", "-m", "compactor"))

    assert statuses(cli("install", "--format", "json")) == {"claude-code": "updated"}
    (handler,) = handlers(settings, "SessionStart")
    assert handler["command"] == "'/new place/python' -m compactor hook claude-code --budget 600 || true"
    cli("uninstall")
    assert not settings.exists()


@pytest.mark.parametrize("command", ["install", "uninstall"])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{\n"a": 1,\n}', "line 2: invalid JSON: Trailing comma"),
        (b"[]", "the file is not an object"),
        (b'{"hooks": null}', "hooks is not an object"),
        (b'{"hooks": {"SessionStart": {}}}', "hooks.SessionStart is not a list"),
        (b'{"name": "Zo\xeb"}', "not UTF-8"),
    ],
)
def test_settings_that_do_not_parse_are_left_alone(cli, settings, command, content, cause):
    settings.write_bytes(content)
    run = cli(command, "claude-code")
    assert run.returncode == 2
    assert run.stderr.startswith(f"compactor: {settings}: {cause}") and run.stderr.count("\n") == 1
    assert settings.read_bytes() == content


def test_one_broken_host_does_not_stop_the_others(cli, settings):
    settings.mkdir()
    run = cli("install", "claude-code", "pi", "--format", "json")
    assert (run.returncode, statuses(run)) == (2, {"claude-code": "failed", "pi": "installed"})


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_links_and_permissions_are_kept(cli, settings, home, link):
    dotfile = home / "dotfile.json"
    dotfile.write_text("{}")
    dotfile.chmod(0o640)
    link(dotfile, settings)
    cli("install")
    assert settings.samefile(dotfile) and handlers(dotfile, "PreCompact")
    assert dotfile.stat().st_mode & 0o777 == 0o640


def test_settings_that_moved_into_dotfiles_are_emptied_but_not_deleted(cli, settings, home):
    cli("install")
    settings.symlink_to(settings.rename(home / "dotfile.json"))
    cli("uninstall")
    assert settings.is_symlink() and json.loads(settings.read_text()) == {}


def test_a_dry_run_shows_the_true_diff_and_writes_nothing(cli, settings, tmp_path):
    settings.write_bytes(SETTINGS["other hooks"])
    before = tree(tmp_path)
    diff = cli("install", "--dry-run").stdout
    assert tree(tmp_path) == before and not Path(os.environ["COMPACTOR_HOME"]).exists()

    cli("install")
    assert diff.count("compactor hook") == 3
    for hunk in diff.split("\n@@")[1:]:
        lines = hunk.splitlines()[1:]
        assert "\n".join(line[1:] for line in lines if line[0] in "+ ") in settings.read_text()
        assert "\n".join(line[1:] for line in lines if line[0] in "- ") in before[settings].decode()


def test_with_no_host_it_finds_those_that_are_present(cli, settings, programs):
    programs("codex", "codex-cli 0.177.3")
    run = cli("install")
    assert [line.partition(":")[0] for line in run.stdout.splitlines()] == ["claude-code", "codex", "  Next"]
    assert "approve the hook" in run.stdout
    assert "snapshot` previews" in run.stderr


def test_no_agent_or_an_unknown_one_is_bad_usage(cli, tmp_path):
    before = tree(tmp_path)
    assert (run := cli("install")).returncode == 2 and "no agent found" in run.stderr
    assert (run := cli("install", "pi", "codx")).returncode == 2 and "did you mean 'codex'" in run.stderr
    assert tree(tmp_path) == before


@pytest.mark.parametrize(
    ("host", "program", "version"),
    [
        ("gemini-cli", "gemini", "0.35.0"),
        ("gemini-cli", "gemini", "0.9.0-preview.1"),
        ("codex", "codex", "codex-cli 0.144.0"),
        ("copilot-cli", "copilot", "GitHub Copilot CLI 1.0.64."),
        ("claude-code", "claude", "1.0.3 (Claude Code)"),
    ],
)
def test_a_host_that_is_too_old_is_refused_by_name(cli, home, programs, host, program, version):
    programs(program, version)
    run = cli("install", host)
    assert run.returncode == 2 and run.stderr.startswith(f"compactor: {host}: {program} ") and "too old" in run.stderr
    assert tree(home) == {}


@pytest.mark.parametrize(
    ("host", "path"), [("pi", ".pi/agent/extensions/compactor.js"), ("copilot-cli", ".copilot/hooks/compactor.json")]
)
def test_someone_elses_file_of_the_same_name_is_never_touched(cli, home, host, path):
    content = json.dumps({"hooks": {"preCompact": [{"bash": "echo mine"}]}})
    (home / path).parent.mkdir(parents=True)
    (home / path).write_text(content)
    assert "not written by compactor" in cli("install", host).stderr
    cli("uninstall", host)
    assert (home / path).read_text() == content


def test_uninstall_points_to_the_other_scope(cli):
    cli("install", "codex", "--scope", "project")
    assert "Still installed at project scope, for codex" in cli("uninstall").stderr


@pytest.mark.parametrize("python", ["/gone/python", "/bin/sh"], ids=["deleted", "exits 2"])
def test_the_command_cannot_block_a_host_when_compactor_is_gone(cli, settings, monkeypatch, python):
    monkeypatch.setattr(launcher, "PYTHON_COMMAND", (python, *launcher.PYTHON_COMMAND[1:]))
    cli("install")
    run = subprocess.run(handlers(settings, "PreCompact")[0]["command"], shell=True, capture_output=True)
    assert (run.returncode, run.stdout) == (0, b"")


def test_the_plugin_matches_what_install_writes(cli, settings):
    cli("install")
    plugin = CHECKOUT / ".claude-plugin" / "compactor"
    command = handlers(settings, "PreCompact")[0]["command"]
    expected = json.loads(settings.read_text().replace(command, "compactor hook claude-code || exit 1"))
    assert json.loads((plugin / "hooks" / "hooks.json").read_text()) == expected
    assert json.loads((plugin / ".claude-plugin" / "plugin.json").read_text())["version"] == __version__


def test_a_stored_receipt_opens_and_a_newer_one_is_left_alone(cli, settings, home):
    settings.write_text("{}")
    cli("install")
    (receipt,) = (home / "state" / "installs").iterdir()
    shutil.copy(CHECKOUT / "tests" / "formats" / "receipt-1.json", receipt)
    assert read_receipt(settings).blank_containers == {"hooks": " "}

    receipt.write_text('{"format": 2}')
    assert "format 2 is from a newer compactor" in cli("uninstall").stderr
    assert receipt.read_text() == '{"format": 2}'


def test_uninstall_tells_of_a_command_that_the_user_has_made_their_own(cli, settings):
    cli("install", "claude-code")
    settings.write_text(settings.read_text().replace("|| true", "| tee -a log"))
    before = settings.read_text()
    run = cli("uninstall")
    assert run.returncode == 2 and f"{settings}: " in run.stderr and "by hand" in run.stderr
    assert settings.read_text() == before


def test_a_comment_or_a_permission_that_names_the_hook_is_no_entry(cli, settings):
    settings.write_text('{\n// "command": "compactor hook claude-code"\n"allow": ["Bash(compactor hook claude-code)"]}')
    assert cli("uninstall").returncode == 0
