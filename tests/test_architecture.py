"""Data flows one way."""

import ast
import subprocess
import sys
from pathlib import Path

import cohort_audit

SOURCE = Path(cohort_audit.__file__).parent
# A package may import from the layers before its own.
LAYERS = [
    {"errors", "arrays"},
    {"study", "tabular"},
    {"provenance"},
    {"survey", "generation"},
    {"corpus"},
    {"analysis", "controls"},
    {"report"},
    {"api"},
    {"cli"},
    {"__init__", "__main__"},
]
DEPTH = {name: depth for depth, layer in enumerate(LAYERS) for name in layer}


def imports():
    for path in SOURCE.rglob("*.py"):
        package = path.relative_to(SOURCE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom):
                yield package, node.module.split(".")
            elif isinstance(node, ast.Import):
                yield from ((package, alias.name.split(".")) for alias in node.names)


def test_packages_import_only_from_earlier_layers():
    edges = {(package, name[1]) for package, name in imports() if name[0] == "cohort_audit"}
    assert {(a, b) for a, b in edges if a != b and DEPTH[b] >= DEPTH[a]} == set()
    assert ("report", "analysis") not in edges


def test_libraries_stay_where_they_belong():
    def users(*libraries):
        return {package for package, name in imports() if name[0] in libraries}

    assert users("hydra", "omegaconf") == {"study"}
    assert users("torch", "transformers") == {"generation"}
    assert users("dvc") == set()
    assert "analysis" not in users("pathlib", "os")


def test_the_command_line_starts_without_the_heavy_libraries():
    probe = "import sys, cohort_audit.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", probe], text=True).split()
    assert not {"polars", "numpy", "hydra", "matplotlib", "requests"} & set(loaded)
