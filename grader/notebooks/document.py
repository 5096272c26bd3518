"""A notebook file as cells, with the metadata and outputs that `source.cells` leaves out."""

import base64
from contextlib import suppress
from typing import Any, NamedTuple

from grader.records import Picture
from grader.source.cells import reading_notebook, text_of

PICTURES = ("image/png", "image/jpeg", "image/gif")


class RawCell(NamedTuple):
    number: int
    kind: str
    text: str
    id: str = ""
    metadata: dict[str, Any] = {}  # noqa: RUF012
    outputs: tuple[dict[str, Any], ...] = ()
    attachments: dict[str, Any] = {}  # noqa: RUF012

    @property
    def nbgrader(self) -> dict[str, Any]:
        return _as_dict(self.metadata.get("nbgrader"))

    def shown_text(self) -> str:
        """What it printed, and the text of its value."""
        shown = ""
        for output in self.outputs:
            if output.get("output_type") == "execute_result":
                shown += _joined(_as_dict(output.get("data")).get("text/plain"))
            elif output.get("name") != "stderr":
                shown += _joined(output.get("text"))
        return shown

    def pictures(self) -> list[Picture]:
        bundles = [*(output.get("data") for output in self.outputs), *self.attachments.values()]
        found = []
        for bundle in map(_as_dict, bundles):
            for media_type in [each for each in PICTURES if each in bundle][:1]:
                with suppress(ValueError):
                    found.append(Picture(media_type, base64.b64decode(_joined(bundle[media_type]))))
        return found


class Document(NamedTuple):
    cells: list[RawCell]
    metadata: dict[str, Any]

    @property
    def language(self) -> str:
        kernel, about = (_as_dict(self.metadata.get(k)) for k in ("kernelspec", "language_info"))
        return str(kernel.get("language") or about.get("name") or "python")


def read_document(file: str, data: bytes) -> Document:
    with reading_notebook(file, text_of(file, data).lstrip("\ufeff")) as notebook:
        cells = [_cell(number, cell) for number, cell in enumerate(notebook["cells"], 1)]
        return Document(cells, _as_dict(notebook.get("metadata")))


def _cell(number: int, cell: dict[str, Any]) -> RawCell:
    outputs = cell.get("outputs")
    return RawCell(
        number=number,
        kind=str(cell.get("cell_type", "code")),
        text=_joined(cell.get("source")).replace("\r\n", "\n"),
        id=str(cell.get("id") or ""),
        metadata=_as_dict(cell.get("metadata")),
        outputs=tuple(map(_as_dict, outputs)) if isinstance(outputs, list) else (),
        attachments=_as_dict(cell.get("attachments")),
    )


def _joined(text: Any) -> str:
    joined = "".join(map(str, text)) if isinstance(text, list) else str(text or "")
    return joined.encode(errors="replace").decode()


def _as_dict(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
