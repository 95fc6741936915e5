"""The two ways in which a launch ends."""


class LaunchError(Exception):
    """The site cannot start or go on. The message names the cause and the mend."""


class Stopped(Exception):
    """A signal asked the site to stop."""
