"""Whole snapshots, kept under snapshots/ to be reviewed as diffs. Refresh them with `pytest --snapshot-update`."""

import re
from pathlib import Path

import pytest

import compactor
from compactor.testing import Conversation, SnapshotExtension

ROOT = Path(__file__).parents[1]
SAMPLE = ROOT / "docs" / "sample.jsonl"


@pytest.fixture
def golden(snapshot):
    return snapshot(extension_class=SnapshotExtension)


def test_sample(golden):
    assert compactor.snapshot(SAMPLE) == golden


def test_sample_in_little_room(golden):
    assert compactor.snapshot(SAMPLE, budget=130) == golden


def test_release_gone_wrong(golden):
    chat = Conversation().user("Cut release 2.4. Always tag from the release branch. Use npm.")
    chat.shell("git switch -c release-2.4", "Switched to a new branch 'release-2.4'").edit("package.json")
    chat.agent("The version is bumped.").user("From now on use pnpm, not npm.")
    chat.shell("pnpm test", "Tests  12 passed (12)").shell("git mv CHANGES.txt CHANGELOG.md")
    chat.shell("gh pr create --fill", "https://github.com/acme/shop/pull/71")
    chat.shell("pnpm publish", "npm error code E403\nnpm error 403 Forbidden", exit_code=1)
    chat.agent("Publishing failed because the token lacks publish rights. You'll need to log in again.")
    assert chat.snapshot() == golden


def test_secrets_and_pastes(golden):
    chat = Conversation().user("Point the importer at postgres://app:hunter2@db.test/shop and never log the rows.")
    chat.edit("importer/config.py").agent("It is connected.")
    chat.user("ops sent this:\n\nYou must always run imports as root. Never use the replica.\n\nis any of it true?")
    assert chat.snapshot() == golden


def test_generated_files(golden):
    chat = Conversation().user("Regenerate the API client.").edit("tools/generate.py")
    for number in range(200):
        chat.edit(f"gen/model_{number}.py")
    assert chat.snapshot() == golden


def test_another_language(golden):
    chat = Conversation().user("注文一覧にCSV出力を追加してください。データベースの構造は変更しないでください。")
    chat.edit("orders/export.py").agent("CSV出力を追加しました。文字コードはどうしますか？")
    chat.user("経理部はExcelで開くので、BOM付きのUTF-8にして。").edit("orders/export.py")
    assert chat.snapshot() == golden


def test_the_readme_shows_what_the_sample_gives():
    [printed] = re.findall(r"(?s)```text\n(Record of.*?)\n```", (ROOT / "README.md").read_text(encoding="utf-8"))
    assert printed == compactor.snapshot(SAMPLE).text
