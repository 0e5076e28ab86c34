"""A policy's own template: what it may name, and rendering it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from jinja2 import TemplateSyntaxError, nodes

from compactor.core.errors import CompactorError, nearest
from compactor.policy.sandbox import FILTERS, LOOP_FIELDS, Sandbox
from compactor.policy.timer import PROJECT_SECONDS, Timer
from compactor.system.checked_files import file_error
from compactor.text.strings import printable

_FACT = {
    "id": "0a1b2c3d", "kind": "goal", "owner": "user", "line": 1, "text": "Fix the cart.", "label": "Latest",
    "aside": "open", "quoted": True, "shown": 'Latest: "Fix the cart." (open)',
}  # fmt: skip
_SECTION = {"kind": "goal", "title": "Goal", "inline": False, "facts": [_FACT, _FACT], "more": 2}
SAMPLE = {"sections": [_SECTION], "facts": [_FACT, _FACT], "compaction": 1}
_FIELDS = [*dict.fromkeys([*_FACT, *_SECTION, *LOOP_FIELDS])]
_BY_FIELD = ("selectattr", "rejectattr", "groupby")

_REFUSED: dict[Any, str] = {
    (nodes.Include, nodes.Extends, nodes.Import, nodes.FromImport): "a template cannot read other files",
    (nodes.Call, nodes.CallBlock, nodes.Macro): "a template cannot call anything; use filters",
    (nodes.Block, nodes.AssignBlock, nodes.FilterBlock, nodes.With, nodes.Scope): "use only for, if and set",
    nodes.Pow: "a template cannot use **",
}


class PolicyTemplate:
    """All of its renderings share one time limit."""

    def __init__(self, source: str, policy_name: str) -> None:
        self._name = policy_name
        self._timer = Timer(policy_name, PROJECT_SECONDS)
        self._sandbox = Sandbox(self._timer)
        with self._guarded():
            tree = self._sandbox.parse(source)
            _check_names(tree)
            self._template = self._sandbox.metered(tree)

    def render(self, variables: dict[str, Any]) -> str:
        with self._guarded():
            lines = printable(self._sandbox.run(self._template, variables)).splitlines()
            return "\n".join(filter(str.strip, lines))  # a blank line would end it, were it pasted back in

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            with self._timer.running("template"):
                yield
        except CompactorError:
            raise
        except TemplateSyntaxError as error:
            raise file_error(self._name, "template", f"line {error.lineno}: {error.message}") from error
        except (RecursionError, SyntaxError) as error:
            raise file_error(self._name, "template", "nested too deeply") from error
        except Exception as error:  # an expression can raise almost anything
            raise file_error(self._name, "template", str(error)) from error


def _check_names(tree: nodes.Template) -> None:
    """In every branch, taken or not."""
    variables = [*SAMPLE, "loop", *(name.name for name in tree.find_all(nodes.Name) if name.ctx != "load")]
    for node in tree.find_all(nodes.Node):
        for types, cause in _REFUSED.items():
            if isinstance(node, types):
                raise TemplateSyntaxError(cause, node.lineno or 1)
        for what, name, known in _names_in(node, variables):
            if name not in known:
                raise TemplateSyntaxError(f"unknown {what} {name!r}; {nearest(name, known)}", node.lineno)


def _names_in(node: nodes.Node, variables: list[str]) -> Iterator[tuple[str, str, list[str]]]:
    match node:
        case nodes.Name(name=name):
            yield "variable", name, variables
        case nodes.Getattr(attr=name) | nodes.Getitem(arg=nodes.Const(value=str(name))):
            yield "field", name, _FIELDS
        case nodes.Keyword(key="attribute", value=nodes.Const(value=str(name))):
            yield "field", name, _FIELDS
        case nodes.Filter(name=name, args=arguments):
            yield "filter", name, FILTERS
            if name in _BY_FIELD and arguments and isinstance(arguments[0], nodes.Const):
                yield "field", str(arguments[0].value), _FIELDS
