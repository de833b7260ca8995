"""The errors that a user can mend, and their one-line wording."""


class DylinkError(Exception):
    """An input that cannot be used. The message names the input and the cause."""


class ParameterError(DylinkError, ValueError):
    """A parameter outside its range, or at odds with another."""


EXPECTED = (DylinkError, OSError, MemoryError)


def explain(error: BaseException) -> str:
    """One line for any of the `EXPECTED` errors."""
    if isinstance(error, MemoryError):
        return "not enough memory"
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return " ".join(str(error).splitlines())
