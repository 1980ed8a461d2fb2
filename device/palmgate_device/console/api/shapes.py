"""What the API's modules share."""

from collections.abc import Iterable
from datetime import date
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict
from starlette.responses import StreamingResponse

MAX_TEXT = 2_000
"""A limit also makes pydantic refuse the half characters that JSON can spell."""

BlankIsNone = BeforeValidator(lambda value: None if value == "" else value)
"""An empty field of a form means that nothing was given."""
OptionalDay = Annotated[date | None, BlankIsNone]


class Shape(BaseModel):
    """A request's body. A misspelt field is refused, since it may have been a limit."""

    model_config = ConfigDict(
        extra="forbid", use_attribute_docstrings=True, str_max_length=MAX_TEXT
    )


class Problem(BaseModel):
    error: str


def download(chunks: Iterable[bytes], file_name: str, media_type: str) -> StreamingResponse:
    """The file's name must be ours, and never a user's text."""
    headers = {"Content-Disposition": f'attachment; filename="{file_name}"'}
    return StreamingResponse(chunks, media_type=media_type, headers=headers)
