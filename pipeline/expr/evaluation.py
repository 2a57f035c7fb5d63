"""An expression's value for one row. A row's text is only ever an operand."""

import ast
import operator
from collections.abc import Callable, Mapping
from decimal import Overflow

from simpleeval import EvalWithCompoundTypes, InvalidExpression

from pipeline.expr.functions import FUNCTIONS, OPERATORS, flattened, text_of
from pipeline.expr.syntax import Expression
from pipeline.model.errors import BadValueError
from pipeline.model.row import Value
from pipeline.model.wording import printable


def _strict(call: Callable[..., Value], *, in_lists: bool = False) -> Callable[..., Value]:
    """A null operand gives null. With `in_lists`, so does a null in a list, as in `sum([a, b])`."""

    def strictly(*operands: Value) -> Value:
        for operand in flattened(operands) if in_lists else operands:
            if operand is None:
                return None
        return call(*operands)

    return strictly


_OPERATORS = {node: _strict(call) for node, call in OPERATORS.items()}
_OPERATORS |= {ast.Is: operator.is_, ast.IsNot: operator.is_not}
_FUNCTIONS = {
    name: f.call if f.takes_null else _strict(f.call, in_lists=True)
    for name, f in FUNCTIONS.items()
}


class Evaluator:
    def __init__(self, expression: Expression) -> None:
        self.expression = expression
        self._engine = EvalWithCompoundTypes(_OPERATORS, dict(_FUNCTIONS))

    def __call__(self, values: Mapping[str, Value]) -> Value:
        """Raises BadValueError, which names the operands. One that is lacking is null."""
        expression = self.expression
        self._engine.names = {name: values.get(name) for name in expression.operands}
        try:
            return self._engine.eval(expression.text, expression.tree)
        except ZeroDivisionError:
            why = "divides by zero"
        except (Overflow, OverflowError):
            why = "gives too large a value"
        except (ArithmeticError, TypeError):
            why = "has no result"
        except (ValueError, InvalidExpression) as error:
            why = f"has no result ({printable(str(error), 100)})"
        raise BadValueError(self.explain(why, values))

    def explain(self, why: str, values: Mapping[str, Value]) -> str:
        operands = ", ".join(
            f"{name.strip()} = {_shown(values.get(name))}" for name in self.expression.operands
        )
        return f"`{printable(self.expression.text, 200)}` {why}" + (operands and f" for {operands}")


def _shown(value: Value) -> str:
    text = printable(text_of(value), 60)
    return "null" if value is None else f'"{text}"' if isinstance(value, str) else text
