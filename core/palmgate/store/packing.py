"""Features as bytes: a line of JSON that describes the arrays, then their content."""

import json
import math

import numpy as np

from palmgate.values import Features


def pack(features: Features) -> bytes:
    layout = [
        [(name, array.dtype.str, array.shape) for name, array in arrays.items()]
        for arrays in features
    ]
    content = (array.tobytes() for arrays in features for array in arrays.values())
    return b"".join([json.dumps(layout).encode(), b"\n", *content])


def unpack(packed: bytes) -> Features:
    offset = packed.index(b"\n") + 1
    features = []
    for layout in json.loads(packed[:offset]):
        arrays = {}
        for name, dtype, shape in layout:
            # The copy is aligned and writable, like the array that the extractor made.
            arrays[name] = (
                np.frombuffer(packed, dtype, math.prod(shape), offset).reshape(shape).copy()
            )
            offset += arrays[name].nbytes
        features.append(arrays)
    return tuple(features)
