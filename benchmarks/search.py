"""Search over 100 and 1,000 indexed hours, through a real site's API.

The indexes are synthetic, and as large as they get: a frame every two seconds, as if nothing ever stood still, and
300 people, 300 vehicles and 200 plates an hour. The baseline multiplies the same frames as float32 read from .npy
files, and is timed on 100 hours.
"""

import math
import os
import statistics
import string
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from uuid import uuid4

import httpx
import numpy as np
import psutil

from tests import footage
from tests.site import Site
from tool_runtime.matching.vectors import unit
from tool_runtime.search.rank import letters_of
from tool_runtime.search.shards import ROW, index_name, index_paths, write

FRAMES, SUBJECTS, VIEWS, PLATES = 1800, 300, 3, 200
WIDTHS = {"words": 768, "person": 7882, "vehicle": 1842}
DISTINCT = 5
"""Hours that are generated. The rest are copies, or for people and vehicles, sparse of all but the scanned part."""
REPEATS = 7
SET_UP = """
import sys
from webapp.accounts.models import ApiToken, User
from webapp.incidents.access import open_case
from webapp.incidents.models import File
user = User.objects.create_user("analyst", role="analyst")
probe = {"kind": "video", "duration_s": 3600.0, "width": 1920, "height": 1080, "frames": 90000, "gaps": []}
for first in range(0, 1000, 100):
    case = open_case(user, str(first))
    File.objects.bulk_create(
        File(case=case, uploaded_by=user, name=f"{n}.mp4", size_bytes=1, sha256=f"{n:064}", state="ready", probe=probe)
        for n in range(first, first + 100)
    )
print(ApiToken.issue(user, "benchmark"))
"""
