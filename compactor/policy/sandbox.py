"""jinja2's sandbox, narrowed so that a template can use up neither time nor memory.

The sandbox alone stops code from running, but not `'x' * 10**10`, a string doubled forty times, or nested
loops. So every value that a template computes is paid for by its size, and whatever can multiply a size pays first.
"""

from collections.abc import Callable, Iterator, Sized
from functools import wraps
from typing import Any

from jinja2 import StrictUndefined, Template, TemplateError, nodes, pass_context
from jinja2.runtime import Context, LoopContext
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.visitor import NodeTransformer

from compactor.policy.timer import Timer

FILTERS = (
    "capitalize count default first groupby join last length list lower map reject rejectattr replace reverse "
    "select selectattr sort string title trim truncate unique upper"
).split()
LOOP_FIELDS = ["first", "index", "index0", "last", "length", "revindex"]

_MOST_SPENT = 30_000_000  # characters, over all the values of one rendering
_LONGEST_TEXT = 2_000_000
_LARGEST_NUMBER = 10**9


class Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"*", "%"})

    def __init__(self, timer: Timer) -> None:
        super().__init__(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, optimized=False)
        self._timer = timer
        self._spent = 0
        self.globals.clear()
        self.filters = {name: self._paying_first(self.filters[name]) for name in FILTERS}
        # A test that formats a string, as `odd` does with `%`, can make it any size.
        self.tests = {name: test for name, test in self.tests.items() if name not in ("odd", "even", "divisibleby")}
        self.filters["_paid"] = pass_context(lambda context, value: self._paid(value))  # so never folded

    def metered(self, tree: nodes.Template) -> Template:
        return self.from_string(_Metering().visit(tree).set_environment(self))

    def run(self, template: Template, variables: dict[str, Any]) -> str:
        self._spent, length, parts = 0, 0, []
        for part in template.generate(variables):
            parts.append(part)
            length += len(part)
            if length > _LONGEST_TEXT:
                raise TemplateError("it makes too much text")
        return "".join(parts)

    def getattr(self, obj: Any, attribute: str) -> Any:
        """Data only, and no methods."""
        return self.getitem(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        if isinstance(obj, LoopContext) and argument in LOOP_FIELDS:
            return getattr(obj, argument)
        try:
            return obj[argument]
        except (TypeError, LookupError):
            return self.undefined(obj=obj, name=argument)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if not (isinstance(left, int) and isinstance(right, int)):
            count, repeated = (left, right) if isinstance(left, int) else (right, left)
            if operator == "%" or not isinstance(count, int):
                raise TemplateError(f"{operator} needs whole numbers")
            self._spend(abs(count) * _size(repeated))
        return super().call_binop(context, operator, left, right)

    def _paying_first(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """`join` and `replace` can put an argument between every two items."""
        skipped = int(hasattr(function, "jinja_pass_arg"))

        @wraps(function)
        def paying(*arguments: Any, **options: Any) -> Any:
            value, *rest = arguments[skipped:]
            items = len(value) if isinstance(value, Sized) else 1
            self._spend((items + 1) * (1 + sum(map(_size, [*rest, *options.values()]))))
            result = function(*arguments, **options)
            return list(result) if isinstance(result, Iterator) and not isinstance(result, LoopContext) else result

        return paying

    def _paid(self, value: Any) -> Any:
        if isinstance(value, int) and abs(value) > _LARGEST_NUMBER:
            raise TemplateError("a number is too large")
        self._spend(_size(value))
        return value

    def _spend(self, size: int) -> None:
        self._timer.allowance()
        self._spent += size
        if self._spent > _MOST_SPENT:
            raise TemplateError("it handles too much text")


def _size(value: Any) -> int:
    return len(value if isinstance(value, str) else repr(value))


class _Metering(NodeTransformer):
    def generic_visit(self, node: nodes.Node, *arguments: Any, **options: Any) -> nodes.Node:
        node = super().generic_visit(node)
        is_target = getattr(node, "ctx", "load") != "load"
        if not isinstance(node, nodes.Expr) or is_target or isinstance(node, nodes.Slice | nodes.TemplateData):
            return node
        return nodes.Filter(node, "_paid", [], [], None, None, lineno=node.lineno)
