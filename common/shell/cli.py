"""What the five programs' command lines share. Imports nothing heavy, so that `--help` is instant."""

import atexit
import functools
import gc
import os
import shlex
import signal
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import click

from common.errors import EXPECTED, ParameterError, explain
from common.parameters import Parameters, flag
from common.shell import console, interrupts

Command = Callable[..., None]
Decorator = Callable[[Command], Command]

PATH = click.Path(path_type=Path, readable=False)
MAX_JOBS = 1024
THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


class Program(click.Group):
    """Ends every expected failure with one line: status 2 for a wrong call, 1 for a bad input."""

    def main(self, *args: Any, **options: Any) -> Any:
        os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))  # --jobs alone decides the parallelism
        gc.set_threshold(100_000)  # importing numba makes objects by the hundred thousand, and no garbage
        atexit.register(gc.freeze)
        for each in (signal.SIGINT, signal.SIGTERM):
            signal.signal(each, lambda number, _: interrupts.end_now(128 + number))
        for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
            # In this order a closed one gets its own descriptor back, which a file of ours would otherwise take.
            stream = getattr(sys, name) or Path(os.devnull).open(mode)  # noqa: SIM115
            stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
            setattr(sys, name, stream)
        options["standalone_mode"] = False
        try:
            sys.exit(super().main(*args, **options))
        except click.exceptions.NoArgsIsHelpError as error:
            error.show()
            sys.exit(2)
        except click.ClickException as error:
            console.complain(error.format_message())
            sys.exit(error.exit_code)
        except EXPECTED as error:
            console.complain(explain(error))
            sys.exit(2 if isinstance(error, ParameterError) else 1)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


def program(name: str, help: str) -> Program:
    settings = {"help_option_names": ["-h", "--help"], "show_default": True, "max_content_width": 110}
    group = Program(name, help=help, context_settings=settings)
    return click.version_option(package_name="dylink", prog_name=name)(group)


def command_line() -> str:
    """This call as one line that a shell would accept, shortened if it lists very many files."""
    words = [Path(sys.argv[0]).name, *sys.argv[1:]]
    return console.printable(shlex.join(words if len(words) <= 60 else [*words[:20], "...", *words[-39:]]))


def shared_options(command: Command) -> Command:
    """--jobs, --scheduler and --quiet. The command gets them as `batch`; a failed item makes the status 1."""

    @click.option(
        "-j",
        "--jobs",
        type=click.IntRange(1, MAX_JOBS),
        metavar="N",
        help="Processes to work in; 1 means one thread in all.  [default: one per core]",
    )
    @click.option("--scheduler", metavar="ADDRESS", help="Work on the Dask cluster at this address.")
    @click.option("-q", "--quiet", is_flag=True, help="No progress or notes; errors are still shown.")
    @functools.wraps(command)
    def run(jobs: int | None, scheduler: str | None, quiet: bool, **arguments: Any) -> None:
        from common.batch import Batch

        console.verbose = not quiet
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        batch = Batch(jobs or cores or 1, scheduler, keep_going=True)
        command(batch=batch, **arguments)
        if batch.failures:
            sys.exit(1)

    return run


def parameter_options(kind: type[Parameters], argument: str = "parameters", warns: bool = True) -> Decorator:
    """One option for each field of `kind`. The command gets the dataclass as `argument`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**arguments: Any) -> None:
            values = {each.name: arguments.pop(each.name) for each in fields(kind)}
            parameters = kind(**values)
            warn_of_idle(parameters.idle() if warns else {})
            command(**arguments, **{argument: parameters})

        decorated: Command = run
        for each in reversed(fields(kind)):
            decorated = parameter_option(kind, each.name)(decorated)
        return decorated

    return decorate


def parameter_option(kind: type[Parameters], name: str, **changes: Any) -> Decorator:
    """The option for one field of `kind`."""
    (field,) = (each for each in fields(kind) if each.name == name)
    names, choices = flag(name), field.metadata["choices"]
    names += f"/--no-{names[2:]}" * isinstance(field.default, bool)
    value_type = click.Choice(choices) if choices else type(field.default)
    return click.option(names, type=value_type, **{"default": field.default, "help": field.metadata["help"]} | changes)


def given(name: str) -> bool:
    """Whether the user set this option, as against leaving its default."""
    return click.get_current_context().get_parameter_source(name) is not click.core.ParameterSource.DEFAULT


def warn_of_idle(needs: Mapping[str, str]) -> None:
    """Of those options that the user set. Each comes with what it would need."""
    flags = {each.name: each.opts[-1] for each in click.get_current_context().command.params}
    for name, need in needs.items():
        if given(name):
            console.warn(f"{flags[name]} has no effect {need}")


def refuse_options(kind: type[Parameters], reason: str, keep: tuple[str, ...] = (), also: tuple[str, ...] = ()) -> None:
    """Options that would have no effect are a wrong call."""
    for name in (*(each.name for each in fields(kind)), *also):
        if given(name) and name not in keep:
            raise ParameterError(f"{flag(name)} {reason}")


def inputs_argument(metavar: str) -> Decorator:
    return click.argument("inputs", nargs=-1, required=True, type=PATH, metavar=f"{metavar}...")


def output_option(help: str) -> Decorator:
    return click.option("-o", "--output", "out", required=True, type=PATH, help=help)


format_option: Decorator = click.option(
    "--format", type=click.Choice(console.FORMATS), default="table", help="How results are printed."
)
name_option: Decorator = click.option(
    "--name", help="The object's name.  [default: the subfolder's, or else the file's]"
)
folder_output = output_option("An .h5 file for one input, or a folder.")
picture_output = output_option("The picture to write (.png).")


def add_info(group: click.Group, record_types: Sequence[str]) -> None:
    """The `info` command, for these types, each named as 'module:Class' so that none is imported early."""

    @group.command()
    @inputs_argument("FILE")
    @format_option
    @shared_options
    def info(inputs: tuple[Path, ...], format: str, batch: Any) -> None:
        """Say what a file holds and how it was made."""
        from common.files.discovery import HDF5, discover
        from common.shell.info import facts, print_facts

        types = [resolve_name(name) for name in record_types]
        print_facts(batch.map(functools.partial(facts, types), discover(inputs, HDF5)), format)


def show_options(*subjects: str) -> Decorator:
    """The arguments of a `show` command that can draw these subjects."""

    def decorate(command: Command) -> Command:
        what = click.option("--what", type=click.Choice(subjects), help="[default: an overview of the file]")
        return click.argument("file", type=PATH)(picture_output(what(shared_options(command))))

    return decorate
