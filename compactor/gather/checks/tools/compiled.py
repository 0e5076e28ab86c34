"""Go, Rust, the JVM, .NET, Swift and C."""

import re

from compactor.gather.checks.tool import Tool

_GO_FAULT = r"(?:vet: )?(?:\./)?(\S+\.go:\d+):\d+: (.*)"
_RUST_FAULT = r"(error\[E\d+\]: .*)"
_RUST_ERROR = r"error: (?!could not compile|test failed|aborting due|\d+ targets? failed)(.*)"
_CARGO_VALUED = "--features -F --target --manifest-path -j --jobs --profile --message-format --test-threads -D -A -W"
_JVM_FAULT = (
    r"(?:\[ERROR\] |e: (?:file://)?)?(\S+\.(?:java|kt|scala):\[?\d+)(?:[,:]\d+\]?)?(?:: error:)? (?!warning)(.*)"
)
_JVM_THROWN = r"(?:\w+\.)*(\w+(?:Error|Exception|Failure)\b.*)"
_MAVEN_FAILED = r"(?:\[\w+\] )?BUILD FAILURE|\[ERROR\] Failed to execute goal"
_DOTNET_FAULT = r"(\S.*?\(\d+),\d+\): error (\w+\d+: .*?)(?: \[\S+\])?$"
_CLANG_FAULT = r"(\S.*?\.(?:swift|mm?|[ch](?:pp|xx)?|cc):\d+):\d+: (?:fatal )?error: (.*)"
_XCODE_VALUED = "-scheme -project -workspace -destination -configuration -sdk -derivedDataPath -c --package-path"


def _go_culprit(lines: list[str]) -> list[str]:
    """Logs and errors look alike. The last that the first failing test printed is likeliest to be its error."""
    fail = next((at for at, line in enumerate(lines) if line.startswith("--- FAIL")), None)
    others = [line for line in lines if not re.match(r"\S+_test\.go:\d+: ", line)]
    if fail is None:
        return others
    marks = [at for at, line in enumerate(lines) if line.startswith(("--- ", "=== ", "FAIL", "ok "))]
    while lines[fail + 1 : fail + 2] and lines[fail + 1].startswith("--- FAIL"):
        fail += 1
    own = lines[fail + 1 : next((at for at in marks if at > fail), len(lines))]
    if not own:  # with -v, it comes before
        started = (at for at in reversed(marks) if at < fail and lines[at].startswith("=== "))
        own = lines[next(started, fail) : fail]
    logged = [line for line in own if re.match(r"\S+_test\.go:\d+: ", line)]
    return logged[-1:] + own or others


TOOLS = (
    Tool(
        "go test", "test", "go", "go test, gotestsum, ginkgo",
        cues=("FAIL", "ok  ", "PASS", ".go:", "DONE "),
        failed=r"FAIL(?:\s+\S+\s+(?:[\d.]+s|\[\w+ failed\]))?$|DONE \d+ tests.* (\d+) failures?",
        passed=r"ok\s+\S+\s+(?:[\d.]+s|\(cached\))(?!.*no tests to run)|PASS$|DONE \d+ tests(?:, \d+ skipped)? in",
        piecemeal=True,
        test=r"--- FAIL: (\S+)",
        error=(r"(panic: .*)", _GO_FAULT, r"Error:\s+(.*)", r"(\S+_test\.go:\d+): (.+)", r".*(import cycle .*)"),
        explain=_go_culprit,
        filters="-run",
        excludes="-skip",
        includes="-tags",
        switches="-short",
        valued="-count -timeout -p -parallel -coverprofile -bench --format",
        never="-list",
    ),
    Tool("go build", "build", "go", "go build, go install", cues=(".go:",), fault=_GO_FAULT, valued="-o -tags"),
    Tool("go vet", "lint", "go", "go vet, staticcheck", cues=(".go:",), fault=_GO_FAULT, valued="-tags"),
    Tool(
        "golangci-lint", "lint", "go", "golangci-lint run",
        cues=(".go:", " issues"),
        failed=r"([1-9]\d*) issues:",
        passed=r"0 issues\.",
        fault=_GO_FAULT,
        valued="-c --config --timeout",
    ),
    Tool(
        "cargo test", "test", "rust", "cargo test, cargo t, cargo nextest run",
        cues=("test result:", "FAILED", "error", "Summary [", "panicked at"),
        failed=r"test result: FAILED\. \d+ passed; (\d+) failed|error: (?:could not compile|test (?:run )?failed)",
        piecemeal=True,
        passed=r"test result: ok\. (?:[1-9]|.* 0 filtered out)"
        r"|Summary \[.*\] [1-9]\d* tests? run: \d+ passed(?!.*failed)",
        test=r"test (\S+)(?: - .*)? \.\.\. FAILED|---- (\S+) stdout ----|(\S+) --- FAILED|FAIL \[.*?\] .* (\S+)$",
        fault=_RUST_FAULT,
        error=(r"thread '.*panicked at (.*)", r"(assertion .*)", _RUST_ERROR),
        filters="-p --package --test --bin -E",
        excludes="--skip --exclude",
        switches="--lib --doc --bins --ignored",
        valued=_CARGO_VALUED,
        never="--list",
    ),
    Tool(
        "cargo build", "build", "rust", "cargo build, cargo b, cargo check, cargo c, rustc",
        cues=("error", "Finished "),
        failed=r"error: could not compile(?:.* due to (\d+) previous)?",
        passed=r"Finished .*target\(s\) in",
        fault=_RUST_FAULT,
        error=(_RUST_ERROR,),
        filters="-p --package --bin --example",
        valued=_CARGO_VALUED,
    ),
    Tool(
        "clippy", "lint", "rust", "cargo clippy",
        cues=("error", "Finished "),
        failed=r"error: could not compile(?:.* due to (\d+) previous)?",
        passed=r"Finished .*target\(s\) in",
        fault=_RUST_FAULT,
        error=(_RUST_ERROR,),
        filters="-p --package",
        valued=_CARGO_VALUED,
    ),
    Tool(
        "rustfmt", "lint", "rust", "cargo fmt --check, rustfmt --check",
        cues=("Diff in ",),
        fault=r"(Diff in .*?):?$",
        fixed_by="cargo fmt, rustfmt",
    ),
    Tool(
        "maven test", "test", "jvm", "mvn test, mvn verify, mvn package, mvn install",
        cues=("BUILD ", "Tests run:", "[ERROR]"),
        failed=rf"{_MAVEN_FAILED}|\[ERROR\] Tests run: \d+, Failures: \d+, Errors: \d+",
        passed=r"(?:\[INFO\] )?BUILD SUCCESS$|\[INFO\] Tests run: [1-9]\d*, Failures: 0, Errors: 0, Skipped: \d+$",
        test=r"\[ERROR\] +(?!Tests run)([\w.$]+)\S* +(?:-- )?Time elapsed.*<<<|\[ERROR\] +([A-Z]\w*\.\w+):\d+[ -]",
        fault=_JVM_FAULT,
        error=(r"\[ERROR\] +[A-Z]\w*\.\w+:\d+ (?:» )?(.*)", _JVM_THROWN),
        never="-DskipTests -Dmaven.test.skip",
        filters="-Dtest -Dit.test -pl --projects",
        valued="-f -P -T -s",
    ),
    Tool(
        "maven", "build", "jvm", "mvn compile, mvn test-compile, mvn package, mvn install, mvn verify, javac, kotlinc",
        cues=("BUILD ", "[ERROR]", ": error: "),
        failed=_MAVEN_FAILED,
        passed=r"(?:\[INFO\] )?BUILD SUCCESS$",
        fault=_JVM_FAULT,
        filters="-pl --projects",
        valued="-f -P -T -s -d -cp",
    ),
    Tool(
        "gradle", "test", "jvm", "",  # called by task, like a script runner
        cues=("BUILD ", "FAILED", "FAILURE: ", "e: "),
        failed=r"BUILD FAILED|FAILURE: Build|\d+ tests? completed, (\d+) failed|> Task \S+ FAILED",
        passed=r"BUILD SUCCESSFUL",
        test=r"([\w.$]+ > .+?)(?:\(\))? FAILED$",
        fault=_JVM_FAULT,
        error=(_JVM_THROWN, r"(Execution failed for task .*)"),
    ),
    Tool(
        "sbt", "test", "jvm", "sbt test, sbt testOnly",
        cues=("[success]", "[error]", "*** FAILED"),
        failed=r"\[error\] (?:Failed tests|\(.*\) |Total time)",
        passed=r"\[success\] Total time",
        test=r"\[info\] +- (.+) \*\*\* FAILED",
        error=(r"\[error\] (\S+\.scala:\d+):\d+: (.*)",),
    ),
    Tool(
        "dotnet test", "test", "dotnet", "dotnet test",
        cues=("Failed", "Passed!", "Test summary:", "): error ", "Test Run "),
        failed=r"Failed! +- Failed: +(\d+)|Test summary: total: \d+[,;] failed: ([1-9]\d*)|Test Run Failed",
        piecemeal=True,
        passed=r"Passed! +- Failed: +0|Test summary: total: [1-9]\d*[,;] failed: 0|Test Run Successful",
        test=r"Failed (\S.*?) \[[<\d][^\]]*s\]$",
        fault=_DOTNET_FAULT,
        error=(r"(Expected\b.*)", r"(Assert\.\w+.*|System\.\S*Exception.*)",),
        filters="--filter",
        valued="-c --configuration -f --framework -v --verbosity -l --logger",
        never="--list-tests",
    ),
    Tool(
        "dotnet build", "build", "dotnet", "dotnet build, dotnet publish, msbuild",
        cues=("Build ", "): error ", "Error(s)"),
        failed=r"Build FAILED|Build failed with (\d+) error|([1-9]\d*) Error\(s\)",
        passed=r"Build succeeded|0 Error\(s\)",
        fault=_DOTNET_FAULT,
        valued="-c --configuration -f --framework -v --verbosity -o -r",
    ),
    Tool(
        "swift test", "test", "swift", "swift test, xcodebuild test, xcodebuild test-without-building",
        cues=("Executed ", "** TEST", "Test run with", "Test Case ", "Test case ", ": error: ", "✘ Test"),
        failed=r"Executed \d+ tests?, with (?:\d+ tests? skipped and )?([1-9]\d*) failure|\*\* TEST FAILED"
        r"|\S+ +Test run with .* failed",
        piecemeal=True,
        passed=r"Executed [1-9]\d* tests?, with (?:\d+ tests? skipped and )?0 failures|\*\* TEST SUCCEEDED"
        r"|\S+ +Test run with [1-9].* passed",
        test=r"Test [Cc]ase '(?:-\[)?(.+?)(?:\]|\(\))?' failed"
        r"|✘ Test (?!run )(.+?)(?:\(\))? (?:failed after|recorded an)",
        fault=_CLANG_FAULT,
        error=(r"(\S+\.swift:\d+): error: .*? : (.*)", r"✘ Test .* recorded an issue at (\S+:\d+):\d+: (.*)"),
        filters="--filter -only-testing",
        excludes="--skip -skip-testing",
        valued=_XCODE_VALUED,
    ),
    Tool(
        "swift build", "build", "swift", "swift build, xcodebuild, swiftc",
        cues=("error: ", "** BUILD", "Build complete", "Compiling"),
        failed=r"\*\* BUILD FAILED",
        passed=r"\*\* BUILD SUCCEEDED|Build complete!",
        fault=_CLANG_FAULT,
        filters="--target --product",
        valued=_XCODE_VALUED,
        never="-list -version -showBuildSettings -showdestinations",
    ),
    Tool("swiftlint", "lint", "swift", "swiftlint", cues=(": error: ",), fault=_CLANG_FAULT),
    Tool(
        "cc", "build", "c", "gcc, g++, cc, clang, clang++, cmake --build, ninja, meson compile",
        cues=("error: ", "undefined reference", "build stopped"),
        failed=r"ninja: build stopped|collect2: error",
        fault=_CLANG_FAULT,
        error=(r".*(undefined reference to .*)",),
        valued="-o -I -L -j -C --config",
    ),
    Tool(
        "ctest", "test", "c", "ctest",
        cues=("tests passed", "[  FAILED  ]", "[  PASSED  ]"),
        failed=r"\d+% tests passed, ([1-9]\d*) tests failed",
        passed=r"100% tests passed|\[  PASSED  \] [1-9]",
        test=r"\d+ - (\S+) \((?:Failed|SEGFAULT|Timeout)\)|\[  FAILED  \] (\w+\.\S+)",
        filters="-R -E -L",
        valued="-j --test-dir -C",
    ),
)  # fmt: skip
