"""Builds a document's text from paragraphs, noting where each section or page starts."""

from app.corpus.documents import Part


class Outline:
    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._length = 0
        self._parts: list[Part] = []
        self._where: tuple[int | None, str | None] = (None, None)
        self._headings: list[tuple[int, str]] = []

    def add(self, text: str, section: str | None = None, page: int | None = None, gap: str = "\n\n") -> None:
        if not text:
            return
        if self._pieces:
            self._pieces.append(gap)
            self._length += len(gap)
        section = section or " > ".join(heading for _, heading in self._headings) or None
        if (page, section) != self._where:
            self._where = (page, section)
            self._parts.append(Part(self._length, page, section))
        self._pieces.append(text)
        self._length += len(text)

    def add_row(self, cells: list[str]) -> None:
        if any(cells):
            self.add(" | ".join(cells).strip())

    def heading(self, level: int, text: str) -> None:
        """Opens a section, named with the headings above it: `Methods > Mice`."""
        if text:
            self.close(level)
            self._headings.append((level, " ".join(text.split())[:200]))
            self.add(text)

    def close(self, level: int) -> None:
        self._headings = [heading for heading in self._headings if heading[0] < level]

    @property
    def text(self) -> str:
        return "".join(self._pieces)

    @property
    def parts(self) -> tuple[Part, ...]:
        return tuple(self._parts)
