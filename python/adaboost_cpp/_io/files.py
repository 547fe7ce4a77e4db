"""Writing a file whole or not at all."""

import contextlib
import errno
import os
import pathlib
import re
import shutil
import sys

from adaboost_cpp import _core
from adaboost_cpp._support.types import Path

_DESCRIPTOR = re.compile(r"(/dev|/proc/(?P<process>\d+)(/task/\d+)?)/fd/(?P<number>\d+)")
_MOST_LINKS = 40


def replace_file(path: Path, content: bytes) -> None:
    """A reader, or a crash, finds either the old file or the new one.

    Streams are written to instead, and so is a file whose owner a new file could not be given.
    """
    given = pathlib.Path(path)
    try:
        stream = _stream_at(given)
        if stream is None:
            _replace(given.resolve(), content)
            return
        is_open = isinstance(stream, int)
        if stream == 1 and sys.stdout is not None:
            sys.stdout.flush()
        with open(stream, "wb" if is_open else "ab", closefd=not is_open) as file:
            file.write(content)
    except OSError as error:
        raise type(error)(error.errno, error.strerror, os.fspath(path)) from error


def _stream_at(path: pathlib.Path) -> int | pathlib.Path | None:
    """A pipe, a device or an open descriptor: /dev/stdout may lead to a log, which must stay."""
    link = path
    for _ in range(_MOST_LINKS):
        if found := _DESCRIPTOR.fullmatch(str(link.parent.resolve() / link.name)):
            return int(found["number"]) if found["process"] in (None, str(os.getpid())) else path
        if not link.is_symlink():
            break
        link = link.parent / link.readlink()
    return path if path.exists() and not path.is_file() else None


def _replace(target: pathlib.Path, content: bytes) -> None:
    exists = target.exists()
    if exists and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    draft = target.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            can_stand_in = not exists or _copy_access(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if can_stand_in:
            os.replace(draft, target)
            return
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
    # The draft has shown that the content fits on the disk.
    with open(target, "r+b") as file:
        file.write(content)
        file.truncate()
        os.fsync(file.fileno())


def _copy_access(target: pathlib.Path, draft: pathlib.Path) -> bool:
    """Copies the owner, group, mode and access list. False if the system forbids that owner."""
    if sys.platform == "win32":
        return _core.copy_security(str(target), str(draft))
    old, new = target.stat(), draft.stat()
    if (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid):
        try:
            os.chown(draft, old.st_uid, old.st_gid)
        except OSError:
            draft.chmod(0o600)
            return False
    shutil.copystat(target, draft)
    os.utime(draft)
    return True
