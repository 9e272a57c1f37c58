"""The one error that users are meant to read."""

import errno

_OF_THE_MACHINE = (errno.EACCES, errno.EROFS, errno.EIO, errno.EMFILE, errno.ENFILE, errno.ENOMEM)


class InputError(Exception):
    """Something the user can put right. The message names the file, the place and the remedy."""


def explain(error: BaseException) -> str | None:
    """The message for a user, or None if the error is a fault of ours."""
    from pydantic import ValidationError  # too slow to import for --help

    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        message = first["msg"].removeprefix("Value error, ").removesuffix(".") + "."
        if first["type"] == "extra_forbidden":
            message = "There is no such setting."
        setting = next((part for part in reversed(first["loc"]) if isinstance(part, str)), None)
        return f"Setting “{setting.replace('_', ' ')}”: {message}" if setting else message
    return machine_trouble(error)


def explain_to_caller(error: BaseException) -> str | None:
    """For a command or a function, whose user chose the paths and can mend what the system says."""
    message = explain(error)
    if message is None and isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error}."
    return message


def machine_trouble(error: BaseException) -> str | None:
    """The message, if the machine is at fault: the same input may well work another time."""
    if isinstance(error, MemoryError):
        return "The machine ran out of memory. Try a smaller input, or a larger machine."
    if not isinstance(error, OSError):
        return None
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return "The disk is full, so nothing was saved. Free some space, then try again."
    if error.errno in _OF_THE_MACHINE:
        place = f" ({error.filename})" if error.filename else ""
        return f"The system refused: {error.strerror}{place}. Put that right, then try again."
    return None
