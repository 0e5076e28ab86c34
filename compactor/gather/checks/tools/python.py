from compactor.gather.checks.tool import Tool

_EXCEPTION = r"((?:\w+\.)*\w*(?:Error|Exception)\b:.*)"

TOOLS = (
    Tool(
        "pytest", "test", "python", "pytest, py.test",
        cues=(" passed", " failed", "FAILED ", "ERROR ", " error", "E   ", "___ "),
        failed=r"=* ?(?:(\d+) failed|(?:\d+ \w+, )*\d+ errors?)(?:, \d+ \w+)* in \d|!+ Interrupted: \d+ error"
        r"|(?:FAIL|ERROR:) (?:Required test coverage|Coverage failure)",
        passed=r"=* ?\d+ passed(?:, \d+ \w+)*(?: in \d| ?=*$)",
        test=r"(?:\[gw\d+\] \[ *\d+%\] )?(?:FAILED|ERROR) (\S+\.py(?:::[^\s\[]+(?:\[.*?\])?)?|test_\w+)(?: - |$)"
        r"|(\S+\.py::\S+) (?:FAILED|ERROR)\b|_{3,} (?:ERROR at \w+ of )?((?:Test\w*\.)?test\S*) _{3,}$",
        error=(r"E {3,}(\S.*)", r"(?:FAILED|ERROR) \S+ - (.*)", r"\S+\.py:\d+: (\w+: .*|assert .*)"),
        filters="-k -m",
        excludes="--deselect --ignore --ignore-glob",
        valued="-n -p -c -o -W -r --tb --maxfail --timeout --rootdir --cov --cov-report --durations --junitxml --color",
        never="--collect-only --co --fixtures --markers",
    ),
    Tool(
        "unittest", "test", "python", "unittest, manage.py test, django-admin test, nose2",
        cues=("Ran ", "FAIL: ", "ERROR: ", "FAILED (", "OK"),
        failed=r"FAILED \((?:failures|errors)=(\d+)",
        passed=r"OK(?: \((?:skipped|expected failures)=.*\))?$",
        test=r"(?:FAIL|ERROR): (\w+) \([\w.]+\)",
        error=(_EXCEPTION,),
        filters="-k -p --tag",
        valued="-t --settings --parallel",
    ),
    Tool(
        "tox", "all", "python", "tox, nox",
        cues=("congratulations", "evaluation failed", "nox > "),
        failed=r"evaluation failed :\(|nox > Session \S+ failed",
        passed=r"congratulations :\)|nox > Session \S+ was successful",
        filters="-e -s",
        never="-l --list",
    ),
    Tool(
        "mypy", "types", "python", "mypy, dmypy run",
        cues=(": error: ", "Success: no issues", " source file"),
        failed=r"Found (\d+) errors? in \d+ files? \((?:checked|errors prevented)",
        passed=r"Success: no issues found",
        fault=r"(\S+\.pyi?:\d+)(?::\d+)?: error: (.*)",
        valued="--config-file --python-version --cache-dir",
    ),
    Tool(
        "pyright", "types", "python", "pyright, basedpyright",
        cues=(" - error: ", " warning"),
        failed=r"([1-9]\d*) errors?, \d+ warnings?, \d+ (?:info|note)",
        passed=r"0 errors, \d+ warnings?, \d+ (?:info|note)",
        fault=r"(\S+\.pyi?:\d+):\d+ - error: (.*)",
        valued="--pythonpath --pythonversion",
    ),
    Tool(
        "ruff", "lint", "python", "ruff check",
        cues=("All checks passed", "Found ", ".py:"),
        failed=r"Found (\d+) errors?\.$|Found \d+ errors? \(\d+ fixed, ([1-9]\d*) remaining",
        passed=r"All checks passed!|Found \d+ errors? \(\d+ fixed, 0 remaining",
        fault=r"(\S+\.pyi?:\d+):\d+: ([A-Z]{1,5}\d{3,4} .*)|([A-Z]{1,5}\d{3,4} (?:\[\*\] )?[A-Z`].*)",
        filters="--select",
        valued="--config --output-format --ignore",
    ),
    Tool(
        "ty", "types", "python", "ty check, pyrefly check",
        cues=(" diagnostic", "All checks passed", "error["),
        passed=r"All checks passed!",
        fault=r"(error\[[a-z-]+\]:? .*)",
    ),
    Tool(
        "ruff format", "lint", "python", "ruff format --check, ruff format --diff, black --check, isort --check",
        cues=("reformat", "already formatted", "left unchanged"),
        failed=r"(\d+) files? would be reformatted",
        passed=r"\d+ files? (?:already formatted|would be left unchanged)",
        fault=r"([Ww]ould reformat:? .*|unformatted: .*)",
        fixed_by="ruff format, black, isort",
    ),
    Tool(
        "flake8", "lint", "python", "flake8, pylint, pyflakes, pycodestyle",
        cues=(".py:", "rated at"),
        passed=r"Your code has been rated at 10",
        fault=r"(\S+\.py:\d+):\d+: ([A-Z]\d{3,4}:? .*)",
        valued="--max-line-length --rcfile --config",
    ),
    Tool("compileall", "build", "python", "py_compile, compileall, uv build, poetry build", error=(_EXCEPTION,)),
)  # fmt: skip
