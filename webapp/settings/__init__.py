"""Django's and Celery's settings, from the environment."""

from webapp.settings.files import *  # noqa: F403
from webapp.settings.logs import *  # noqa: F403
from webapp.settings.services import *  # noqa: F403
from webapp.settings.sign_in import *  # noqa: F403
from webapp.settings.site import *  # noqa: F403
