"""Writing a file whole or not at all."""

import contextlib
import errno
import os
import pathlib

from adaboost_cpp._types import Path


def replace_file(path: Path, content: bytes) -> None:
    """A reader, or a crash, finds either the old file or the new one."""
    given = pathlib.Path(path)
    if given.exists() and not given.is_file():
        # A pipe or a device must be written to, and not replaced.
        given.write_bytes(content)
        return
    target = given.resolve()
    draft = target.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            if target.exists():
                if not os.access(target, os.W_OK):
                    raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
                os.chmod(draft, target.stat().st_mode)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    except OSError as error:
        raise type(error)(error.errno, error.strerror, os.fspath(path)) from error
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
