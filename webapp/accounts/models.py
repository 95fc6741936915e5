"""Users, one-time links, API tokens and the site's rule on second factors. Only the hash of a secret is stored."""

import hashlib
import secrets
from datetime import timedelta

from allauth.mfa.models import Authenticator
from django.conf import settings
from django.contrib.auth.models import AbstractUser
from django.db import models
from django.urls import reverse
from django.utils import timezone


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


class Role(models.TextChoices):
    ANALYST = "analyst"
    ANNOTATOR = "annotator"
    ADMIN = "admin"


CASE_ROLES = (Role.ANALYST, Role.ADMIN)


class User(AbstractUser):
    role = models.CharField(max_length=16, choices=Role, default=Role.ANALYST)
    sign_outs = models.PositiveIntegerField(default=0, db_default=0)
    """How often all their sessions were ended. A session is valid only for the count that it began under."""

    @property
    def is_admin(self) -> bool:
        return self.role == Role.ADMIN

    @property
    def works_on_cases(self) -> bool:
        return self.is_active and self.role in CASE_ROLES

    @property
    def factors(self) -> models.QuerySet[Authenticator]:
        """Apps and keys. Recovery codes only stand in for one."""
        return Authenticator.objects.filter(user=self).exclude(type=Authenticator.Type.RECOVERY_CODES)

    def owes_factor(self) -> bool:
        """Whether they must add a second factor before they do anything else."""
        return User.objects.filter(FactorRule.is_unmet(), pk=self.pk).exists()

    def get_session_auth_hash(self) -> str:
        return f"{super().get_session_auth_hash()}{self.sign_outs or ''}"

    def hold_sessions(self) -> bool:
        """False if their sessions were ended since this row was read. Otherwise none can be until the commit.

        Or a slow request could put a new way in on an account that an admin has just reset.
        """
        unchanged = User.objects.filter(pk=self.pk, password=self.password, sign_outs=self.sign_outs)
        return bool(unchanged.select_for_update(no_key=True))

    def end_sessions(self) -> None:
        self.sign_outs = models.F("sign_outs") + 1
        self.save(update_fields=["sign_outs"])
        self.refresh_from_db(fields=["sign_outs"])


class FactorRule(models.Model):
    """While this row exists, everyone needs a second factor."""

    id = models.BooleanField(primary_key=True, default=True)

    def __str__(self) -> str:
        return "second factors are required"

    @classmethod
    def is_unmet(cls) -> models.Q:
        """A condition on users: the rule is in force, and they have no second factor."""
        own = Authenticator.objects.filter(user=models.OuterRef("pk"))
        return models.Q(models.Exists(cls.objects.all()), ~models.Exists(own))


class Link(models.Model):
    """Lets its holder make one account with `role`, or give `user` a new way to sign in."""

    LIFETIME = timedelta(days=7)

    class Purpose(models.TextChoices):
        SETUP = "setup"
        INVITE = "invite"
        RESET = "reset"

    digest = models.CharField(max_length=64, unique=True)
    purpose = models.CharField(max_length=16, choices=Purpose)
    role = models.CharField(max_length=16, choices=Role, blank=True)
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="reset_links")
    made_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="links_made")
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.purpose} link"

    @classmethod
    def issue(cls, purpose: Purpose, *, role: str = "", user: User | None = None, made_by: User | None = None) -> str:
        """The link's address, which cannot be had again."""
        secret = secrets.token_urlsafe(32)
        expires_at = timezone.now() + cls.LIFETIME
        cls.objects.create(
            digest=digest(secret), purpose=purpose, role=role, user=user, made_by=made_by, expires_at=expires_at
        )
        return f"{settings.SITE_URL}{reverse('link', args=[secret])}"

    @classmethod
    def unexpired(cls) -> models.QuerySet["Link"]:
        return cls.objects.filter(expires_at__gt=timezone.now())

    def spend(self) -> None:
        self.delete()
        if self.purpose == Link.Purpose.SETUP:
            Link.objects.filter(purpose=Link.Purpose.SETUP).delete()


class ApiToken(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=80)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    used_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name

    @classmethod
    def issue(cls, user: User, name: str) -> str:
        """The token's secret, which cannot be had again."""
        secret = f"vto_{secrets.token_urlsafe(32)}"
        cls.objects.create(user=user, name=name, digest=digest(secret))
        return secret

    @classmethod
    def user_of(cls, secret: str) -> User | None:
        token = cls.objects.select_related("user").filter(digest=digest(secret), user__is_active=True).first()
        if token is None:
            return None
        if token.used_at is None or timezone.now() - token.used_at > timedelta(minutes=1):
            cls.objects.filter(pk=token.pk).update(used_at=timezone.now())
        return token.user
