"""Images, for prompts and from tools."""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import errors

if TYPE_CHECKING:
    from _typeshed import StrPath


class Image:
    """The bytes of an image file, and their type, such as "image/png"."""

    def __init__(self, data: bytes, media_type: str) -> None:
        self.data = bytes(memoryview(data))
        self.media_type = media_type

    @classmethod
    def from_file(cls, path: StrPath) -> Image:
        """Reads a file, whose name must end as those of its type do."""
        import mimetypes

        media_type = mimetypes.guess_type(path)[0] or ""
        if str(path).lower().endswith(".webp"):  # which Python knows only from 3.13 on
            media_type = "image/webp"
        if not media_type.startswith("image/"):
            raise errors.InvalidArgumentError(
                f"{path} is not named as an image is. Use Image(data, media_type)."
            )
        with open(path, "rb") as file:
            return cls(file.read(), media_type)

    def _entry(self) -> dict[str, str]:
        from binascii import b2a_base64

        return {"mediaType": self.media_type, "data": b2a_base64(self.data, newline=False).decode()}

    def __repr__(self) -> str:
        return f"Image(<{len(self.data)} bytes>, {self.media_type!r})"
