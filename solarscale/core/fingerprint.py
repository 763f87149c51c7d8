"""Stable digests that name blocks, runs, models and checkpoints."""

import hashlib
import json
from datetime import date
from pathlib import PurePath
from typing import Any

import numpy as np
from pydantic import BaseModel


def compute_fingerprint(*parts: Any) -> str:
    """Hash values into a digest that is stable across processes and releases.

    Args:
        *parts: JSON values, pydantic models, paths, dates and NumPy scalars, nested freely.

    Returns:
        16 hexadecimal digits.

    Raises:
        TypeError: A value has another type. Its repr would change when its class is renamed,
            which would invalidate stored results.
    """
    text = json.dumps(parts, sort_keys=True, default=_serialize_value)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _serialize_value(value: Any) -> Any:
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    if isinstance(value, PurePath | date | np.generic):
        return str(value)
    raise TypeError(f"Cannot fingerprint {type(value).__name__}. Serialize it explicitly.")
