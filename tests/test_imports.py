"""Who may import what. It reads the source, so an import inside a function counts too."""

import ast
import re
import sys
import tomllib
from functools import cache
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]

# Each may import only those after it.
PACKAGES = ["tests", "benchmarks", "training", "app"]
LAYERS = [
    *("cli", "api", "worker", "service", "demo"),
    *("tables", "synthesis", "evaluation", "answering", "corpus", "inference", "text"),
    *("request_model", "logs", "shipped_files", "settings", "errors"),
]
# openpyxl and uvicorn pick these up when they are installed, and the last two are one module.
USED_WITHOUT_AN_IMPORT = {"defusedxml", "uvloop", "onnxruntime", "onnxruntime-gpu"}


@cache
def imports_in(package):
    """Each import as its file and the parts of its full name."""
    found = []
    for file in sorted((ROOT / package).rglob("*.py")):
        path = file.relative_to(ROOT)
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                found += [(path, each.name.split(".")) for each in node.names]
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, f"{path} has a relative import, which would slip past these tests"
                found += [(path, [*node.module.split("."), each.name]) for each in node.names]
    return found


def canonical(requirement):
    return re.match(r"[\w-]+", requirement)[0].lower().replace("_", "-")


@cache
def providers():
    return {module: set(map(canonical, names)) for module, names in packages_distributions().items()}


def libraries_in(package):
    return {name[0]: path for path, name in imports_in(package) if name[0] not in {*sys.stdlib_module_names, *PACKAGES}}


def declared(*extras):
    optional = (each for extra in extras for each in PROJECT["optional-dependencies"][extra])
    return set(map(canonical, [*PROJECT["dependencies"], *optional]))


@pytest.mark.parametrize("package", PACKAGES[1:])
def test_packages_import_one_way(package):
    above = PACKAGES[: PACKAGES.index(package)]
    assert [f"{path} imports {name[0]}" for path, name in imports_in(package) if name[0] in above] == []


def test_the_layers_of_app_import_one_way():
    assert {path.relative_to(ROOT).parts[1].removesuffix(".py") for path in (ROOT / "app").rglob("*.py")} == {
        *LAYERS,
        "__init__",
    }
    upwards = [
        f"{path} imports {'.'.join(name)}"
        for path, name in imports_in("app")
        if name[0] == "app" and name[1] in LAYERS[: LAYERS.index(path.parts[1].removesuffix(".py"))]
    ]
    assert upwards == []


@pytest.mark.parametrize(("package", "extras"), [("app", ["postgres", "opensearch"]), ("training", ["train"])])
def test_every_library_imported_is_declared(package, extras):
    """So `app` cannot import torch, transformers or scikit-learn either."""
    allowed = declared(*extras)
    used = libraries_in(package)
    assert {module: path for module, path in used.items() if not providers().get(module, set()) & allowed} == {}


def test_serving_installs_nothing_that_it_does_not_use():
    used = {name for module in libraries_in("app") for name in providers().get(module, ())}
    assert declared() - used - USED_WITHOUT_AN_IMPORT == set()
