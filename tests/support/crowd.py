"""Large galleries of drawn crops, for timing. They are kept between runs in pytest's cache."""

import palmgate
from palmgate.drawn import DrawnHand

SAMPLES_PER_HAND = 3
FIRST_SEED = 1_000_000


def crowd(folder, hands):
    """A data directory with this many drawn hands, enrolled without the duplicate check."""
    with palmgate.open(folder) as gate:
        samples = gate.recogniser.samples
        for start in range(0, hands, 100):
            with gate.store.transaction():
                for number in range(start, min(start + 100, hands)):
                    person = gate.people.ensure(f"drawn {number}")
                    if not person.hands:
                        hand = samples.add_hand(person.id)
                        for shot in range(SAMPLES_PER_HAND):
                            crop = crowd_crop(number, shot)
                            samples.add(person.id, hand, crop, gate.pipeline.extract(crop))
        gate.recogniser.gallery.whole()
    return folder


def crowd_crop(number, shot):
    return DrawnHand(FIRST_SEED + number).crop(shot)
