"""Short ways to fetch from the loopback web in a test."""

import socket

from citewatch.demo.web import Resource
from citewatch.schemas.replies import Request
from citewatch.tasks.event_loop import run_to_end
from citewatch.tasks.fetch.fetcher import Fetcher


def fetch_many(settings, urls, **options):
    """The replies, in the order in which they came."""

    async def collect():
        async with Fetcher(settings, **options) as fetcher:
            return [reply async for reply in fetcher.fetch_all(map(Request, urls))]

    return run_to_end(collect())


def fetch_one(settings, url):
    (reply,) = fetch_many(settings, [url])
    return reply


def outcome_of(reply):
    return reply.failure or reply.status


def redirect(location, status=302, **headers):
    return Resource(status=status, headers={"Location": location, **headers})


def in_turn(*answers):
    """A handler that gives these answers one after another, and then stays with the last."""
    left = list(answers)
    return lambda _: left.pop(0) if len(left) > 1 else left[0]


def raw(message):
    """A handler that sends these bytes and hangs up."""
    return lambda visit: visit.writer.write(message)


def closed_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
