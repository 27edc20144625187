"""Runs the nightly flow on a schedule, on this machine."""

from prefect.client.schemas.schedules import CronSchedule
from prefect.schedules import Cron
from prefect.types.entrypoint import EntrypointType
from pydantic import ValidationError

from citewatch.flows.nightly import nightly
from citewatch.schemas.errors import BadInputError
from citewatch.schemas.progress import log


def serve_nightly(cron: str, timezone: str, config: str | None) -> None:
    """Each run is a process of its own. One that is due while another is at work is refused by the store's lock."""
    try:
        CronSchedule(cron=cron, timezone=timezone)
    except ValidationError as error:
        raise BadInputError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None
    log.info("Running the nightly flow at `%s` (%s). Stop with Ctrl-C.", cron, timezone)
    nightly.serve(
        name="schedule",
        schedule=Cron(cron, timezone=timezone),
        parameters={"config": config},
        entrypoint_type=EntrypointType.MODULE_PATH,
        print_starting_message=False,
    )
