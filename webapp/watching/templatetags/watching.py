from django import template

from webapp.accounts.models import User
from webapp.watching import board
from webapp.watching.models import Source

register = template.Library()


@register.simple_tag
def alert_banner(user: User) -> dict[str, str] | None:
    """Nothing on a site without cameras, whose pages then load no script and open no socket for it."""
    return board.banner(user) if user.works_on_cases and Source.objects.exists() else None
