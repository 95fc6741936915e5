from django import template

from webapp.accounts.models import User
from webapp.watching import board

register = template.Library()


@register.simple_tag
def alert_banner(user: User) -> dict[str, str] | None:
    return board.banner(user) if user.works_on_cases else None
