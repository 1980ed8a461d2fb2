"""Our SURF beside mahotas's, which is written in C++, on the same image and the same work."""

from time import process_time
from timeit import repeat

import pytest
from threadpoolctl import threadpool_limits

from palmgate_plugins.extractors.surf import OCTAVES, WEAKEST_RESPONSE
from palmgate_plugins.extractors.surf_descriptors import descriptors, orientations
from palmgate_plugins.extractors.surf_points import LAYERS_PER_OCTAVE, interest_points
from support.textures import texture


@pytest.mark.reference
@pytest.mark.parametrize("most", [128, 1000])
@pytest.mark.parametrize("columns", [256, 512], ids=["palm", "knuckle"])
def test_surf_is_at_least_as_fast_as_mahotas(columns, most):
    from mahotas.features import surf

    image = texture(0, 256, columns)

    def theirs():
        return surf.surf(image, OCTAVES, LAYERS_PER_OCTAVE, max_points=most)

    # mahotas drops the points near the edge, so we describe as many as it does.
    count = len(theirs())

    def ours():
        points = interest_points(image, OCTAVES, WEAKEST_RESPONSE)[:count]
        return descriptors(image, points, orientations(image, points))

    assert len(ours()) == count > 0
    with threadpool_limits(1):
        our_time, their_time = (
            min(repeat(work, timer=process_time, number=3, repeat=7)) for work in (ours, theirs)
        )
    print(f"\nSURF, {columns}x256, {count} points: {our_time / their_time:.2f} of mahotas's time")
    assert our_time <= their_time
