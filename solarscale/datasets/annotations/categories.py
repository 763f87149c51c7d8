"""Mapping annotation categories to a model's classes."""

from collections.abc import Sequence

from solarscale.core.constants import IGNORE_LABEL
from solarscale.core.errors import InputError, Parameter
from solarscale.datasets.boxes import normalize_name

_RESERVED_LABELS = {"background": 0, "ignore": IGNORE_LABEL}
"""LabelMe spells them `_background_` and `__ignore__`."""


def map_categories(
    categories: Sequence[str], selection: Sequence[str], classes: Sequence[str], origin: str
) -> dict[str, int]:
    """Choose the label of each category.

    Args:
        categories: The category names of the annotations.
        selection: The user's `categories`: each a `NAME` of panels, or `NAME=CLASS`.
        classes: Class names by label.
        origin: The labels to name in errors.

    Returns:
        The labels by category. A category without an entry is not drawn.

    Raises:
        InputError: `selection` is invalid, or is empty although the choice is ambiguous.
    """
    reserved_labels = {
        name: _RESERVED_LABELS[key]
        for name in categories
        if (key := _normalize_category(name).strip("_")) in _RESERVED_LABELS
    }
    labels_by_class = {_normalize_category(name): label for label, name in enumerate(classes)}
    labels_by_class |= _RESERVED_LABELS
    if selection:
        for entry in selection:
            reserved_labels |= _parse_entry(entry, categories, labels_by_class, classes, origin)
        return reserved_labels

    names = [name for name in categories if name not in reserved_labels]
    labels = {
        name: labels_by_class[key]
        for name in names
        if (key := _normalize_category(name)) in labels_by_class
    }
    if len(set(map(_normalize_category, names))) == 1 and len(classes) == 2:
        labels = dict.fromkeys(names, 1)
    if names and not labels:
        syntax = "the name of each that marks panels" if len(classes) == 2 else "NAME=CLASS pairs"
        raise InputError(
            f"{origin} has the categories {_format_names(names)}, and none is a class of the "
            f"model ({', '.join(classes[1:])}). Set ",
            Parameter("categories"),
            f" to {syntax}.",
        )
    return reserved_labels | labels


def _parse_entry(
    entry: str,
    categories: Sequence[str],
    labels_by_class: dict[str, int],
    classes: Sequence[str],
    origin: str,
) -> dict[str, int]:
    name = entry
    class_name = classes[1] if len(classes) == 2 else entry
    if "=" in entry and entry not in categories:
        name, class_name = entry.rsplit("=", 1)
    matches = [
        category
        for category in categories
        if _normalize_category(category) == _normalize_category(name)
    ]
    if not matches:
        raise InputError(
            Parameter("categories"),
            f": {origin} has no category '{name}'. Use {_format_names(categories)}.",
        )
    if _normalize_category(class_name) not in labels_by_class:
        raise InputError(
            Parameter("categories"),
            f": '{class_name}' is not a class. Write {name}=CLASS, with one of "
            f"{', '.join(labels_by_class)}.",
        )
    return dict.fromkeys(matches, labels_by_class[_normalize_category(class_name)])


def _normalize_category(name: str) -> str:
    return normalize_name(name.strip())


def _format_names(names: Sequence[str]) -> str:
    return ", ".join(f"'{name}'" for name in names)
