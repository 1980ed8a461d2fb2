"""A stand-in for picamera2 that refuses any call which the real library would."""

import importlib
import importlib.util
import os
import sys
from functools import cache
from types import SimpleNamespace
from unittest.mock import MagicMock, create_autospec, patch

import numpy as np
import pytest

ONLY_ON_A_PI = ["libcamera", "kms", "pidng", "pidng.camdefs", "pidng.core", "piexif", "simplejpeg"]
SCENE_RGB = (200, 120, 40)
CHANNELS = {"RGB888": "BGR", "BGR888": "RGB", "XBGR8888": "RGBX", "XRGB8888": "BGRX"}
EXPOSURE_CONTROLS = ["FrameDurationLimits", "AeExposureMode", "AeConstraintMode", "ExposureTime"]


def mode(size, crop, fps, bit_depth=10):
    return {"size": size, "crop_limits": crop, "fps": fps, "bit_depth": bit_depth}


MODULE_3 = [
    mode((1536, 864), (768, 432, 3072, 1728), 120.13),
    mode((2304, 1296), (0, 0, 4608, 2592), 56.03),
    mode((4608, 2592), (0, 0, 4608, 2592), 14.35),
]
MODULE_2 = [
    mode((640, 480), (1000, 752, 1280, 960), 206.65),
    mode((1640, 1232), (0, 0, 3280, 2464), 83.7, bit_depth=8),
    mode((1640, 1232), (0, 0, 3280, 2464), 41.85),
    mode((1920, 1080), (680, 692, 1920, 1080), 47.57),
    mode((3280, 2464), (0, 0, 3280, 2464), 21.19),
]


@cache
def real_library():
    if importlib.util.find_spec("picamera2") is None:
        missing = "needs `pip install --no-deps picamera2 videodev2`"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(missing)
    importlib.import_module("PIL.Image")  # Extension modules can't be unloaded and loaded again.
    with patch.dict(sys.modules, {name: MagicMock() for name in [*ONLY_ON_A_PI, "av", "prctl"]}):
        return importlib.import_module("picamera2")


def attach(monkeypatch, modes=MODULE_3, motor=True):
    """Make `import picamera2` find one camera. Gives the class and its instance."""
    real = real_library()
    library = create_autospec(real.Picamera2)
    library.global_camera_info.return_value = [{"Id": "/base/soc/i2c0mux/i2c@1/imx708@1a"}]
    camera = library.return_value
    camera.sensor_modes = modes
    controls = EXPOSURE_CONTROLS + (["AfMode", "LensPosition"] if motor else [])
    camera.camera_controls = dict.fromkeys(controls)
    camera.create_video_configuration.side_effect = lambda **given: given
    request = camera.capture_request.return_value = create_autospec(
        real.CompletedRequest, instance=True
    )

    def configure(configuration):
        assert set(configuration["controls"]) <= set(controls)
        assert set(configuration["sensor"]) <= set(
            real.configuration.SensorConfiguration._ALLOWED_FIELDS
        )
        camera.configured = configuration

    def make_array(name):
        stream = camera.configured[name]
        pixel = [(*SCENE_RGB, 255)["RGBX".index(each)] for each in CHANNELS[stream["format"]]]
        return np.full((*stream["size"][::-1], len(pixel)), pixel, np.uint8)

    camera.configure.side_effect = configure
    request.make_array.side_effect = make_array
    monkeypatch.setitem(sys.modules, "picamera2", SimpleNamespace(Picamera2=library))
    return library, camera
