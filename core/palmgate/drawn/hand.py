"""A hand that exists only as a seed, and the pictures that can be taken of it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np

from palmgate.drawn import creases, skin, studio
from palmgate.drawn.anatomy import Anatomy
from palmgate.drawn.chance import clouds, stream
from palmgate.drawn.pose import Pose, opening_and_closing
from palmgate.drawn.puppet import Puppet
from palmgate.values import CORE_SIZE_PX, MARGIN, Crop, Floats, Image, Trait

FRAME_SIZE_PX = {Trait.PALM: (640, 480), Trait.KNUCKLE: (1280, 960)}
VIEW_HEIGHT_MM = 232
HAND_MIDDLE_MM = (8, -88)
MIDDLE_FINGER = 2
CLOSE_UP_PX_PER_MM = 9.0
CLOSE_UP_PAST_KNUCKLE_MM = 12
PALM_CORE_MIDDLE_MM = (-2, -50)
CORE_HEIGHT_MM = {Trait.PALM: 64, Trait.KNUCKLE: 15}
CROP_GREY = 190


@dataclass(frozen=True)
class DrawnHand:
    """One hand of a drawn person. The other hand has the same build, and creases of its own.

    The same seed and shot always give the same picture.
    """

    seed: int
    left: bool = False

    def photo(self, shot: int = 0, trait: Trait = Trait.PALM) -> Image:
        """A BGR frame of the palm or, for knuckles, a larger one of the back of the hand."""
        return self.posed(Pose.casual(self._stream("pose", shot)), shot, trait)

    def film(self, shot: int = 0, fps: float = 15, behind: Image | None = None) -> Iterator[Image]:
        """Endless frames of the palm, drifting a little while the fingers open and close."""
        for moment, pose in enumerate(opening_and_closing(self._stream("film", shot), fps)):
            yield self.posed(pose, shot, moment=moment, behind=behind)

    def posed(
        self,
        pose: Pose,
        shot: int = 0,
        trait: Trait = Trait.PALM,
        moment: int = 0,
        behind: Image | None = None,
    ) -> Image:
        """A frame of the hand in a given pose, before a dark wall or the BGR picture `behind`.

        The shot sets the light, and the moment the noise.
        """
        size = FRAME_SIZE_PX[trait]
        frame = studio.backdrop(size) if behind is None else cv2.resize(behind, size)
        scale = self._mirror(trait) * size[1] / VIEW_HEIGHT_MM
        _puppet(self, trait).draw(frame, pose, _camera(pose, scale, HAND_MIDDLE_MM, size))
        return self._exposed(frame, shot, moment)

    def finger(self, shot: int = 0) -> Image:
        """A BGR close-up of the back of the middle finger, which points to the right."""
        size = FRAME_SIZE_PX[Trait.PALM]
        frame, pose = studio.backdrop(size), self._steadied(shot)
        digit = self._anatomy().digits[MIDDLE_FINGER]
        scale = np.array([[0, -1], [1, 0]]) @ self._mirror(Trait.KNUCKLE) * CLOSE_UP_PX_PER_MM
        middle = digit.at(digit.joints[1] + CLOSE_UP_PAST_KNUCKLE_MM)
        camera = _camera(pose, scale, middle, size)
        _puppet(self, Trait.KNUCKLE).draw_digit(MIDDLE_FINGER, frame, pose, camera)
        return self._exposed(frame, shot)

    def crop(self, shot: int = 0, trait: Trait = Trait.PALM) -> Crop:
        """The palm's or the middle knuckle's creases alone: a cheap way to fill a large gallery."""
        anatomy = self._anatomy()
        width, height = (round(side * (1 + 2 * MARGIN)) for side in CORE_SIZE_PX[trait])
        scale = self._mirror(trait) * CORE_SIZE_PX[trait][1] / CORE_HEIGHT_MM[trait]
        if trait is Trait.PALM:
            lines, middle = self._palm_lines(anatomy), np.array(PALM_CORE_MIDDLE_MM)
        else:
            digit = anatomy.digits[MIDDLE_FINGER]
            lines, middle = self._knuckle_lines(anatomy, MIDDLE_FINGER), digit.at(digit.joints[1])
            scale = np.array([[0, -1], [1, 0]]) @ scale
        camera = _camera(self._steadied(shot), scale, middle, (width, height))
        loss = creases.inked(lines, camera, (height, width))
        loss += 0.015 * clouds(self._stream("grain", shot), loss.shape, 4)
        image = cv2.convertScaleAbs(cv2.exp(-loss), alpha=CROP_GREY)
        return Crop(self._exposed(image, shot), margin=MARGIN)

    def _stream(self, purpose: str, *keys: int) -> np.random.Generator:
        return stream(purpose, self.seed, self.left, *keys)

    def _anatomy(self) -> Anatomy:
        return Anatomy.grown(stream("anatomy", self.seed))

    def _palm_lines(self, anatomy: Anatomy) -> list[creases.Lines]:
        return creases.palm_lines(anatomy, self._stream("palm"))

    def _knuckle_lines(self, anatomy: Anatomy, number: int) -> list[creases.Lines]:
        return creases.knuckle_lines(anatomy.digits[number], self._stream("knuckle", number))

    def _mirror(self, trait: Trait) -> Floats:
        """A right palm and the back of a left hand have the thumb on the right."""
        return np.diag([1.0 if self.left == (trait is Trait.KNUCKLE) else -1.0, 1.0])

    def _steadied(self, shot: int) -> Pose:
        """The small errors that remain when a hand rests on a guide."""
        rng = self._stream("steadied", shot)
        x_mm, y_mm = rng.uniform(-1.5, 1.5, 2)
        pose = Pose(spread=1, roll=rng.uniform(-0.05, 0.05), zoom=rng.uniform(0.98, 1.02))
        return replace(pose, x_mm=x_mm, y_mm=y_mm)

    def _exposed(self, image: Image, shot: int, moment: int = 0) -> Image:
        return studio.exposed(
            image, self._stream("light", shot), self._stream("sensor", shot, moment)
        )


def empty_scene(shot: int = 0) -> Image:
    """A frame with no hand in it. Only the noise differs between shots."""
    frame = studio.backdrop(FRAME_SIZE_PX[Trait.PALM])
    return studio.exposed(frame, stream("empty light"), stream("empty sensor", shot))


def _camera(
    pose: Pose, scale: Floats, middle_mm: Floats | tuple[int, int], size: tuple[int, int]
) -> Floats:
    """The 2x3 map from millimetres to the pixels of a frame that is aimed at `middle_mm`."""
    view = pose.view() @ scale
    shift = np.abs(scale).max() * np.array([pose.x_mm, pose.y_mm])
    return np.column_stack([view, np.array(size) / 2 + shift - view @ middle_mm])


@lru_cache(maxsize=32)
def _puppet(hand: DrawnHand, trait: Trait) -> Puppet:
    anatomy = hand._anatomy()
    if trait is Trait.PALM:
        lines = hand._palm_lines(anatomy) + creases.joint_lines(anatomy, hand._stream("joints"))
    else:
        lines = [each for number in range(5) for each in hand._knuckle_lines(anatomy, number)]
    painting = skin.painted(anatomy, lines, trait, hand.seed, hand.left)
    return Puppet(anatomy, painting, skin.PX_PER_MM[trait])
