"""What students may be given of a course and of the engine: in a kit, a notebook or a site."""

import io
import zipfile

Files = dict[str, bytes]
"""Each file's content, by its path with forward slashes."""


def zipped(files: Files) -> bytes:
    """The same files always give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(files.items()):
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
