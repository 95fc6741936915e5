"""Python runs this in every process that a test starts. The product has no switches for tests."""

import os
import re
import sys

if "FAULT_GATES" in os.environ:
    import gated  # noqa: F401

if re.search(r"--queues=|-m django watch|-m training\.run |/vto analyze ", " ".join(sys.orig_argv)):
    import remembered

    remembered.install()
