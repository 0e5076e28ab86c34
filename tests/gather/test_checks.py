import pytest

from tests.gather.session import Session

FAILED = """\
E       assert 1351 == 1350
FAILED tests/test_cart.py::test_discount - assert 1351 == 1350
1 failed, 4 passed in 0.12s
"""
PASSED = "5 passed in 0.10s\n"
SHOWN = "`pytest tests/test_cart.py`: test_discount: assert 1351 == 1350"
TYPE_ERROR = "src/cart.ts(4,7): error TS2322: Type 'string' is not assignable to type 'number'.\n"
GO_FAILED = "--- FAIL: TestTotal (0.00s)\n    cart_test.go:9: got 2\nFAIL\nFAIL\tshop/cart\t0.01s\nFAIL\n"
GO_PASSED = "ok  \tshop/cart\t0.01s\n"
JEST_FAILED = "FAIL src/cart.test.js\n  ● cart › adds up\nTests:       1 failed, 3 passed, 4 total\n"
JEST_PASSED = "Tests:       4 passed, 4 total\n"
UNFORMATTED = "[warn] a.js\n[warn] b.js\n[warn] Code style issues found in 2 files. Run Prettier with --write to fix."
CONFLICT = "CONFLICT (content): Merge conflict in shop/cart.py\nerror: could not apply 1a2b3c4... Add discounts\n"


def failing():
    return Session().run("pytest tests/test_cart.py", FAILED, 1)


def test_runs_and_edits_are_counted():
    session = failing().touch("shop/tax.py").run("timeout 9 pytest tests/test_cart.py -x | tail -5", FAILED)
    session.touch("shop/cart.py").touch("NOTES.md").touch("/tmp/probe.py")
    typed = SHOWN.replace("pytest tests/test_cart.py", "timeout 9 pytest tests/test_cart.py -x")
    assert session.shown("failure") == [f"{typed} (2 runs; cart.py edited since)"]
    assert session.facts("failure")[0].repeats == 2


@pytest.mark.parametrize("name", ["requirements.txt", "CMakeLists.txt", "constraints-dev.txt", "expected.txt"])
def test_a_text_file_that_a_check_may_read_counts_as_edited(name):
    assert failing().touch(name).shown("failure") == [f"{SHOWN} ({name} edited since)"]


@pytest.mark.parametrize("path", ["README.MD", "docs/guide.adoc", "docs/index.rst", "LICENSE.txt", "shop/notes.txt"])
def test_documentation_does_not_count_as_edited(path):
    assert failing().touch(path).shown("failure") == [SHOWN]


def test_a_count_of_errors_does_not_lose_the_language_of_a_script():
    session = Session().run("npm run lint | grep -c error", "3\n").run("ruff check", "All checks passed!\n")
    assert session.shown("failure") == ["`npm run lint`: 3 errors"]


def test_an_edit_earlier_in_the_same_script_is_not_since():
    assert Session().run("sed -i s/a/b/ cart.py && pytest tests/test_cart.py", FAILED, 1).shown("failure") == [SHOWN]


@pytest.mark.parametrize(
    "command",
    [
        "pytest", "pytest tests/", "cd tests && pytest", "make test", "timeout 60 poetry run pytest | tail -1",
        "bash -lc 'pytest -q'", "pytest tests/test_cart.py::test_discount", "pytest -k discount", "pytest --lf",
        "docker compose exec web pytest", "pytest > log.txt 2>&1; tail -3 log.txt", "tox",
    ],
)  # fmt: skip
def test_a_run_that_takes_in_the_failing_test_retires_it(command):
    [fact] = failing().run(command, PASSED).facts("failure")
    assert fact.retired.endswith("passed")


@pytest.mark.parametrize(
    ("command", "output", "code"),
    [
        ("pytest tests/test_tax.py", PASSED, 0),
        ("pytest tests/test_cart.py::test_empty", PASSED, 0),
        ("pytest tests/test_cart.py -k empty", PASSED, 0),
        ("pytest -k 'not discount'", PASSED, 0),
        ("pytest --ignore tests/test_cart.py", PASSED, 0),
        ("pytest --deselect tests/test_cart.py::test_discount", PASSED, 0),
        ("pytest --collect-only", "5 tests collected in 0.01s", 0),
        ("pytest", "5 skipped in 0.01s", 0),
        ("cd ../other && pytest", PASSED, 0),
        ("ruff check .", "All checks passed!", 0),
        ("mypy .", "Success: no issues found in 3 source files", 0),
        ("make build", "", 0),
        ("make check", "All checks passed!", 0),
        ("npm test", JEST_PASSED, 0),
        ("pytest | head -2", "collected 5 items\ntests/test_cart.py ..", 0),
        ("pytest > /dev/null; true", "", 0),
        ("pytest &", "", 0),
        ("timeout 5 pytest", "..", 124),
        ("pytest", "bash: pytest: command not found", 127),
        ("cd nowhere && pytest", "bash: cd: nowhere: No such file or directory", 1),
        ("git stash && pytest; git stash pop", PASSED, 0),
        ("cat old.log", PASSED, 0),
        ("echo pytest '5 passed in 0.10s'", PASSED, 0),
    ],
)
def test_anything_less_clears_nothing(command, output, code):
    assert failing().run(command, output, code).shown("failure")[0] == SHOWN


def test_an_interrupted_run_is_not_a_pass():
    session = failing().start(command="pytest").end("3 passed in 9.00s", "interrupted")
    assert (session.shown("failure"), session.shown("check")) == ([SHOWN], ["interrupted: `pytest`"])


def test_a_rejected_run_never_happened():
    assert Session().start(command="pytest").end("Not allowed.", "rejected").facts("failure") == []


def test_tests_that_pass_one_by_one_leave_the_rest():
    both = "FAILED tests/test_a.py::test_one - boom\nFAILED tests/test_b.py::test_two - bang\n2 failed in 0.1s"
    session = Session().run("pytest", both, 1).run("pytest tests/test_a.py", PASSED)
    assert session.shown("failure") == ["`pytest`: test_two in test_b.py"]
    assert session.run("pytest tests/test_b.py", PASSED).shown("failure") == []


def test_failures_that_were_cut_off_are_not_cleared_with_the_named_one():
    tail = "FAILED tests/test_a.py::test_one - boom\n7 failed in 0.1s"
    session = Session().run("pytest | tail -2", tail).run("pytest tests/test_a.py", PASSED)
    assert session.shown("failure") == ["`pytest`: 6 failing"]


def test_a_second_look_with_less_output_keeps_the_names():
    session = failing().run("pytest tests/test_cart.py | tail -1", "1 failed, 4 passed in 0.12s")
    assert session.shown("failure") == [f"{SHOWN} (2 runs)"]


@pytest.mark.parametrize(
    ("command", "output", "code"),
    [
        ("npx tsc --noEmit 2>&1 | grep 'error TS'", "", 1),
        ("npx tsc --noEmit | grep -c error", "0", 1),
        ("npx tsc --noEmit | grep error | wc -l", "   0", 0),
        ("npx tsc --noEmit | grep cart.ts", "", 1),
        ("npx tsc --noEmit | head -20", "", 0),
        ("npx tsc --noEmit | grep error || echo 'no error found'", "no error found", 0),
        ('npx tsc --noEmit > out.txt; echo "exit $?"', "exit 0", 0),
        ("pnpm typecheck | tail", "> shop@1.0.0 typecheck\n> tsc --noEmit\n", 0),
    ],
)
def test_a_fix_can_show_as_silence(command, output, code):
    assert Session().run("tsc --noEmit | head", TYPE_ERROR).run(command, output, code).shown("failure") == []


def test_silence_about_another_file_is_no_fix():
    session = Session().run("tsc | head", TYPE_ERROR).run("tsc | grep tax.ts", "", 1)
    assert (len(session.shown("failure")), session.shown("check")) == (1, [])


def test_errors_count_where_no_status_was_recorded():
    assert "cart.ts:4: TS2322" in Session().run("tsc", TYPE_ERROR).shown("failure")[0]


def test_a_chain_blames_the_command_that_failed():
    session = Session().run("ruff check . && pytest tests/test_cart.py && mypy .", "All checks passed!\n" + FAILED, 1)
    assert (session.shown("failure"), session.shown("check")) == ([SHOWN], ["passed: `ruff check .`"])


@pytest.mark.parametrize(
    ("script", "output", "blamed", "passed"),
    [
        ("npm run lint && npm test", JEST_FAILED, "`npm test`", "npm run lint"),
        ("npm run lint && npm test", "cart.js\n1:1  error  No debugger", "`npm run lint`", ""),
        ("npm run test:a && npm run test:b", f"> shop@1 test:b\n{JEST_FAILED}", "`npm run test:b`", "npm run test:a"),
        ("make build && make test", "boom\nmake: *** [Makefile:2: test] Error 1", "`make test`", "make build"),
        ("just build && just test", "boom", "`just build && just test`", ""),
    ],
)
def test_a_chain_of_scripts_is_followed_as_far_as_it_got(script, output, blamed, passed):
    session = Session().run(script, output, 1)
    assert [failure.partition(": ")[0] for failure in session.shown("failure")] == [blamed]
    assert session.shown("check") == [f"passed: `{passed}`"] * bool(passed)
    assert session.run(script).shown("failure") == []


def test_two_runs_of_one_tool_are_told_apart():
    session = Session().run("pytest tests/test_tax.py; pytest tests/test_cart.py", PASSED + FAILED, 1)
    assert session.shown("failure") == [SHOWN]


def test_a_search_that_fails_after_a_pass_is_no_failure():
    assert Session().run("pytest && grep -r TODO .", PASSED, 1).shown("failure") == []


def test_passing_tests_may_log_errors():
    assert Session().run("make test | tail", "Error: card declined\nERROR retrying\n" + PASSED).shown("failure") == []


def test_a_result_arrives_over_several_polls():
    first, rest = FAILED.rsplit("\n", 2)[:2]
    session = Session().background("pytest tests/test_cart.py", "7").start(polls="7").end(first, "running")
    assert session.shown("failure") == []
    assert session.start(polls="7").end(rest, "error", 1).shown("failure") == [SHOWN]


def test_a_notification_without_output_is_filled_in_from_the_jobs_file():
    session = Session().background("pytest tests/test_cart.py | tail", "job42")
    session.call_id = ""
    assert session.end(job="job42").shown("check") == []
    session.run("cat /tmp/tasks/job42.output", FAILED).run("tail -3 /tmp/tasks/job42.output", FAILED)
    assert session.shown("failure") == [SHOWN]


def test_a_log_is_read_later_and_an_old_one_is_not_believed():
    session = Session().run("pytest tests/test_cart.py > /tmp/run.log 2>&1", "", 1).run("tail /tmp/run.log", FAILED)
    assert session.shown("failure") == [SHOWN]
    assert session.run("pytest", PASSED).run("tail /tmp/run.log", FAILED).shown("failure") == []


@pytest.mark.parametrize(
    ("first", "output", "second", "later", "is_cleared"),
    [
        ("go test ./cart", GO_FAILED, "go test ./...", GO_PASSED, True),
        ("go test ./cart/tax", GO_FAILED, "go test ./cart", GO_PASSED, False),
        ("go test ./...", GO_FAILED, "go test ./... | grep ok", GO_PASSED, False),
        ("go test ./...", GO_FAILED, "go test ./... | head -1", GO_PASSED, False),
        ("go test ./...", GO_FAILED, "go test -run TestTotal ./cart", GO_PASSED, True),
        ("go test ./...", GO_FAILED, "go build ./...", "", False),
        ("go test -tags slow ./...", GO_FAILED, "go test ./...", GO_PASSED, False),
        ("go build ./...", "cart.go:3:1: undefined: x", "go test ./...", GO_PASSED, True),
        ("golangci-lint run", "cart.go:3:1: x is unused (unused)", "go test ./...", GO_PASSED, False),
        ("ruff check .", "cart.py:1:1: F401 `os` is unused\nFound 1 error.", "pytest", PASSED, False),
        ("ruff check .", "cart.py:1:1: F401 `os` is unused\nFound 1 error.", "ruff check cart.py", "", True),
        ("cargo fmt --check", "Diff in src/lib.rs:2:", "cargo fmt", "", True),
        ("cargo build", "error[E0425]: cannot find value `x`", "cargo fmt", "", False),
        ("npm run test:unit", JEST_FAILED, "npm test", JEST_PASSED, True),
        ("npm test", JEST_FAILED, "npm run test:unit", JEST_PASSED, False),
        ("npm run test:e2e", JEST_FAILED, "npm test", JEST_PASSED, False),
        ("npm test", JEST_FAILED, "npm run test:ci", JEST_PASSED, True),
        ("npm test", JEST_FAILED, "npx jest", JEST_PASSED, True),
        ("npm test", JEST_FAILED, "npm test -- tax", JEST_PASSED, False),
        ("pnpm --filter web test", JEST_FAILED, "cd apps/web && pnpm test", JEST_PASSED, True),
        ("pnpm --filter web test", JEST_FAILED, "pnpm --filter api test", JEST_PASSED, False),
        ("tsc", TYPE_ERROR, "npm run build", "> tsc && vite build\n✓ built in 1s", True),
        ("tsc", TYPE_ERROR, "npm run check", "> eslint .\n", False),
        ("./gradlew :app:test", "BUILD FAILED in 2s", "./gradlew check", "BUILD SUCCESSFUL in 2s", True),
        ("./gradlew :app:test", "BUILD FAILED in 2s", "./gradlew assemble", "BUILD SUCCESSFUL in 2s", False),
        ("make test", FAILED, "npm test", JEST_PASSED, False),
        ("make lint", "error: bad", "just lint", "", False),
        ("npm test", JEST_FAILED, "corepack pnpm test", JEST_PASSED, True),
        ("make test", FAILED, "just test", PASSED, True),
        ("go build ./...", "cart.go:3:1: undefined: x", "just lint && just test", f"0 issues.\n{GO_PASSED}", True),
        ("cargo build", "error[E0425]: cannot find value `x`", "make test", PASSED, False),
        ("go test ./...", GO_FAILED, "make test PKG=cart", f"--- PASS: TestTotal (0.00s)\n{GO_PASSED}", True),
        ("go test ./...", GO_FAILED, "go test -v ./tax", f"--- PASS: TestTotalTax (0.00s)\n{GO_PASSED}", False),
        ("npm test", JEST_FAILED, "npm test -- cart", f"✓ adds up (2 ms)\n{JEST_PASSED}", True),
        ("git commit -m x", TYPE_ERROR, "npx tsc", "", True),
        ("git commit -m x", TYPE_ERROR, "npx jest", JEST_PASSED, False),
        ("prettier -c .", UNFORMATTED, "prettier --write a.js b.js", "", True),
        ("prettier -c .", UNFORMATTED, "prettier --write a.js", "", False),
        ("pytest tests/test_cart.py", FAILED, "rm tests/test_cart.py", "", True),
        ("git rebase main", CONFLICT, "git rebase --continue", "Successfully rebased and updated", True),
        ("git rebase main", CONFLICT, "git rebase --abort", "", True),
        ("git rebase main", CONFLICT, "git status", "interactive rebase in progress; onto 1a2b3c4", False),
        ("gh pr checks 7", "lint\tfail\t9s\tlink", "gh pr checks 7", "lint\tpass\t9s\tlink", True),
        ("gh pr checks 7", "lint\tfail\t9s\tlink", "gh pr checks 8", "lint\tpass\t9s\tlink", False),
        ("gh pr checks 7", "lint\tfail\t9s\tlink", "gh pr checks 7", "a\tpass\t9s\nlint\tpending\t0", False),
        ("git commit -m x", "husky - pre-commit script failed (code 1)", "git commit -m x", "[main 1a2b3c4] x", True),
    ],
)
def test_what_answers_for_what(first, output, second, later, is_cleared):
    session = Session().run(first, output, 1)
    assert len(session.shown("failure")) == 1
    assert (session.run(second, later).shown("failure") == []) == is_cleared


def test_conflicts_name_their_files():
    shown = Session().run("git rebase main", CONFLICT, 1).shown("failure")
    assert shown == ["`git rebase main`: conflicts in shop/cart.py"]


def test_a_commit_with_nothing_in_it_is_no_failure():
    assert Session().run("git commit -m x", "nothing to commit, working tree clean", 1).facts("failure") == []


def test_an_unknown_checker_gives_its_error_line():
    session = Session().run("./scripts/run-tests.sh", "starting\nerror: the total is off by one\nbye", 2)
    assert session.shown("failure") == ["`./scripts/run-tests.sh`: error: the total is off by one"]


def test_an_unknown_program_is_known_by_what_it_prints():
    session = Session().run("devtool go", FAILED, 1)
    assert "test_discount" in session.shown("failure")[0]
    assert session.run("devtool go", PASSED).shown("failure") == []


def test_a_tool_that_runs_tests_is_a_check():
    session = Session().start("run_tests").end(FAILED)
    assert session.shown("failure") == ["`run_tests`: test_discount in test_cart.py: assert 1351 == 1350"]
    assert session.start("run_tests").end(PASSED).shown("failure") == []


def test_a_failing_test_is_found_in_the_middle_of_a_long_log():
    chatter = "=== RUN   TestOther\n--- PASS: TestOther (0.00s)\n" * 2000
    [failure] = (
        Session().run("go test -v", f"{chatter}--- FAIL: TestTotal (0.00s)\n{chatter}FAIL\n", 1).shown("failure")
    )
    assert failure == "`go test -v`: TestTotal"


def test_ci_says_when_newer_code_was_pushed():
    session = Session().run("gh pr checks 7", "lint\tfail\t9s\tlink", 1).run("git push")
    assert session.shown("failure") == ["`gh pr checks 7`: lint (pushed since)"]


def test_the_brief_form_keeps_the_suite_and_the_cause():
    wrapped = "Error: could not prepare the fixtures for this run, so it will go on without them: TypeError: no cart"
    [fact] = Session().run("jest", JEST_FAILED + wrapped, 1).facts("failure")
    assert fact.brief == "`jest`: cart › adds up: …TypeError: no cart"


def test_a_pass_says_when_it_is_out_of_date():
    session = Session().run("pytest tests/test_tax.py", PASSED).run("pytest", PASSED, time="2025-01-01T10:00:00Z")
    assert session.touch("shop/cart.py").shown("check") == ["passed: `pytest` (cart.py edited since)"]
    assert session.facts("check")[0].evidence.time == "2025-01-01T10:00:00Z"
    assert session.run("pytest tests/test_cart.py", FAILED, 1).shown("check") == []


def test_a_failure_outlasts_a_few_compactions_and_not_ten():
    session = failing().run("ruff check", "All checks passed!")
    assert session.compact(3).shown("failure")[0].startswith(SHOWN)
    assert (session.compact(7).shown("failure"), session.shown("check")) == ([], [])


def test_secrets_are_not_retained():
    token = "ghp_" + "a1" * 15
    session = Session().run(f"TOKEN={token} pytest --password hunter2go -k {token}", f"E   bad {token}\n" + FAILED, 1)
    assert token not in session.saved()
    assert "hunter2go" not in session.saved()


@pytest.mark.parametrize(
    ("filters", "is_cleared"),
    [
        ("grep -v TS2322", False), ("grep -vi 'not assignable'", False), ("grep --invert-match src/cart.ts", False),
        ("grep error | grep -v cart", False), ("rg -v error", False), ("sed /cart/d", False),
        ("grep -v '^$'", True), ("grep -v warning", True), ("grep -v vendor/", True),
        ("grep error | grep -v vendor/", True),
    ],
)  # fmt: skip
def test_a_filter_that_may_hide_the_error_proves_nothing(filters, is_cleared):
    session = Session().run("tsc", TYPE_ERROR, 2).touch("src/cart.ts").run(f"tsc 2>&1 | {filters}", "", 1)
    assert (session.shown("failure") == []) == is_cleared


def test_a_filtered_run_is_never_called_a_pass():
    assert Session().run("tsc | grep -v legacy/", "").shown("check") == []


@pytest.mark.parametrize("command", ["nox -s tests", "./gradlew check -x lint", "uv run --extra db pytest -q -x"])
def test_a_command_is_shown_as_it_was_typed(command):
    assert Session().run(command, FAILED, 1).shown("failure")[0].startswith(f"`{command}`: ")


def test_two_runners_scripts_of_one_name_fail_apart():
    assert len(Session().run("make test", FAILED, 2).run("npm test", JEST_FAILED, 1).shown("failure")) == 2


@pytest.mark.parametrize(
    ("first", "output", "edited", "then", "later", "is_gone"),
    [
        ("npm run check", TYPE_ERROR, "src/cart.ts", "npx tsc src/cart.ts", "", True),
        ("npm run check", TYPE_ERROR, "src/cart.ts", "npx tsc src/tax.ts", "", False),
        ("tsc", TYPE_ERROR, "src/cart.ts", "git commit -am x", "[main 1a2b3c4] x", True),
        ("tsc", TYPE_ERROR, "src/tax.ts", "git commit -am x", "[main 1a2b3c4] x", False),
        ("pytest", FAILED, "tests/test_cart.py", "git commit -am x", "[main 1a2b3c4] x", False),
        ("gh pr checks 7", "lint\tfail\t9s\tlink", "cart.py", "git push", "", True),
    ],
)
def test_a_failure_that_was_likely_fixed_is_left_out(first, output, edited, then, later, is_gone):
    session = Session().run(first, output, 1).touch(edited).run(then, later)
    assert (session.shown("failure") == []) == is_gone


@pytest.mark.parametrize(
    ("command", "output", "error"),
    [
        (
            "prettier -c .",
            UNFORMATTED,
            "a.js: [warn] Code style issues found in 2 files. Run Prettier with --write to fix.",
        ),
        ("yarn lint", "2 files are untidy\nDone in 1.2s", "2 files are untidy"),
        ("./check.sh", "totals differ\n/tmp/run/report.html", "totals differ"),
        (
            "go test -v",
            "=== RUN TestA\na_test.go:3: want 2, got 1\na_test.go:9: done\n--- FAIL: TestA",
            "want 2, got 1",
        ),
    ],
)
def test_the_excerpt_is_the_error(command, output, error):
    assert Session().run(command, output, 1).shown("failure")[0].endswith(error)


def test_a_mistyped_package_is_no_failing_test():
    output = "stat /srv/shop/nope: directory not found\nFAIL\t./nope [setup failed]\nFAIL"
    assert Session().run("go test ./nope", output, 1).run("go test ./cart", GO_PASSED).shown("failure") == []


def test_a_pass_is_minor_once_it_spares_no_run():
    session = Session().run("pytest", PASSED)
    assert not session.facts("check")[0].minor
    assert session.touch("cart.py").facts("check")[0].minor == "files were edited since"


def test_an_old_failure_says_how_old_it_is():
    session = failing()
    for _ in range(6):
        session.say("And?")
    assert session.shown("failure") == [f"{SHOWN} (6 turns ago)"]


@pytest.mark.parametrize("rehearsal", ["make -n test", "make test --dry-run"])
def test_a_rehearsal_is_no_pass(rehearsal):
    session = Session().run("make test", FAILED, 2).run(rehearsal, "pytest tests\n")
    assert [fact.text[:11] for fact in session.facts("failure") if not fact.retired] == ["`make test`"]


@pytest.mark.parametrize(
    ("command", "output", "rerun", "passed"),
    [
        ("ruff check", "a.py:1:1: F821 Undefined name\nFound 1 error.", "--ignore F821", "All checks passed!"),
        ("cargo test", "test total ... FAILED\ntest result: FAILED. 0 passed; 1 failed", "--no-run", "Finished"),
    ],
)
def test_a_rerun_that_is_told_not_to_look_clears_nothing(command, output, rerun, passed):
    assert len(Session().run(command, output, 1).run(f"{command} {rerun}", passed).shown("failure")) == 1


@pytest.mark.parametrize(("then", "left"), [("git status", [SHOWN]), ("git stash pop", []), ("git pull", [])])
def test_a_pass_while_the_work_is_stashed_clears_nothing(then, left):
    session = failing().run("git stash", "Saved working directory and index state WIP")
    assert session.run(then).run("pytest", PASSED).shown("failure") == left
