"""What `scripts/setup` leaves to Python: the programs and the models."""

import sys
import tempfile
from pathlib import Path

from webapp.launcher.errors import LaunchError, Stopped
from webapp.launcher.install import install_missing, needed_programs
from webapp.launcher.site_commands import PULL_MODELS
from webapp.launcher.site_home import writable_home
from webapp.launcher.supervisor import Supervisor


def main() -> None:
    try:
        # The ledger goes in a folder of its own, since a site may be running in the home.
        with tempfile.TemporaryDirectory() as scratch, Supervisor(Path(scratch)) as supervisor:
            supervisor.stop_on_signals()
            install_missing(needed_programs(writable_home()), supervisor, lambda text: print(text, file=sys.stderr))
            supervisor.run_in_terminal(PULL_MODELS)
    except LaunchError as error:
        sys.exit(f"vto: {error}")
    except Stopped:
        sys.exit("vto: Set-up was interrupted. Run it again to go on.")


if __name__ == "__main__":
    main()
