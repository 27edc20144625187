"""Runs the installed `citewatch` command, as a user does."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil

BIN = Path(sys.executable).parent


def variables_for(web, **fetch):
    """The environment in which a command reaches this web."""
    quick = {"allow_private": True, "resolve": web.resolve, "delay_s": 0, "backoff_s": 0.01}
    return {"CITEWATCH_FETCH": json.dumps(quick | fetch)}


def start(*arguments, cwd, env=None, program=BIN / "citewatch", **options):
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    command = [program, *map(str, arguments)]
    return subprocess.Popen(command, cwd=cwd, env=os.environ | (env or {}), text=True, **pipes | options)


def command(*arguments, cwd, env=None, stdin=None, **options):
    process = start(*arguments, cwd=cwd, env=env, stdin=subprocess.PIPE, **options)
    stdout, stderr = process.communicate(stdin)
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def wait_until(condition, timeout_s=240, every_s=0.05):
    """Returns the condition's first true value. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(every_s)
    return value


def descendants(process):
    return psutil.Process(process.pid).children(recursive=True)


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
