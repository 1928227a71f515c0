"""Damage to files, and disks that cannot be written."""

import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

PAGE = 4096


def contents(folder):
    """Every file in a folder, with its bytes."""
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def sql(file, statement, *values):
    with closing(sqlite3.connect(file)) as database, database:
        return database.execute(statement, values).fetchall()


def replace(file, old, new):
    assert old in file.read_bytes()
    file.write_bytes(file.read_bytes().replace(old, new))


def empty(file):
    file.write_bytes(b"")


def truncate(file):
    file.write_bytes(file.read_bytes()[:-PAGE])


def zero_last_page(file):
    file.write_bytes(file.read_bytes()[:-PAGE] + bytes(PAGE))


def spoil_wal(file):
    """Changes one byte in the middle of the write-ahead log."""
    wal = file.with_name(f"{file.name}-wal")
    data = bytearray(wal.read_bytes())
    data[len(data) // 2] ^= 1
    wal.write_bytes(data)


def read_only(folder):
    """A prefix for a command that is to find `folder` on a read-only disk."""
    script = 'mount --bind "$0" "$0" && mount -o remount,bind,ro "$0" && exec "$@"'
    prefix = ["unshare", "-rm", "sh", "-c", script, folder]
    if not shutil.which("unshare") or subprocess.run([*prefix, "true"], check=False).returncode:
        pytest.skip("cannot make a mount namespace here")
    return prefix


def make_writable(process, folder):
    """Undoes `read_only` for a running process."""
    enter = ["nsenter", "-t", str(process.popen.pid), "-U", "-m", "--preserve-credentials"]
    subprocess.run([*enter, "mount", "-o", "remount,bind,rw", folder], check=True)
