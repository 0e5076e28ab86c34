import pytest

from compactor.testing import Conversation
from tests.gather.session import Session

CREATE = "gh pr create --title 'Add discounts' --body \"$(cat <<'EOF'\nIt's done.\nEOF\n)\""
LINK = "https://github.com/acme/shop/pull/12\n"


@pytest.mark.parametrize("said", ["Don't open a PR yet.", "Fix the typo in the banner."])
def test_a_message_that_does_not_allow_a_write_is_no_approval(said):
    assert Session().say(said).run(CREATE, LINK).facts("write")[0].evidence.approval_id == ""


def test_a_pull_request_keeps_its_evidence():
    session = Session().say("Open a pull request.").run(CREATE, LINK, time="2025-01-01T10:00:00Z")
    assert session.shown("write") == ["done: gh pr create → #12: Add discounts"]
    evidence = session.facts("write")[0].evidence
    assert (evidence.record_id, evidence.approval_id, evidence.tool_call_id) == ("12", "m2", "c3")
    assert (evidence.time, len(evidence.digest)) == ("2025-01-01T10:00:00Z", 12)


@pytest.mark.parametrize(
    ("command", "output", "code", "shown"),
    [
        ("git push --force-with-lease", "", 0, "done: git push --force-with-lease"),
        ("git push origin v1.2.0", "", 0, "done: git push origin v1.2.0"),
        ("git push -f 2>&1 | tail -1", "error: failed to push", 0, "failed: git push -f: error: failed to push"),
        ("tofu -chdir=infra apply -auto-approve", "", 0, "done: tofu apply"),
        ("uv run python3 app/manage.py migrate shop", "", 0, "done: manage.py migrate shop"),
        ("docker compose exec web php artisan migrate", "", 0, "done: artisan migrate"),
        ("pnpm prisma migrate reset", "", 0, "done: prisma migrate reset"),
        ("npm run db:migrate", "", 0, "done: npm run db:migrate"),
        ("psql -h db -c \"delete from users where name = 'kim'\"", "DELETE 1", 0, "done: psql: DELETE FROM users"),
        ("mysql shop <<EOF\ndrop table if exists a;\nTRUNCATE b;\nEOF", "", 0, "done: mysql: DROP TABLE a, TRUNCATE b"),
        ("psql <<EOF\nDROP TABLE a;\nEOF", "ERROR: in use", 0, "failed: psql: DROP TABLE a: ERROR: in use"),
        ("npm publish | tail -1", "+ shop@1.2.0", 0, "done: npm publish → shop@1.2.0"),
        ("terraform apply -auto-approve | head -1", "Refreshing…", 0, "outcome unknown: terraform apply"),
        ("timeout 9 fly deploy", "Building…", 124, "outcome unknown: fly deploy"),
        ("kubectl -n prod apply -f app.yaml", "", 0, "done: kubectl apply app.yaml"),
        ("make deploy", "", 0, "done: make deploy"),
        ("gh pr merge 12 --squash", "X Not mergeable", 1, "failed: gh pr merge 12: X Not mergeable"),
        ("gh pr merge 12; gh pr view 12 --json state", '{"state":"MERGED"}', 0, "done: gh pr merge 12"),
        ("gh pr merge 12; gh pr view 12 --json state", '{"state":"OPEN"}', 0, "outcome unknown: gh pr merge 12"),
        ("curl -X DELETE 'https://api.example.com/a/1?key=x'", "", 0, "sent: curl DELETE api.example.com/a/1"),
    ],
)  # fmt: skip
def test_outcomes(command, output, code, shown):
    assert Session().run(command, output, code).shown("write") == [shown]


@pytest.mark.parametrize(
    "command",
    [
        "psql -c \"select 'x; drop table a'\"",
        "psql -c 'begin; delete from a; rollback'",
        "sqlite3 /tmp/a.db 'drop table a'",
        "python manage.py migrate --plan",
        "make migrate-status",
        "rm -rf build",
        "npm publish --dry-run",
        "git push -n",
        "echo git push",
        "gh pr view 12",
        "curl -X POST http://localhost:8000/a",
    ],
)
def test_these_change_nothing(command):
    assert Session().run(command).facts("write") == []


def test_a_write_behind_a_failed_check_is_not_reported():
    assert Session().run("pytest && npm publish", "1 failed in 1s", 1).facts("write") == []


def test_a_call_without_an_end():
    assert Session().start(command="cargo publish").shown("write") == ["outcome unknown: cargo publish"]
    session = Session().start(command="cargo publish").end(outcome="awaiting")
    assert session.shown("write") == ["awaiting approval: cargo publish"]
    assert session.end(outcome="rejected").shown("write") == ["rejected, never run: cargo publish"]


def test_a_success_replaces_a_failure_and_never_the_reverse():
    session = Session().run(CREATE, "GraphQL: No commits", 1).run(CREATE, LINK)
    assert [fact.label for fact in session.facts("write")] == ["done"]
    session.run(CREATE + " 2>&1 | tail", f'a pull request for branch "cart" already exists:\n{LINK}')
    assert [fact.label for fact in session.facts("write")] == ["done", "failed"]


def test_each_issue_has_its_own_number():
    links = "https://github.com/acme/shop/issues/3\nhttps://github.com/acme/shop/issues/4\n"
    shown = Session().run("gh issue create -t One && gh issue create -t Two", links).shown("write")
    assert shown == ["done: gh issue create → #3: One", "done: gh issue create → #4: Two"]


def test_credentials_are_not_retained():
    session = Session().run("git push https://me:hunter2go@example.com/shop.git; twine upload -p hunter2go dist/a.whl")
    assert "hunter2go" not in session.saved()


@pytest.mark.parametrize("command", ["rm -rf data", "git reset --hard HEAD~2", "git push --force", "tofu destroy"])
def test_a_dangerous_call_that_was_rejected_is_kept_until_it_runs(command):
    session = Session().start(command=f"ls && {command}").end(outcome="rejected")
    assert session.shown("write") == [f"rejected, never run: {command}"]
    assert not any("rejected" in line for line in session.run(command).shown("write"))


def test_a_scheduled_job_is_kept_until_it_is_cancelled():
    chat = Conversation().user("Watch the queue.")
    chat.tool("CronCreate", {"cron": "*/5 * * * *", "prompt": "Read the queue"}, "Scheduled recurring job 7d20e1")
    for number in range(50):
        chat.user("Go on.").shell(f"gh issue close {number}").compaction()
    assert (
        "scheduled until cancelled: job 7d20e1, cron */5 * * * *: Read the queue (50 turns ago)" in chat.snapshot().text
    )
    assert "7d20e1" not in chat.tool("CronDelete", {"id": "7d20e1"}, "Cancelled job 7d20e1.").snapshot().text


def test_routine_and_overtaken_effects_are_minor():
    session = Session().run("gh pr comment 7 -b Hi").run("npm publish").compact(2).run(CREATE, LINK)
    session.run("gh pr edit 12 --add-label bug").run("gh pr merge 12")
    assert [fact.text for fact in session.facts("write") if not fact.minor] == ["npm publish", "gh pr merge 12"]


def test_a_retry_whose_output_powershell_keeps_replaces_the_failure():
    session = (
        Session().run("gh pr create --fill", "error: no commits", 1).run("$link = gh pr create --fill; $link", LINK)
    )
    assert session.shown("write") == ["done: gh pr create → #12"]


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("envsubst < app.yaml | kubectl apply -f -", ["done: kubectl apply"]),
        ("test -f app.yaml || cat base.yaml | kubectl apply -f -", []),
        ("(crontab -l; echo '0 1 * * * backup') | crontab -", ["done: crontab"]),
        ("crontab -l", []),
        ("systemctl enable --now sweep.timer", ["done: systemctl enable sweep.timer"]),
    ],
)
def test_the_end_of_a_pipeline_and_a_scheduled_job_are_writes(command, shown):
    assert Session().run(command).shown("write") == shown
