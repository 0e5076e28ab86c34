"""Imports flow one way: a package imports only from those listed before it. Imports inside functions count too."""

import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "compactor"
LAYERS = """
    core text shell system policy transcript gather select judge worktree project pack pipeline store session
    hook install hosts api testing reports integrations cli __init__ __main__
""".split()


def imports_of(path):
    """The top-level packages that a file names, in an import or as a string for `import_module`."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        match node:
            case ast.ImportFrom(level=level) if level:
                pytest.fail(f"{path}: a relative import")
            case ast.ImportFrom(module=module, names=names):
                modules = [f"{module}.{alias.name}" for alias in names]
            case ast.Import(names=names):
                modules = [alias.name for alias in names]
            case ast.Constant(value=str(text)) if text.count(".") > 1 and text.replace(".", "").isidentifier():
                modules = [text]
            case _:
                continue
        for top, layer, *_ in (f"{module}.__init__".split(".") for module in modules):
            if top == "compactor":
                yield layer if layer in LAYERS else "__init__"


def layer_of(path):
    return path.relative_to(PACKAGE).parts[0].removesuffix(".py")


def test_every_package_has_a_layer():
    assert {layer_of(path) for path in PACKAGE.rglob("*.py")} == set(LAYERS)


def test_no_package_imports_a_later_one():
    backwards = {
        f"{path.relative_to(PACKAGE)} imports {layer}"
        for path in PACKAGE.rglob("*.py")
        for layer in imports_of(path)
        if LAYERS.index(layer) > LAYERS.index(layer_of(path))
    }
    assert sorted(backwards) == []
