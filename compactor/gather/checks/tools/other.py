"""Ruby, a few more languages, and the checks that git and GitHub make."""

from compactor.gather.checks.tool import Tool

_FAILED_HOOK = r"([^.].{0,80}?)\.{3,}+Failed$"

TOOLS = (
    Tool(
        "rspec", "test", "ruby", "rspec",
        cues=(" example", "rspec ./"),
        failed=r"\d+ examples?, ([1-9]\d*) failures?|\d+ examples?, .* errors? occurred outside",
        passed=r"[1-9]\d* examples?, 0 failures",
        test=r"rspec '?\./\S+ # (.*)",
        error=(r"(expected:? .*)", r"(\w*Error:.*)", r"Failure/Error: (.+)"),
        filters="-e --example -t --tag",
        valued="-f --format --seed -r --require",
        never="--dry-run",
    ),
    Tool(
        "minitest", "test", "ruby", "rails test",
        cues=(" assertions, ",),
        failed=r"\d+ (?:runs|tests), \d+ assertions, (?:([1-9]\d*) failures|0 failures, ([1-9]\d*) errors)",
        passed=r"[1-9]\d* (?:runs|tests), \d+ assertions, 0 failures, 0 errors",
        test=r"([\w:]+#test_[^\s:]+)(?: \[.*\])?:$",
        error=(r"(Expected\b.*)", r"([\w:]*Error: .*)"),
        filters="-n --name",
    ),
    Tool(
        "rubocop", "lint", "ruby", "rubocop, standardrb",
        cues=(" inspected, ", ".rb:"),
        failed=r"\d+ files? inspected, (\d+) offenses? detected(?!, \1 offenses? corrected)",
        passed=r"\d+ files? inspected, (?:no offenses|(\d+) offenses? detected, \1 offenses? corrected)",
        error=(r"(\S+:\d+):\d+: [CWEF]: (?!\[Corrected)(?:\[Correctable\] )?(.*)",),
        filters="--only",
        valued="-c --config -f --format",
    ),
    Tool(
        "phpunit", "test", "php", "phpunit, pest, artisan test",
        cues=("Assertions: ", " assertion"),
        failed=r"FAILURES!|ERRORS!|Tests: +(\d+) failed",
        passed=r"OK \(\d+ tests?|Tests: +\d+ passed",
        test=r"\d+\) ([\w\\]+::\w+)",
        error=(r"(Failed asserting .*)",),
        filters="--filter --testsuite --group",
    ),
    Tool(
        "mix test", "test", "elixir", "mix test",
        cues=(" failure",),
        failed=r"(?:\d+ \w+, )*\d+ tests?, ([1-9]\d*) failures?",
        passed=r"(?:\d+ \w+, )*\d+ tests?, 0 failures",
        test=r"\d+\) test (.*) \(\S+\)$",
        error=(r"\*\* (\(.*)",),
        filters="--only",
        switches="--stale",
    ),
    Tool(
        "dart test", "test", "dart", "dart test, flutter test",
        cues=("tests passed!", "tests failed.", " [E]"),
        failed=r"\d+:\d+ .*Some tests failed",
        passed=r"\d+:\d+ .*All tests passed",
        test=r"\d+:\d+ [-+~\d ]+: (.*) \[E\]$",
        error=(r"(Expected: .*)",),
        filters="--name --plain-name",
    ),
    Tool("shellcheck", "lint", "shell", "shellcheck", cues=(" SC",), fault=r"\^-*\^? (SC\d+.*)", valued="-S -s -e"),
    Tool(
        "pre-commit", "lint", "", "pre-commit run, prek run",
        cues=("..Failed", "..Passed"),
        passed=r".*\.\.Passed$",
        piecemeal=True,
        test=_FAILED_HOOK,
        valued="--hook-stage -c --from-ref --to-ref",
    ),
)  # fmt: skip

# These are called and judged in their own ways; see repository.py.
HOOK = Tool(
    "git hook", "hook", "", "",
    cues=("husky - ", "pre-commit", "pre-push", "..Failed", "🥊"),
    failed=r"husky - \S+ (?:script failed|hook exited)|.{0,40}\bpre-(?:commit|push)(?: hook)? failed|🥊 (?!lefthook)",
    test=_FAILED_HOOK,
)  # fmt: skip
MERGE = Tool(
    "git merge", "merge", "", "",
    cues=("CONFLICT (", "is now empty"),
    failed=r"The previous cherry-pick is now empty",
    test=r"CONFLICT \([^)]*\): (?:Merge conflict in (.+)|(\S+))",
)  # fmt: skip
CI = Tool(
    "gh", "ci", "", "",
    cues=("\tfail\t", "\tpass\t", "X ", "✓ ", "##[error]", "completed with"),
    failed=r"X \S+ .* · \d+|Run .* completed with 'failure'|##\[error\]",
    passed=r"[^\t]+\tpass\t|✓ \S+ .* · \d+|Run .* completed with 'success'",
    test=r"([^\t]+)\tfail\t|X (.+) in \d\w+ \(ID \d+\)",
    error=(r"##\[error\](?!Process completed)(.*)",),
)  # fmt: skip
