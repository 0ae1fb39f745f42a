"""Scalar code, in layers: `Writer`, `Expressions`, `Statements` and `Declarations`."""
