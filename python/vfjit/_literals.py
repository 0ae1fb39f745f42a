"""Reads a Python literal, and runs no code."""

import ast
import math
from typing import Any

_WORDS = {"inf": math.inf, "infinity": math.inf, "nan": math.nan, "true": True, "false": False, "none": None}


class _Words(ast.NodeTransformer):
    """Makes constants of `inf`, `TRUE`, `float("nan")`, `np.inf` and their like."""

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Constant(_WORDS[node.id.lower()]) if node.id.lower() in _WORDS else node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        return self.visit_Name(ast.Name(node.attr))

    def visit_Call(self, node: ast.Call) -> ast.AST:
        match node:
            case ast.Call(ast.Name("float"), [ast.Constant(str(text))], []):
                return ast.Constant(float(text))
        return node


def literal(text: str) -> Any:
    """Raises `ValueError` if the text is none."""
    try:
        return ast.literal_eval(_Words().visit(ast.parse(text.strip(), mode="eval")))
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        raise ValueError("is not a Python literal") from None
