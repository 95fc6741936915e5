import os

from django.core.management.base import BaseCommand

from tool_runtime.home import home
from webapp.watching import demand
from webapp.watching.watcher import Watcher


class Command(BaseCommand):
    help = "Watch the cameras and folders, until none is left. `vto serve` runs this."
    requires_system_checks: list[str] = []

    def handle(self, *args: object, **options: object) -> None:
        Watcher().run(demand.flag(home()).exists)
        os._exit(0)  # threads that are inside ffmpeg or OpenVINO do not survive the interpreter's shutdown
