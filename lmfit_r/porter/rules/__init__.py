"""The rules that turn R into Python, a file for each subject. Importing one fills the tables."""

from lmfit_r.porter.rules import (
    applying,
    constants,
    files,
    frames,
    inspection,
    maths,
    matrices,
    models,
    operators,
    printing,
    signatures,
    subscripts,
    text,
    variables,
    vectors,
)

__all__ = [
    "applying",
    "constants",
    "files",
    "frames",
    "inspection",
    "maths",
    "matrices",
    "models",
    "operators",
    "printing",
    "signatures",
    "subscripts",
    "text",
    "variables",
    "vectors",
]
