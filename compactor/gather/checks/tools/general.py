"""What holds for any tool. Patterns are matched at the start of a line, as in the tables."""

# What is put before each line by CI logs, turbo, pnpm, Docker, `grep -n` and tools that read files.
PREFIX = (
    r"\n(?:[^\t\n]{1,100}+\t[^\t\n]{1,200}+\t\d{4}-\d\d-\d\dT[\d:.]{8,20}Z "
    r"|[@\w/.-]{1,60}+:(?:test|build|lint|check|type)[\w:-]{0,30}: "
    r"|[\w/-]{1,60}+ (?:test|build|lint|typecheck): "
    r"|#\d{1,3} \d{1,5}\.\d{1,3} "
    r"|\d{1,6}[:-](?=\D)| {0,6}\d{1,6}[→\t])"
)

# A script runner says that its script failed.
RUNNER_FAILED = (
    r"npm (?:ERR!|error) (?:Lifecycle script|Test failed|code ELIFECYCLE|command failed)"
    r"|ELIFECYCLE |ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL|error Command failed with exit|error: script \".*\" exited with"
    r"|g?make(?:\[\d+\])?: \*\*\* .*Error \d|error: Recipe .* failed|rake aborted!|task: Failed to run task"
    r"|(?:\[\S*\] )?ERROR task failed|ERROR +run failed: command"
)
NOISE = rf"{RUNNER_FAILED}|npm |[>$] |\[\S*\] \$ |Exit (?:code|status)|Node\.js v|at |\W*$"

LIKELY_FAILED = (
    r"Traceback \(most recent call|(?:FAIL(?:ED)?|ERROR)\b|(?:[Ee]rror|panic|fatal)(?:\[\w+\])?:"
    r"|.*\b[1-9]\d* (?:tests? )?failed\b|\w+Error: |\S{1,300}:\d+(?::\d+)?:? (?:\[?error|[A-Z]{1,4}\d{3})"
)

# Lines that say what is wrong, the best first.
ERRORS = (
    r"((?:\w+\.)*\w+(?:Error|Exception)\b(?: \[\w+\])?: .*)",
    rf"(?!{NOISE})(.*\b(?:[Ee]rror|ERROR|panic|fatal)(?:\[\w+\])?: .*)",
    r"(\S{1,300}:\d+(?::\d+)?:? (?:\[?error|[A-Z]{1,4}\d{3}).*)",
    rf"(?!{NOISE})(.*(?:\bFAIL|(?<!\b0 )\b[Ff]ailed\b|✗|✘|❌|\bERROR\b|[Cc]annot |not found|not allowed).*)",
)

# The command was mistyped or the tool is missing, which says nothing about the code.
DID_NOT_START = (
    r".*: (?:command )?not found(?:$|: \S+$)|\S+: No module named \w+$|.*No rule to make target|.*is not recognized as"
    r"|npm (?:ERR!|error) (?:Missing script|code ENOENT)|.*ERR_PNPM_NO_SCRIPT|No projects matched the filters"
    r"|error: (?:Failed to spawn|Script not found|unexpected argument|unknown option|could not find `Cargo)"
    r"|ERROR: (?:file or directory )?not found|.*error: unrecognized arguments|go: cannot find main module"
    r"|stat .*: directory not found|\S+: (?:line \d+: |\d+: )?\S+: No such file or directory$|.*can't open file"
)
NO_TESTS = (
    r"=* ?no tests ran|=* ?(?:\d+ (?:skipped|deselected|warnings?),? )+in \d|No tests? (?:files )?found|Ran 0 tests"
    r"|ok\s.*\[no tests to run\]|test result: ok\. 0 passed.* [1-9]\d* filtered out"
    r"|Tests:? +\d+ skipped(?:, \d+ total| \()|No projects matched the filters"
)
