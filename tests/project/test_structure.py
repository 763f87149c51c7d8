"""The package's layers and naming conventions, as docs/architecture.md states them."""

import ast
import re
from collections import Counter
from graphlib import TopologicalSorter

import pytest

import solarscale
from tests.helpers.paths import REPOSITORY_ROOT

LAYERS = [
    "core",
    "geo",
    "imagery",
    "models",
    "postprocessing",
    "datasets",
    "atlas",
    "inference",
    "training",
    "evaluation",
    "analysis",
    "outputs",
    "pipeline",
    "cli",
]
PACKAGE_DIRECTORY = REPOSITORY_ROOT / "solarscale"


@pytest.fixture(scope="module")
def syntax_trees():
    """The syntax tree of every module in a subpackage, by dotted name."""
    trees = {}
    for path in PACKAGE_DIRECTORY.glob("*/**/*.py"):
        parts = path.relative_to(REPOSITORY_ROOT).with_suffix("").parts
        trees[".".join(parts).removesuffix(".__init__")] = ast.parse(path.read_bytes())
    return trees


@pytest.fixture(scope="module")
def import_graph(syntax_trees):
    """The solarscale modules that each module imports anywhere, lazily or for typing."""
    return {name: set(find_imports(tree, syntax_trees)) for name, tree in syntax_trees.items()}


def find_imports(tree, module_names):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names if alias.name.startswith("solarscale"))
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "Relative imports would bypass these checks."
            if node.module.startswith("solarscale"):
                for alias in node.names:
                    submodule = f"{node.module}.{alias.name}"
                    yield submodule if submodule in module_names else node.module


def get_layer_index(module_name):
    """The root package imports every command, so it ranks above all layers."""
    parts = module_name.split(".")
    return LAYERS.index(parts[1]) if len(parts) > 1 else len(LAYERS)


def test_layers_match_subpackages():
    subpackages = {path.parent.name for path in PACKAGE_DIRECTORY.glob("*/__init__.py")}
    assert subpackages == set(LAYERS)


def test_imports_never_point_upward(import_graph):
    upward_imports = [
        (importer, imported)
        for importer, imported_modules in import_graph.items()
        for imported in imported_modules
        if get_layer_index(imported) > get_layer_index(importer)
    ]
    assert upward_imports == []


def test_modules_have_no_import_cycle(import_graph):
    assert set(TopologicalSorter(import_graph).static_order()) == set(import_graph)


def test_nested_subpackages_have_no_import_cycle(import_graph):
    graph = {}
    for importer, imported_modules in import_graph.items():
        if re.match(r"solarscale\.(analysis|outputs)\.", importer):
            source, *targets = (
                tuple(name.split(".")[:3]) for name in (importer, *imported_modules)
            )
            graph.setdefault(source, set()).update(set(targets) - {source})
    assert ("solarscale", "analysis", "review") in TopologicalSorter(graph).static_order()


def test_public_functions_load_and_are_not_shadowed():
    assert all(callable(getattr(solarscale, name)) for name in solarscale.__all__)
    assert not set(solarscale.__all__) & set(LAYERS)


def test_public_class_names_are_unique(syntax_trees):
    counts = Counter(
        node.name
        for tree in syntax_trees.values()
        for node in tree.body
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_")
    )
    assert [name for name, count in counts.items() if count > 1] == []


def test_library_errors_spell_no_cli_flag(syntax_trees):
    """Errors use `Parameter`, so that Python callers and config files see their own syntax."""
    raise_statements = [
        ast.unparse(node)
        for name, tree in syntax_trees.items()
        if not name.startswith("solarscale.cli")
        for node in ast.walk(tree)
        if isinstance(node, ast.Raise)
    ]
    assert len(raise_statements) > 100
    assert [text for text in raise_statements if re.search(r"[\s'\"]--[a-z]", text)] == []
