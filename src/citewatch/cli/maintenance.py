"""`verify` and `prune`."""

from typing import Any

import click

import citewatch
from citewatch.cli import options
from citewatch.cli.terminal import coloured, inert, say
from citewatch.schemas.wording import counted


@click.command()
@options.store
@click.option("--repair", is_flag=True, help="Save what can be read of damaged files, and make derived data again.")
@options.config
def verify(**given: Any) -> int:
    """Check every file, hash and count of the store.

    Exits 3, and names each, if something is missing or changed.

    \b
    Examples:
      citewatch verify --store citewatch-store
      citewatch verify --repair
    """
    found = citewatch.verify(**given)
    for repair in found.repairs:
        say(inert(repair))
    if found.incomplete_samples:
        say(f"Samples that are incomplete: {', '.join(map(str, found.incomplete_samples))}. See the table `losses`.")
    if found.problems:
        say(*map(inert, found.problems), coloured(f"The store has {counted(len(found.problems), 'problem')}.", "red"))
        if not given["repair"]:
            say("Restore the files from a backup if you have one. Then run: citewatch verify --repair")
    else:
        checked = f"{counted(found.commits, 'commit')}, {counted(found.files, 'file')}"
        checked += f", {counted(found.samples, 'sample')} and {counted(found.bodies, 'archived page')}"
        say(coloured(f"The store is whole: {checked} checked.", "green"))
    return found.exit_status


@click.command()
@options.store
@click.option("--keep-days", type=int, metavar="N", help="Remove page bodies last fetched over N days ago.")
@click.option("--erase-url", "erase_urls", multiple=True, metavar="URL", help="Erase what is archived of this URL.")
@click.option("--erase-site", "erase_sites", multiple=True, metavar="SITE", help="The same for a whole site.")
@click.option("--dry-run", is_flag=True, help="Say what would be done, and change nothing.")
@options.config
def prune(**given: Any) -> None:
    """Merge small files, apply the retention, and erase pages on request.

    No page is removed unless you set a retention or ask for an erasure. Rates and history stay.

    \b
    Examples:
      citewatch prune --keep-days 120 --dry-run
      citewatch prune --erase-site example.com
    """
    pruned = citewatch.prune(**given)
    if pruned.dry_run:
        say(coloured("A dry run: nothing was changed. A real one would do this.", bold=True))
    say(f"Bodies removed by retention: {pruned.bodies_expired:,}")
    if given["erase_urls"] or given["erase_sites"]:
        say(f"Fetches erased: {pruned.fetches_erased:,}, with {counted(pruned.bodies_erased, 'archived page')}")
    say(f"Small files merged: {pruned.files_compacted:,}")
    if not pruned.dry_run:
        say(f"Files deleted: {pruned.files_deleted:,} ({pruned.bytes_deleted / 1e6:,.1f} MB)")
    if pruned.files_waiting:
        say(f"Files kept for readers, until a later prune: {pruned.files_waiting:,}")
    if pruned.files_damaged:
        say(f"Lost or damaged files, left for `citewatch verify --repair`: {pruned.files_damaged:,}")
