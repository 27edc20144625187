"""What the flows share: a run's settings and store, and the stages that Prefect shows as tasks."""

import json
import logging
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, date, datetime
from functools import cached_property, wraps
from typing import Any, Generic, ParamSpec, TypeVar, cast

from prefect import Task, task
from prefect.artifacts import create_markdown_artifact
from prefect.blocks.system import Secret
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas import State
from prefect.runtime import flow_run
from pydantic import SecretStr

from citewatch.schemas.errors import BadInputError, CitewatchError
from citewatch.schemas.progress import log
from citewatch.schemas.secret_urls import holds_secret, mask_record, mask_secrets
from citewatch.schemas.settings import Settings
from citewatch.tasks.configuration import load_settings, with_variables
from citewatch.warehouse.locks import BusyError
from citewatch.warehouse.store import Store

P = ParamSpec("P")
R = TypeVar("R")

_RETRY_DELAYS_S = [1.0, 5.0]

for _name in ("prefect.flow_runs", "prefect.task_runs"):  # they log each failure, with the errors that led to it
    logging.getLogger(_name).addFilter(mask_record)


class Run:
    """One run of a flow. Its stages share a `Store`, so that the commit log is read once."""

    def __init__(self, settings: Settings, day: date) -> None:
        self.settings = settings
        self.day = day

    @cached_property
    def store(self) -> Store:
        return Store(self.settings.store)


@contextmanager
def start_run(config: str | None, settings_json: SecretStr | None, day: date | None, **overrides: Any) -> Iterator[Run]:
    """Loads the settings. Secret blocks are in the environment, and progress is logged, only inside the block."""
    given = Settings(**json.loads(settings_json.get_secret_value())) if settings_json else config
    settings = load_settings(given, **overrides)
    secrets = {name: _secret_in(block) for name, block in settings.secret_blocks.items() if name not in os.environ}
    with ExitStack() as stack:
        for name, value in secrets.items():
            os.environ[name] = value
            stack.callback(os.environ.pop, name, None)
        if log.level == logging.NOTSET:  # as under a worker, which would keep only warnings
            log.setLevel(logging.INFO)
            stack.callback(log.setLevel, logging.NOTSET)
        yield Run(with_variables(settings, secrets), day or datetime.now(UTC).date())


def log_names_in(logs: Iterable[str | SecretStr] | None) -> list[str]:
    """From a flow's parameter, where a signed URL is a `SecretStr` so that Prefect does not store it."""
    return [name if isinstance(name, str) else name.get_secret_value() for name in logs or ()]


def _secret_in(block: str) -> str:
    try:
        return str(cast("Secret[str]", Secret.load(block)).get())
    except ValueError:
        raise BadInputError(f"setting `secret_blocks`: the Prefect server has no Secret block `{block}`") from None


class Stage(Generic[P, R]):
    """A step of a flow. In a flow run it is a Prefect task; elsewhere it is a plain call, which needs no server."""

    def __init__(self, prefect_task: "Task[P, R]") -> None:
        self.task = prefect_task

    def __call__(self, *arguments: P.args, **keywords: P.kwargs) -> R:
        call = self.task if flow_run.id else self.task.fn
        return call(*arguments, **keywords)


def stage(name: str, *, tag: str, retry: bool = False) -> Callable[[Callable[P, R]], Stage[P, R]]:
    """`name` may hold the step's `{parameters}`. Only a step that is safe to repeat may `retry`."""
    as_task = task(
        task_run_name=name,
        tags=["citewatch", tag],
        cache_policy=NO_CACHE,  # the store says what is done
        persist_result=False,
        retries=len(_RETRY_DELAYS_S) if retry else 0,
        retry_delay_seconds=_RETRY_DELAYS_S,
        retry_condition_fn=_is_worth_a_retry,
    )
    return lambda step: Stage(as_task(_masking_crashes(step)))


def _masking_crashes(step: Callable[P, R]) -> Callable[P, R]:
    """Prefect stores an error's message as the run's state, and a library's error may name a signed URL."""

    @wraps(step)
    def masking(*arguments: P.args, **keywords: P.kwargs) -> R:
        try:
            return step(*arguments, **keywords)
        except Exception as error:
            if holds_secret(str(error)):
                raise CitewatchError(f"{type(error).__name__}: {error}") from error
            raise

    return masking


def _is_worth_a_retry(_task: object, _task_run: object, state: "State[Any]") -> bool:
    return not isinstance(state.data, BadInputError | BusyError)


def leave_summary(flow_name: str, markdown: str) -> None:
    if flow_run.id:
        create_markdown_artifact(mask_secrets(markdown), key=f"citewatch-{flow_name}", description="The run's summary")


def as_code_block(lines: Iterable[str]) -> str:
    """In it, text from logs and pages stays text."""
    return "".join(f"    {line}\n" for line in "\n".join(lines).splitlines())
