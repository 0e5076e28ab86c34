from compactor.gather.checks.tool import Tool

_THROWN = r"((?:\w*Error|Exception)(?: \[\w+\])?: .*)"
_UNRESOLVED = r".*?((?:Could not resolve|Rollup failed) .*)"
_SCRIPT = r"\S+\.[cm]?[jt]sx?"


def _join_mocha_names(lines: list[str]) -> list[str]:
    """After the summary, a failing test's suites and name take a line each, and the last ends in a colon."""
    start = next((at for at, line in enumerate(lines) if line.endswith(" failing")), None)
    if start is None:
        return lines
    joined = lines[start:]
    for at, line in enumerate(lines[start:]):
        if line.partition(") ")[0].isdigit():
            parts = joined[at : at + 6]
            end = next((count for count, part in enumerate(parts, 1) if part.endswith(":")), 1)
            joined[at] = " › ".join(parts[:end]).removesuffix(":")
    return joined


TOOLS = (
    Tool(
        "jest", "test", "javascript", "jest, react-scripts test",
        cues=("Tests:", "Test Suites:", "● ", "FAIL ", "✕ "),
        failed=r"Tests: +(\d+) failed|Test Suites: +\d+ failed|FAIL \S+\.[cm]?[jt]sx?(?: \(.*\))?$",
        passed=r"Tests: +(?:\d+ (?:skipped|todo), )*\d+ passed",
        test=r"● (?!Console|Test suite failed|Validation|Deprecation)(.+)|✕ (.+?)(?: \(\d+ m?s\))?$",
        error=(r"(Expected\b[^:]*: .*)", _THROWN, r"(Cannot find module .*|expect\(.*)"),
        filters="-t --testNamePattern --testPathPattern --testPathPatterns --selectProjects --shard",
        excludes="--testPathIgnorePatterns",
        switches="-o --onlyChanged",
        valued="-c --config --maxWorkers -w --testTimeout --reporters",
        never="--listTests --showConfig",
    ),
    Tool(
        "vitest", "test", "javascript", "vitest run, vitest",
        cues=("Test Files ", "Tests ", "FAIL "),
        failed=rf"Tests +(\d+) failed|Test Files +\d+ failed|FAIL +(?:\S+ +)?{_SCRIPT} \[ ",
        passed=r"(?:Tests|Test Files) +\d+ passed",
        test=rf"FAIL +(?:\S+ +)?({_SCRIPT} > .+)|× (.+?)(?: \d+ms)?$",
        error=(_THROWN, r"→ (.*)"),
        filters="-t --testNamePattern --project --shard",
        excludes="--exclude",
        switches="--changed",
        valued="-c --config --reporter --pool --environment --testTimeout",
    ),
    Tool(
        "mocha", "test", "javascript", "mocha",
        cues=(" passing", " failing"),
        failed=r"(\d+) failing$",
        passed=r"\d+ passing\b",
        piecemeal=True,
        test=r"\d+\) (?!\[)(.*[^:])$",
        prepare=_join_mocha_names,
        error=(_THROWN,),
        filters="-g --grep -f --fgrep",
        valued="-r --require -R --reporter -t --timeout --config",
    ),
    Tool(
        "node:test", "test", "javascript", "node --test, tsx --test, tap, ava",
        cues=("# fail", "ℹ fail", "not ok ", "✖ failing"),
        failed=r"[#ℹ] fail ([1-9]\d*)",
        passed=r"[#ℹ] fail 0",
        test=r"not ok \d+ (?:- )?(?!.*# TODO)(.+)|✖ (.+) \([\d.]+ms\)$",
        error=(_THROWN, r"error: ['\"](.*)['\"]", r"(\S+ [!=]== \S+)$"),
        filters="--test-name-pattern",
        valued="--import --require --test-reporter",
    ),
    Tool(
        "bun test", "test", "javascript", "bun test",
        cues=(" fail\n", "(fail)"),
        failed=r"([1-9]\d*) fail$",
        passed=r"0 fail$",
        test=r"\(fail\) (.+?)(?: \[[\d.]+m?s\])?$",
        error=(r"(Expected\b[^:]*: .*)", r"error: (.*)", _THROWN),
        filters="-t --test-name-pattern",
        valued="--timeout --preload",
    ),
    Tool(
        "playwright", "test", "javascript", "playwright test",
        cues=(" passed (", " failed\n", " › "),
        failed=r"(\d+) failed$",
        passed=r"\d+ passed \([\d.]+m?[sm]\)",
        piecemeal=True,
        test=rf"(?:\d+\) (?:\[[^\]]+\] › )?|\[[^\]]+\] › )({_SCRIPT}:\d+:\d+ › .+?)[ ─]*$",
        error=(r"(Test timeout .*|TimeoutError: .*|Expected\b[^:]*: .*)", _THROWN),
        filters="-g --grep --project --shard",
        excludes="--grep-invert",
        valued="-c --config --reporter --workers --timeout --retries",
        never="--list",
    ),
    Tool(
        "deno test", "test", "javascript", "deno test",
        cues=(" passed | ",),
        failed=r"FAILED \| \d+ passed.* \| (\d+) failed",
        passed=r"ok \| \d+ passed",
        test=r"(.+?) \.\.\. FAILED",
        error=(r"error: (\w*Error.*)",),
        filters="--filter",
    ),
    Tool(
        "tsc", "types", "javascript", "tsc, vue-tsc, tsgo, deno check",
        cues=("error TS", "Found "),
        failed=r"Found (\d+) errors? in (?:\d+ files\.|the same file|\S+:\d+$)",
        fault=r"(?=.*TS\d)(\S.*?[(:]\d+)[,:]\d+(?:\):| -) error (TS\d+: .*)|error (TS\d+: .*)",
        filters="-p --project",
        valued="--outDir --target --module --lib --moduleResolution --jsx --pretty",
        never="--init --showConfig -v",
    ),
    Tool(
        "svelte-check", "types", "javascript", "svelte-check",
        cues=("svelte-check found", " COMPLETED "),
        failed=r"svelte-check found ([1-9]\d*) error|\d+ COMPLETED \d+ FILES ([1-9]\d*) ERRORS",
        passed=r"svelte-check found 0 errors|\d+ COMPLETED \d+ FILES 0 ERRORS",
        error=(_THROWN, r"\d+ ERROR (.*)"),
        valued="--tsconfig --threshold --output",
    ),
    Tool(
        "eslint", "lint", "javascript", "eslint, next lint, stylelint",
        cues=(" problem", "  error  ", "  Error: ", "ESLint"),
        failed=r"✖ \d+ problems? \(([1-9]\d*) errors?|ESLint found too many warnings",
        passed=r"✖ \d+ problems? \(0 errors|✔ No ESLint warnings",
        fault=r"(\d+):\d+ +(?:error|Error:) +(.*)",
        valued="-c --config --ext --max-warnings -f --format",
    ),
    Tool(
        "biome", "lint", "javascript", "biome check, biome lint, biome ci, oxlint, deno lint",
        cues=("Checked ", " warnings and ", " warning and ", "━━\n"),
        failed=r"Found (\d+) errors?\.$|Found \d+ warnings? and ([1-9]\d*) error",
        passed=r"Checked \d+ files? in |Found \d+ warnings? and 0 errors",
        piecemeal=True,
        fault=r"[×✖] (?!Some \w+ were emitted|\d+ problem)(.*)",
    ),
    Tool(
        "prettier", "lint", "javascript", "prettier --check, prettier -c",
        cues=("Prettier",),
        failed=r"\[warn\] Code style issues found(?: in (\d+) files)?",
        passed=r"All matched files use Prettier",
        error=(r"(\[(?:warn|error)\] .*)",),
        fixed_by="prettier --write, prettier -w",
    ),
    Tool(
        "bundler", "build", "javascript",
        "vite build, next build, nuxt build, astro build, ng build, webpack, esbuild, rollup, tsup, bun build",
        cues=("built in", "uild failed", "ompile", "error during build", "[ERROR]", "Build error"),
        failed=r"error during build|Failed to compile|[✗x] Build failed"
        r"|> Build error occurred|webpack .* with \d+ error",
        passed=r"✓ built in |✓ Compiled successfully|webpack .* compiled successfully",
        fault=r"✘ \[ERROR\] (.*)",
        error=(r"(Type error: .*|Module not found: .*|\[vite\S*\]:? .*)", _UNRESOLVED, _THROWN),
    ),
)  # fmt: skip
