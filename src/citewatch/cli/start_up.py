"""Tunes the command's own process, in ways that a library must not impose on its caller."""

import gc
import os
import sys
from importlib.abc import MetaPathFinder

_OBJECTS_BETWEEN_COLLECTIONS = 20_000  # imports and rows make many objects and little garbage
_COMMANDS_WITHOUT_FRAMES = ("check", "freeze")


class _WithoutFrames(MetaPathFinder):
    """pyarrow imports pandas and numpy if it can, which takes half a second. It works without them too."""

    def find_spec(self, fullname: str, *_: object, **__: object) -> None:
        if fullname in ("numpy", "pandas"):
            raise ModuleNotFoundError(f"This command does not load {fullname}", name=fullname)


def tune_process(arguments: list[str]) -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy's threads would spin, waiting for work
    if arguments and arguments[0] in _COMMANDS_WITHOUT_FRAMES:
        sys.meta_path.insert(0, _WithoutFrames())
