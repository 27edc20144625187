"""The package as it is installed elsewhere: a missed sub-package, SQL file or template shows only there."""

import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support.commands import command, variables_for
from tests.support.pages import mixed_pairs
from tests.support.stores import write_log

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parent.parent
FOLDERS = ("flows", "tasks", "warehouse", "schemas")


def test_the_wheel_is_whole_and_works_in_a_clean_environment(tmp_path, web):
    source, wheels, environment = tmp_path / "source", tmp_path / "wheels", tmp_path / "environment"
    shutil.copytree(
        ROOT, source, symlinks=True, ignore=shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build")
    )
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", "--outdir", wheels, source], check=True)
    (wheel,) = wheels.glob("*.whl")

    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    wanted = {f"citewatch/{path.relative_to(source)}" for name in FOLDERS for path in files_in(source / name)}
    wanted |= {str(path.relative_to(source / "src")) for path in files_in(source / "src/citewatch")}
    assert packed == wanted
    assert "citewatch/py.typed" in packed

    # The dependencies are lent from this environment, as tests fetch nothing. The checkout is not on the path.
    subprocess.run([sys.executable, "-m", "venv", environment], check=True)
    subprocess.run([environment / "bin/pip", "install", "--no-index", "--no-deps", "--quiet", wheel], check=True)
    (site_packages,) = environment.glob("lib/*/site-packages")
    (site_packages / "dependencies.pth").write_text(str(Path(pytest.__file__).parents[1]))
    shutil.rmtree(source)

    installed = {"cwd": tmp_path, "program": environment / "bin/citewatch"}
    demo = command("demo", "--json", **installed)
    assert json.loads(demo.stdout)["not_on_page_rate"]["count"] == 33, demo.stderr
    run = command("run", write_log(tmp_path / "log.jsonl", mixed_pairs(web)), env=variables_for(web), **installed)
    assert (run.returncode, "1 of 2" in run.stdout) == (0, True), run.stderr


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts]
