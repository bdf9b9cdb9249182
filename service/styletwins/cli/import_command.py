"""`styletwins import`."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from styletwins.cli.file_options import file_options
from styletwins.cli.progress import progress_bar
from styletwins.domain.errors import InvalidInputError
from styletwins.engine import bulk
from styletwins.engine.status import read_status
from styletwins.files.events import EventFile, read_events
from styletwins.files.options import ReadOptions
from styletwins.files.records import RecordFile, read_items, read_users
from styletwins.files.rejects import writing_rejects
from styletwins.files.report import Report
from styletwins.runtime.connection import open_store
from styletwins.runtime.settings import load_settings
from styletwins.store.store import Store

_READERS: dict[str, Callable[[Path, ReadOptions], EventFile | RecordFile[Any]]] = {
    "events": read_events,
    "items": read_items,
    "users": read_users,
}


@click.command("import")
@click.argument("what", type=click.Choice([*_READERS]))
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@file_options
@click.option("--dry-run", is_flag=True, help="Read and check the file, but store nothing.")
@click.option(
    "--rejects",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write every unusable row, with its line and cause, to this CSV file.",
)
@click.option("--sync", is_flag=True, help="Make items that are not in the file unavailable.")
@click.option("--patch", is_flag=True, help="Keep the fields and attributes that the file lacks.")
def command(
    what: str,
    file: Path,
    options: ReadOptions,
    dry_run: bool,
    rejects: Path | None,
    sync: bool,
    patch: bool,
) -> None:
    """Load events, items or users from a file.

    FILE is CSV or the like, JSON Lines or a workbook, gzipped or not. Importing it again changes
    nothing.
    """
    if sync and what != "items":
        raise click.UsageError("--sync applies to items only")
    if patch and what == "events":
        raise click.UsageError("--patch applies to items and users only")
    if what != "events" and (options.scale or options.kind is not None):
        raise click.UsageError("--scale and --type apply to events only")
    if rejects and rejects.exists() and rejects.samefile(file):
        raise click.UsageError("--rejects would overwrite the file to import")

    with progress_bar("Reading") as show:
        source = _READERS[what](file, replace(options, on_progress=show))
    report = source.report
    findings = len(report.found)
    click.echo("\n".join(report.found))
    with ExitStack() as stack:
        if rejects:
            stack.enter_context(writing_rejects(rejects, report))
        store = None if dry_run else stack.enter_context(open_store(load_settings()))
        counted = "users" if what == "users" else "items"
        known = read_status(store)[counted] if store else 0
        with progress_bar("Checking" if dry_run else "Importing") as show:
            if isinstance(source, EventFile):
                count = _load_events(source, store, show)
            else:
                count = _load_records(source, what, store, patch, show)
        # This is how files that name things in different ways, by SKU and by handle, show.
        if store and known and (new := read_status(store)[counted] - known) > 0:
            report.found.append(f"{counted} that the store did not know: {new:,}")
        if sync and isinstance(source, RecordFile) and store and not _sync_obstacle(source):
            report.found.append(f"made unavailable: {bulk.hide_absent_items(store, source.ids):,}")
        if store and count:
            bulk.request_training(store)

    for finding in report.found[findings:]:
        click.echo(finding)
    _summarize(report, f"{count:,} {what[:-1] if count == 1 else what}", dry_run, rejects)
    if report.rejected and not report.used:
        raise InvalidInputError(f"{file}: no row could be used")
    if sync and isinstance(source, RecordFile) and (obstacle := _sync_obstacle(source)):
        raise InvalidInputError(f"--sync made no item unavailable, because {obstacle}")


def _load_events(source: EventFile, store: Store | None, show: Callable[[float], None]) -> int:
    done = erased = 0

    def advance(events: int) -> None:
        nonlocal done
        done += events
        show(done / source.rows)

    for table in source.tables():
        if store:
            erased += bulk.import_events(store, table, advance)
        else:
            advance(len(table.events))
    if erased:
        source.report.found.append(f"skipped, because their user was erased: {erased:,}")
    return source.report.used - erased


def _load_records(
    source: RecordFile[Any],
    what: str,
    store: Store | None,
    patch: bool,
    show: Callable[[float], None],
) -> int:
    save = bulk.import_items if what == "items" else bulk.import_users
    stored: dict[str, Any] = {}
    if store and patch:
        ids, load = source.ids, bulk.export_items if what == "items" else bulk.export_users
        stored = {record["id"]: record for record in load(store) if record["id"] in ids}
    count = 0
    for given, rows in source.batches():
        records = [
            _patched(stored[new["id"]], new) if new["id"] in stored else new for new in given
        ]
        refused = save(store, records) if store and records else []
        for position, cause in refused:
            source.refuse(rows[position], cause)
        count += len(records) - len(refused)
        show((source.report.used + source.report.rejected) / source.rows)
    return count


def _patched(old: dict[str, Any], new: dict[str, Any]) -> Any:
    return old | new | {"attributes": old.get("attributes", {}) | (new.get("attributes") or {})}


def _sync_obstacle(source: RecordFile[Any]) -> str | None:
    """Why the file does not show which items the shop has dropped."""
    if source.unnamed:
        return f"{source.unnamed:,} rejected rows have no readable id and may be any item"
    return None if source.report.used else "the file holds no usable item"


def _summarize(report: Report, amount: str, dry_run: bool, rejects: Path | None) -> None:
    outcome = f"Dry run: would import {amount}" if dry_run else f"Imported {amount}"
    if not report.rejected:
        click.echo(f"{outcome}.")
        return
    rows = "1 row" if report.rejected == 1 else f"{report.rejected:,} rows"
    where = f"see {click.format_filename(rejects)}" if rejects else "--rejects FILE saves them"
    click.echo(f"{outcome}; rejected {rows} ({where}):")
    for line in report.rejects_text():
        click.echo(f"  {line}")
