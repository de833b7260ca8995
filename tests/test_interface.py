"""What the packages offer to Python."""

import importlib
import inspect
from importlib.resources import files

import pytest

import common.batch
import common.errors
import dylinkgm


@pytest.mark.parametrize("name", ["gtvq", "avq", "sgmaker", "dylinkgm", "relational"])
def test_everything_public_has_a_docstring_and_types(name):
    package = importlib.import_module(name)
    offered = {each: getattr(package, each) for each in package.__all__}
    members = {
        f"{owner}.{each}": member
        for owner, kind in offered.items()
        if inspect.isclass(kind) and not issubclass(kind, Exception)
        for each, member in inspect.getmembers(
            kind, lambda member: inspect.isroutine(member) or isinstance(member, property)
        )
        if not each.startswith("_")
    }
    written = {key: inspect.getdoc(value) or "" for key, value in (offered | members).items()}
    assert [key for key, text in written.items() if not text or text.startswith(f"{key}(")] == []
    assert (files(name) / "py.typed").is_file()


def test_the_error_and_the_batch_come_with_the_gallery():
    assert (dylinkgm.DylinkError, dylinkgm.Batch) == (common.errors.DylinkError, common.batch.Batch)
