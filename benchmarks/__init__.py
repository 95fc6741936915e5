"""Timings and measurements. Many run ffmpeg, which set-up may have installed outside the PATH."""

from webapp.launcher.programs import put_ffmpeg_on_path

put_ffmpeg_on_path()
