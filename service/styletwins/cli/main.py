"""The `styletwins` command. A subcommand's module is imported only when it is asked for."""

import importlib
import pkgutil
from pathlib import Path
from typing import Any

import click

from styletwins.domain.errors import StyleTwinsError
from styletwins.runtime.threads import limit_blas_threads

_SUFFIX = "_command"


class _Commands(click.Group):
    """Command NAME is `command` in the module NAME_command of this package."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        modules = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
        return sorted(name.removesuffix(_SUFFIX) for name in modules if name.endswith(_SUFFIX))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        limit_blas_threads()
        return importlib.import_module(f"{__package__}.{cmd_name}{_SUFFIX}").command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except StyleTwinsError as error:
            raise click.ClickException(error.message) from None


@click.group("styletwins", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="styletwins")
def main() -> None:
    """A self-hosted online recommender for shops.

    Commands use the Redis at STYLETWINS_REDIS_URL, or else a local one that keeps its files in
    STYLETWINS_DATA, whether or not the service is running.
    """
