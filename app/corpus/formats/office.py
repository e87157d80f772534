"""Opens the zip that a Word or Excel file is."""

import io
import zipfile

from app.corpus.formats.records import Unreadable
from app.corpus.formats.source import MAX_WHOLE_FILE_BYTES, Source, too_large


def open_package(source: Source) -> tuple[io.BytesIO, zipfile.ZipFile]:
    content = source.content()
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise Unreadable(f"it has a password or is in the old Office format; save it as a plain {source.suffix}")
    file = io.BytesIO(content)
    try:
        package = zipfile.ZipFile(file)
    except (NotImplementedError, ValueError) as error:
        raise zipfile.BadZipFile(error) from error
    # zipfile gives no more of a member than the size that it declares.
    size = sum(member.file_size for member in package.infolist() if "/media/" not in member.filename)
    if size > MAX_WHOLE_FILE_BYTES:
        raise too_large("its unpacked text", MAX_WHOLE_FILE_BYTES)
    source.expanded(size)
    return file, package
