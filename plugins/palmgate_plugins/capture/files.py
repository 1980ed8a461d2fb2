"""The file camera: recorded images or a video, played once or round and round."""

from collections.abc import Generator
from pathlib import Path

from palmgate.errors import CameraError, InputError
from palmgate.images import SUFFIXES, images_in, read_frame
from palmgate.plugin import ConfigPath, Kind, Options, Plugin, hookimpl
from palmgate.recording import FOLDER_FRAMES_PER_S, video_frames
from palmgate.values import Image


class FilesOptions(Options):
    path: ConfigPath | tuple[ConfigPath, ...] = ()
    """A folder of images, an image, a video, or a list of these."""
    loop: bool = False
    """Start again after the last frame."""


class FileCamera:
    live = False

    def __init__(self, options: FilesOptions) -> None:
        self._paths = options.path if isinstance(options.path, tuple) else (options.path,)
        self._loop = options.loop
        self.seconds = 0.0
        self._frames: Generator[Image, None, None] | None = None

    def open(self) -> None:
        if not self._paths:
            raise CameraError("there are no recorded images to play; set capture.path")
        files = []
        for path in self._paths:
            if not path.exists():
                raise CameraError(f"{path}: no such file or folder; check capture.path")
            files += images_in(path) if path.is_dir() else [path]
        if not files:
            raise CameraError(f"{self._paths[0]}: no images there; check capture.path")
        self._frames = self._play(files)

    def read(self) -> Image | None:
        if self._frames is None:
            raise CameraError("the file camera is not open")
        return next(self._frames, None)

    def close(self) -> None:
        if self._frames is not None:
            self._frames.close()
            self._frames = None

    def _play(self, files: list[Path]) -> Generator[Image, None, None]:
        while True:
            for path in files:
                self.seconds = start = self.seconds + 1 / FOLDER_FRAMES_PER_S
                if path.suffix.lower() in SUFFIXES:
                    yield read_frame(path)
                    continue
                try:
                    for frame in video_frames(path):
                        self.seconds = start + frame.seconds
                        yield frame.image
                except InputError as error:
                    raise CameraError(str(error)) from error
            if not self._loop:
                return


@hookimpl
def palmgate_plugin() -> Plugin:
    return Plugin(Kind.CAPTURE, "files", "Recorded images or a video", FileCamera, FilesOptions)
