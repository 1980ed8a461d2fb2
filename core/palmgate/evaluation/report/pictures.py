"""Pictures that travel inside the page."""

from base64 import b64encode


def data_address(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"
