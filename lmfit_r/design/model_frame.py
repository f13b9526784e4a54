"""A model frame as a DataFrame."""

from typing import Any

import pandas as pd

from lmfit_r.design.frame import Frame
from lmfit_r.language.terms import Terms
from lmfit_r.values.convert import to_python
from lmfit_r.values.vectors import Matrix


def model_table(frame: Frame, terms: Terms) -> pd.DataFrame:
    """R's model frame. A matrix variable, such as `poly(x, 2)`, takes several columns."""
    columns: dict[str, Any] = {}
    for label, value in frame.values.items():
        node = terms.variables.get(label)
        name = node.value if node and node.kind == "name" else label
        if isinstance(value, Matrix):
            suffixes = value.names or [""] * value.values.shape[1]
            for place, (suffix, column) in enumerate(zip(suffixes, value.values.T), 1):
                columns[f"{name}.{suffix or place}"] = column
        else:
            columns[name] = to_python(value)
    return pd.DataFrame(columns, index=frame.rows.labels.view())
