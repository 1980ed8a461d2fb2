"""The Raspberry Pi camera: the whole field of view, fresh frames, close focus, short exposure."""

from contextlib import suppress
from typing import Any

from pydantic import Field

from palmgate.errors import CameraError
from palmgate.plugin import Kind, Options, Plugin, hookimpl
from palmgate.values import Image

BGR = "RGB888"
"""libcamera names a pixel's bytes from the last to the first, so this is OpenCV's order."""
WAIT_S = 2.0
BUFFERS = 4
WIDTH_STEP_PX = 32
FARTHEST_FOCUS_CM = 200
WHOLE_FIELD = 0.98
"""The share of the widest mode's area from which a sensor mode counts as uncropped."""

# libcamera's enumerations. Its Python binding takes their numbers.
AF_MODE_MANUAL = 0
AE_EXPOSURE_SHORT = 1
AE_CONSTRAINT_HIGHLIGHT = 1


class PiCameraOptions(Options):
    camera: int = Field(default=0, ge=0)
    """Which camera, as `rpicam-hello --list-cameras` numbers them."""
    width: int = Field(default=1152, ge=320, le=2560)
    """The frame's width in pixels. Its height follows from the sensor's shape."""
    focus_cm: float = Field(default=20, ge=3, le=FARTHEST_FOCUS_CM)
    """The distance to the hand, for a lens with a motor. `palmgate doctor --focus` measures it."""
    exposure_ms: float | None = Field(default=None, ge=0.05, le=50)
    """A fixed exposure time. Without one it is automatic, and favours short times."""
    frame_rate: float = Field(default=30, ge=5, le=60)
    """Frames a second."""


class PiCamera:
    live = True

    def __init__(self, options: PiCameraOptions) -> None:
        self._options = options
        self._camera: Any = None

    def open(self) -> None:
        self.close()
        library, number = _library(), self._options.camera
        try:
            # Asking first matters: each Picamera2() that fails leaks a file descriptor.
            # USB cameras come last in the list, and have none of the controls that are set here.
            ribbon = [each for each in library.global_camera_info() if "/usb" not in each["Id"]]
            if number >= len(ribbon):
                raise CameraError(
                    f"no Pi camera {number} was found; switch off, reseat the ribbon cable, "
                    "and check with `rpicam-hello --list-cameras`"
                )
            self._camera = library(number)
            self._camera.configure(self._configuration())
            self._camera.start()
        except CameraError:
            raise
        except Exception as error:
            self.close()
            raise CameraError(
                f"the Pi camera can't be started ({error.__cause__ or error}); "
                "stop any other program that uses it"
            ) from error

    def read(self) -> Image:
        camera = self._opened()
        try:
            # Without `flush`, the frame may be from before the call, and from before the lamp.
            request = camera.capture_request(flush=True, wait=WAIT_S)
            try:
                frame: Image = request.make_array("main")
            finally:
                request.release()
        except Exception as error:
            raise CameraError(f"the Pi camera has stopped ({error!r}); check its cable") from error
        return frame

    def measure_focus_cm(self) -> float | None:
        """Focus on what is in view, and give the `focus_cm` for it. None for a fixed lens."""
        camera = self._opened()
        if "AfMode" not in camera.camera_controls:
            return None
        try:
            focused = camera.autofocus_cycle(wait=5 * WAIT_S)
            dioptres = float(camera.capture_metadata(wait=WAIT_S)["LensPosition"])
        except Exception as error:
            raise CameraError(f"the Pi camera can't focus ({error!r}); check its cable") from error
        if not focused or dioptres < 100 / FARTHEST_FOCUS_CM:
            raise CameraError("the camera found nothing near to focus on; hold a lit hand still")
        return 100 / dioptres

    def close(self) -> None:
        camera, self._camera = self._camera, None
        if camera is not None:
            with suppress(Exception):
                camera.cancel_all_and_flush()  # A capture that timed out would block the rest.
            with suppress(Exception):
                camera.close()

    def _opened(self) -> Any:
        if self._camera is None:
            raise CameraError("the Pi camera is not open")
        return self._camera

    def _configuration(self) -> Any:
        mode = _whole_field_mode(self._camera.sensor_modes, self._options.width)
        columns, rows = mode["size"]
        width = min(self._options.width, columns) // WIDTH_STEP_PX * WIDTH_STEP_PX
        return self._camera.create_video_configuration(
            main={"format": BGR, "size": (width, round(width * rows / columns / 2) * 2)},
            # Left to choose, libcamera serves a small frame from a cropped mode.
            sensor={"output_size": mode["size"], "bit_depth": mode["bit_depth"]},
            controls=self._controls(min(self._options.frame_rate, mode["fps"])),
            buffer_count=BUFFERS,
            queue=False,
        )

    def _controls(self, frame_rate: float) -> dict[str, object]:
        frame_us = round(1e6 / frame_rate)
        wanted: dict[str, object] = {
            "FrameDurationLimits": (frame_us, frame_us),
            "AeExposureMode": AE_EXPOSURE_SHORT,
            # A lit hand before a dark room would otherwise be burnt out.
            "AeConstraintMode": AE_CONSTRAINT_HIGHLIGHT,
            # Autofocus hunts for longer than a person waits.
            "AfMode": AF_MODE_MANUAL,
            "LensPosition": 100 / self._options.focus_cm,
        }
        if self._options.exposure_ms is not None:
            wanted["ExposureTime"] = round(self._options.exposure_ms * 1000)
        return {key: value for key, value in wanted.items() if key in self._camera.camera_controls}


def _library() -> Any:
    try:
        from picamera2 import Picamera2
    except Exception as error:  # Beside the wrong numpy, the import raises ValueError.
        raise CameraError(
            f"picamera2 can't be loaded ({error}); on a Raspberry Pi, run deploy/install.sh"
        ) from error
    return Picamera2


def _whole_field_mode(modes: list[dict[str, Any]], width: int) -> dict[str, Any]:
    """The smallest uncropped sensor mode that is at least this wide, or else the largest."""

    def field(mode: dict[str, Any]) -> int:
        _, _, columns, rows = mode["crop_limits"]
        return int(columns * rows)

    widest = max(map(field, modes))
    whole = [mode for mode in modes if field(mode) >= WHOLE_FIELD * widest]
    whole.sort(key=lambda mode: (mode["size"], -mode["bit_depth"]))
    return next((mode for mode in whole if mode["size"][0] >= width), whole[-1])


@hookimpl
def palmgate_plugin() -> Plugin:
    return Plugin(Kind.CAPTURE, "picamera2", "A Raspberry Pi camera", PiCamera, PiCameraOptions)
