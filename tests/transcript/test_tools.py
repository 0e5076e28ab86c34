import pytest

from compactor.core.events import FileTouch, Todo, Todos
from compactor.transcript.patches import patch_touches
from compactor.transcript.tools import describe_call
from tests.transcript.sessions import PATCH, touched


def test_a_patch_adds_moves_and_deletes():
    patch = (
        "*** Begin Patch\r\n*** Add File: new file.py\r\n+class Buoy:\r\n*** Update File: a.py\r\n*** Move to: b.py\r\n"
        "@@\r\n-def old():\r\n+def fresh():\r\n+*** Delete File: only text\r\n*** Delete File: c.py\r\n*** End Patch"
    )
    assert patch_touches(1, patch) == [
        FileTouch(1, "new file.py", "created", names=["Buoy"]),
        FileTouch(1, "b.py", "renamed", "a.py", ["fresh"]),
        FileTouch(1, "c.py", "deleted"),
    ]


@pytest.mark.parametrize(
    ("command", "script"),
    [("ls -l", "ls -l"), (["/bin/zsh", "-lc", "ls | wc"], "ls | wc"), (["python", "-c", "a b"], "python -c 'a b'")],
)
def test_shell_commands(command, script):
    assert describe_call(1, "c", "shell", {"command": command}).command == script


@pytest.mark.parametrize(
    ("name", "arguments", "how"),
    [
        ("read_file", {"file_path": "tides.py"}, "read"),
        ("str_replace_editor", {"command": "view", "path": "tides.py"}, "read"),
        ("str_replace_editor", {"command": "create", "path": "tides.py"}, "created"),
        ("str_replace_editor", {"command": "insert", "path": "tides.py"}, "modified"),
        ("apply_patch", {"operation": {"type": "delete_file", "path": "tides.py"}}, "deleted"),
        ("shell", {"command": ["apply_patch", PATCH]}, "modified"),
        ("shell", {"command": ["applypatch", PATCH]}, "modified"),
        ("shell", {"command": ["bash", "-lc", f"applypatch <<'EOF'\n{PATCH}\nEOF"]}, "modified"),
        ("bash", {"command": f"apply_patch <<'EOF'\n{PATCH}\nEOF"}, "modified"),
    ],
)
def test_file_tools(name, arguments, how):
    assert touched([describe_call(1, "c", name, arguments)]) == [(how, "tides.py")]


def test_a_todo_list_is_replaced_only_by_a_list():
    plan = {"plan": [{"step": "Draw it", "status": "completed"}]}
    assert describe_call(1, "c", "update_plan", plan).effects == [Todos(1, [Todo("", "Draw it", "done")], True)]
    assert describe_call(1, "c", "update_plan", {"plan": None}).effects == []
