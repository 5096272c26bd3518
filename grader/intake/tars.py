"""A tar is repacked as a zip, so that one reader guards against the tricks of both."""

import gzip
import stat
import tarfile
import time
from tempfile import SpooledTemporaryFile
from typing import IO
from zipfile import ZipFile, ZipInfo

from grader.course.limits import MB
from grader.intake.tree import Entry

ZIP_TIMES = range(315_619_200, 4_102_444_800)  # 1980 to 2100


class TarRepacker:
    """All the tars of a submission share one allowance, since none can be read in part."""

    def __init__(self, allowance: int) -> None:
        self._bytes_left = allowance

    def repack(self, entry: Entry, target: IO[bytes]) -> None:
        with SpooledTemporaryFile(8 * MB) as plain:
            self._decompress(entry, plain)
            plain.seek(0)
            with tarfile.open(fileobj=plain, mode="r:") as tar, ZipFile(target, "w") as archive:
                for member in tar:
                    if not member.isdir():
                        archive.writestr(*_zipped(tar, member))

    def _decompress(self, entry: Entry, target: IO[bytes]) -> None:
        is_gzipped = entry.read(2) == b"\x1f\x8b"  # A browser may unpack it and keep its name.
        with entry.open() as packed:
            source = gzip.GzipFile(fileobj=packed) if is_gzipped else packed
            while chunk := source.read(MB):
                self._bytes_left -= len(chunk)
                if self._bytes_left < 0:
                    raise ValueError("it unpacks to more than the limit")
                target.write(chunk)


def _zipped(tar: tarfile.TarFile, member: tarfile.TarInfo) -> tuple[ZipInfo, bytes]:
    """Whatever is not an ordinary file becomes a link, which is never opened."""
    info = ZipInfo(member.name.encode(errors="replace").decode()[:4096])
    if ZIP_TIMES.start <= member.mtime < ZIP_TIMES.stop:
        info.date_time = time.localtime(member.mtime)[:6]
    file = tar.extractfile(member) if member.isfile() and not member.issparse() else None
    if file is None:
        info.external_attr = stat.S_IFLNK << 16
        return info, b""
    return info, file.read()
