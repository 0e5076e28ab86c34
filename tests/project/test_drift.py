import json
import os
import shutil

import pytest

from compactor.core.marker import cut_snapshots, split_snapshot
from compactor.gather.files.busy_folders import BUSY_FILES
from compactor.hosts import READERS
from compactor.pipeline import Destination, take_snapshot
from compactor.policy.load import load_policy
from compactor.transcript.transcript import Transcript
from compactor.worktree.tree import Tree


@pytest.fixture
def drift(report):
    return lambda: [(one["kind"], one["subject"], one["now"]) for one in report("verify")["drift"]]


def test_a_file_that_was_only_touched_has_not_drifted(shop, cli):
    shop.hook().save()
    os.utime("shop/cart.py")
    assert cli("verify").returncode == 0
    assert shop.hook().resume().text == ""


def test_a_renamed_function_is_named_and_outdates_the_check(shop, cli, drift):
    shop.hook().save()
    shop.rename_function()
    assert drift() == [("changed", "shop/cart.py", ""), ("name", "shop/cart.py", "redeem"), ("check", "`pytest`", "")]
    assert cli("verify").returncode == 1


def test_drift_is_said_beside_the_fact_and_outlasts_newer_snapshots(shop, drift):
    shop.hook().save()
    shop.rename_function()
    shop.hook().save()
    shop.session.user("and now the checkout")
    assert (
        "cart.py (changed on disk since; `apply_coupon` is gone, probably now `redeem`)" in shop.hook().deliver().text
    )
    assert ("name", "shop/cart.py", "redeem") in drift()


def test_reading_the_file_ends_its_drift_but_only_a_new_run_renews_the_check(shop, drift):
    shop.hook().save()
    shop.rename_function()
    shop.clock += 90_000
    shop.tick()
    shop.session.tool("Read", {"file_path": str(shop.root / "shop/cart.py")})
    shop.hook().save()
    assert drift() == [("check", "`pytest`", "")]
    shop.bash("pytest", "3 passed in 0.1s")
    shop.hook().save()
    assert drift() == []


def test_the_agents_own_edits_are_not_drift(shop, drift):
    shop.hook().save()
    shop.edit("shop/cart.py", "def grand_total(items):\n    return 0\n")
    shop.hook().save()
    assert drift() == []
    shop.bash("./scripts/tidy")
    shop.write("shop/cart.py", "def grand_total(items): return 0\n", by_agent=True)
    shop.hook().save()
    assert drift() == []


@pytest.mark.parametrize("is_during_a_poll", [True, False])
def test_a_background_job_hides_drift_only_while_it_is_polled(shop, drift, is_during_a_poll):
    shop.hook().save()
    shop.tick()
    shop.session.tool("Bash", {"command": "./serve"}, "Command running in background with ID: b1")
    shop.tick()
    if is_during_a_poll:
        shop.tick()
    shop.write("shop/cart.py", "changed\n", by_agent=True)
    if not is_during_a_poll:
        shop.tick()
    shop.session.tool("TaskOutput", {"task_id": "b1"}, "<status>completed</status><output>bye</output>")
    shop.hook().save()
    assert (("changed", "shop/cart.py", "") in drift()) != is_during_a_poll


def test_a_file_named_deleted_is_watched_after_its_rename(shop, drift):
    shop.bash("mv shop/deleted.py shop/archive.py")
    shop.hook().save()
    assert ("gone", "shop/archive.py", "") in drift()


def test_drift_is_found_after_a_rewind(shop):
    before = shop.session.parent
    shop.session.user("Rewrite it in Go.").agent("Starting.")
    shop.session.parent = before
    shop.session.user("Add a tax rate.")
    shop.rename_function()
    assert "`apply_coupon` is gone" in shop.hook().save().text


def test_a_copy_of_the_tree_is_not_drift_though_every_file_is_newer(shop, cli):
    os.utime("shop/cart.py")
    assert cli("verify", shop.saved()).returncode == 0


def test_a_resumed_session_hears_of_drift_once_even_if_it_never_compacted(shop, spawn):
    shop.rename_function()
    payload = {"hook_event_name": "SessionStart", "source": "resume", "session_id": "s1"}
    payload |= {"cwd": str(shop.root), "transcript_path": str(shop.saved())}
    reply = json.loads(spawn("hook", "claude-code", stdin=json.dumps(payload)).stdout)
    text = reply["hookSpecificOutput"]["additionalContext"]
    assert "`apply_coupon` is gone" in text and "Never edit" not in text
    assert split_snapshot(text) == ("", True)
    assert shop.hook().resume().text == ""
    assert os.listdir(shop.root) == ["shop"]


def test_the_saved_snapshot_is_checked_when_the_transcript_is_gone(shop):
    shop.hook().save()
    shop.transcript.unlink()
    shop.rename_function()
    text = shop.hook(write=False).deliver().text
    assert "Never edit" in text and "`apply_coupon` is gone" in text
    assert cut_snapshots(text) == ("", True), "none of it may be read back as the user's words"


def test_moved_and_gone_without_git(shop, drift):
    shop.edit("shop/tax.py", "RATE = 2\n")
    shop.hook().save()
    os.renames("shop/cart.py", "store/basket.py")
    os.remove("shop/tax.py")
    assert {("moved", "shop/cart.py", "store/basket.py"), ("gone", "shop/tax.py", "")} <= set(drift())


def test_git_finds_a_file_that_was_moved_and_edited_and_runs_nothing_from_its_config(shop, drift, tmp_path):
    shop.commit()
    shop.hook().save()
    shop.git("mv", "shop/cart.py", "basket.py")
    shop.write("basket.py", (shop.root / "basket.py").read_text() + "# more\n")
    shop.commit()
    for key in ("core.fsmonitor", "core.pager", "diff.external"):
        shop.git("config", key, f"touch {tmp_path}/ran;")
    assert ("moved", "shop/cart.py", "basket.py") in drift()
    assert not (tmp_path / "ran").exists()


def test_a_branch_drifts_unless_the_agent_switched(shop, drift):
    shop.commit()
    shop.hook().save()
    shop.git("checkout", "-b", "hotfix")
    shop.bash("git checkout -- README.md")
    assert "now on branch hotfix, not main" in shop.hook().deliver().text
    assert drift() == [("branch", "the work tree", "hotfix")]
    shop.bash("git checkout hotfix")
    shop.hook().save()
    assert drift() == []


def test_protected_paths(shop, report):
    shop.write(".compactor/policy.toml", 'extends = "coding"\nprotected = ["migrations/"]\n')
    shop.write("db/migrations/1.sql", "a")
    shop.edit("db/migrations/2.sql", "b")
    shop.hook().save()
    shop.write("db/migrations/1.sql", "changed")
    shop.write("db/migrations/3.sql", "c")
    found = [one["message"].removeprefix("protected path, ") for one in report("verify")["drift"]]
    assert found == ["changed", "edited in this session", "added"]


def test_only_changed_files_are_read(shop, drift, monkeypatch):
    shop.edit("shop/tax.py", "RATE = 2\n")
    shop.hook().save()
    shop.rename_function()
    read, content = set(), Tree._content
    monkeypatch.setattr(Tree, "_content", lambda tree, path, size: read.add(path) or content(tree, path, size))
    drift()
    assert read == {"shop/cart.py"}


def test_a_link_out_of_the_project_is_not_followed(shop, drift, tmp_path):
    shop.hook().save()
    shutil.move("shop", tmp_path / "elsewhere")
    os.symlink(tmp_path / "elsewhere", "shop")
    assert ("gone", "shop/cart.py", "") in drift()


def test_a_snapshot_without_a_tree_cannot_be_verified(shop, cli, refused):
    shop.write("s.json", cli("snapshot", shop.saved(), "--format", "json").stdout)
    assert "without a work tree" in refused("verify", "s.json")


def test_files_that_were_only_read_or_are_folded_into_a_folder_are_watched(shop, drift):
    for number in range(BUSY_FILES):
        shop.edit(f"locale/{number}.po", "a")
    shop.write("notes.md", "a")
    shop.session.tool("Read", {"file_path": str(shop.root / "notes.md")})
    assert "locale/3.po" not in [fact.path for fact in shop.hook().save().facts]
    assert drift() == []
    shop.write("locale/3.po", "b")
    shop.write("notes.md", "b")
    assert {("changed", "locale/3.po", ""), ("changed", "notes.md", "")} <= set(drift())


def test_a_snapshot_file_is_checked_against_its_own_tree_unless_it_came_with_another_project(
    shop, cli, tmp_path, monkeypatch
):
    text = cli("snapshot", shop.saved(), "--root", ".", "--format", "json").stdout
    (tmp_path / "other").mkdir()
    monkeypatch.chdir(tmp_path / "other")
    (tmp_path / "other/s.json").write_text(text)
    assert cli("verify", "s.json").returncode == 0
    os.mkdir(".compactor")
    assert "shop/cart.py: gone from disk" in cli("verify", "s.json").stdout
    assert cli("verify", "s.json", "--root", shop.root).returncode == 0


def test_reading_on_from_a_saved_state_keeps_the_record(shop):
    for number in range(BUSY_FILES):
        shop.edit(f"locale/{number}.po", "a")
    transcript, policy = Transcript(shop.saved(), READERS), load_policy("coding")
    first, state = take_snapshot(transcript, policy, Destination(shop.root))
    shop.write("locale/3.po", "b")
    second, _ = take_snapshot(transcript, policy, Destination(shop.root, earlier=first.tree), state)
    assert second.tree.line == first.tree.line
    assert "locale/3.po" in [one.subject for one in second.drift]
