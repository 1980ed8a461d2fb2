"""Enrolling through one palm finder and going on with another."""

import palmgate

ORDERS = [("landmarks", "valleys"), ("valleys", "landmarks")]


def enrolled_then_switched(folder, hands, order):
    """A gate with the second finder, on hands that were enrolled through the first."""
    for way in order:
        (folder / way).write_text(f'[roi]\nplugin = "palm-{way}"\n')
    with palmgate.open(folder / "data", folder / order[0]) as gate:
        for name, hand in hands.items():
            gate.enroll(name, hand["enroll"])
    return palmgate.open(folder / "data", folder / order[1])
