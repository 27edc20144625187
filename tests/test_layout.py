import ast
import subprocess
import sys
import tomllib
from collections import defaultdict
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parent.parent
LAYERS = ["cli", "api", "setup", "demo", "flows", "tasks", "warehouse", "schemas"]
TASKS = [
    *("clock", "event_loop", "sites", "jobs", "samples"),
    *("ingest", "configuration", "fetch", "read", "checks"),
    *("examine", "reader_process", "support_process", "recorder", "further", "collect", "inline"),
    *("followups", "quality", "analysis", "publish", "prune", "repair", "alerts"),
]
FOLDERS = {layer: ROOT / layer if (ROOT / layer).is_dir() else ROOT / "src/citewatch" / layer for layer in LAYERS}


@cache
def imports_by_file():
    return list(_imports())


def _imports():
    for layer, folder in FOLDERS.items():
        for path in folder.rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
                if isinstance(node, ast.Import):
                    yield from ((layer, path, alias.name.split(".")) for alias in node.names)
                elif isinstance(node, ast.ImportFrom):
                    assert node.level == 0, f"{path} has a relative import"
                    yield from ((layer, path, [*node.module.split("."), alias.name]) for alias in node.names)


def test_imports_go_one_way():
    def layer_of(name):
        return name[1] if len(name) > 1 and name[1] in LAYERS else "api"

    upwards = [
        (path, name)
        for layer, path, name in imports_by_file()
        if name[0] == "citewatch" and LAYERS.index(layer_of(name)) < LAYERS.index(layer)
    ]
    assert upwards == []


def test_each_part_of_tasks_imports_only_earlier_parts():
    backwards = [
        (path, name)
        for layer, path, name in imports_by_file()
        if layer == "tasks"
        and name[:2] == ["citewatch", "tasks"]
        and TASKS.index(name[2]) > TASKS.index(path.relative_to(FOLDERS["tasks"]).parts[0].removesuffix(".py"))
    ]
    assert backwards == []


def test_alerts_do_not_import_publishing():
    of_alerts = [name for _, path, name in imports_by_file() if path.parent == FOLDERS["tasks"] / "alerts"]
    assert of_alerts
    assert [name for name in of_alerts if name[:3] == ["citewatch", "tasks", "publish"]] == []


def test_no_modules_of_tasks_import_each_other_in_a_cycle():
    def module_of(name):
        """`from a.b import c` imports the module `a.b.c` if there is one, and otherwise `a.b`."""
        places = (ROOT.joinpath(*parts) for parts in (name[1:], name[1:-1]))
        files = (file for place in places for file in (place.with_suffix(".py"), place / "__init__.py"))
        return next(file for file in files if file.exists())

    imported = defaultdict(set)
    for layer, path, name in imports_by_file():
        if layer == "tasks" and name[:2] == ["citewatch", "tasks"]:
            imported[path].add(module_of(name))
    assert list(TopologicalSorter(imported).static_order())  # a cycle raises CycleError, which names its files


def test_no_two_types_share_a_name():
    files = defaultdict(list)
    for path in (path for folder in FOLDERS.values() for path in folder.rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ClassDef):
                files[node.name.lstrip("_")].append(str(path.relative_to(ROOT)))
    assert {name: paths for name, paths in files.items() if len(paths) > 1} == {}


def test_only_flows_import_prefect():
    assert {layer for layer, _, name in imports_by_file() if name[0].startswith("prefect")} == {"flows"}


def test_every_package_is_listed_for_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    found = {
        ".".join(["citewatch", layer, *path.parent.relative_to(folder).parts])
        for layer, folder in FOLDERS.items()
        for path in folder.rglob("*.py")
    }
    assert sorted(listed) == sorted({"citewatch", *found})


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "citewatch", "--help"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "click" in imported
    assert imported.isdisjoint({"prefect", "great_expectations", "duckdb", "pyarrow", "aiohttp", "pydantic"})
