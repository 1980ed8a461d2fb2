"""Whether the panel received a reply, read from the header of the reader's next one.

libosdp calls an event complete as soon as it is written. But a panel that missed a reply repeats
its command under the same sequence number, and only one that got it moves on to the next number.
"""

MARK = b"\xff"
CONTROL_AT, BLOCK_TYPE_AT = 4, 6
SEQUENCE_MASK, HAS_SECURITY_BLOCK = 0b0011, 0b1000
SECURE_REPLIES = (0x16, 0x18)
"""SCS_16 and SCS_18: replies within a secure session, without and with encrypted data."""


def received(reply: bytes, later: bytes) -> bool | None:
    """What a later reply shows: got, lost with its session, or None for nothing yet."""
    reply, later = reply.lstrip(MARK), later.lstrip(MARK)
    sequence, control = reply[CONTROL_AT] & SEQUENCE_MASK, later[CONTROL_AT]
    if control & SEQUENCE_MASK == sequence:
        return None
    secure = bool(control & HAS_SECURITY_BLOCK) and later[BLOCK_TYPE_AT] in SECURE_REPLIES
    return secure and control & SEQUENCE_MASK == sequence % 3 + 1
