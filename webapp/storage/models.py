"""What Postgres knows about the store."""

import uuid

from django.db import models


class Piece(models.Model):
    """Acknowledged bytes of an upload. An object in a bucket cannot grow, so each chunk is its own at first."""

    file = models.ForeignKey("incidents.File", models.CASCADE, related_name="pieces")
    start = models.BigIntegerField()
    stop = models.BigIntegerField()
    key = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["file", "start"], name="one_piece_per_place")]

    def __str__(self) -> str:
        return self.key


class Shard(models.Model):
    """A search index in the bucket. A search over thousands of files cannot ask the bucket about each."""

    sha256 = models.CharField(max_length=64)
    name = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["sha256", "name"], name="one_shard_per_name")]

    def __str__(self) -> str:
        return f"{self.sha256}/{self.name}"


class Identity(models.Model):
    """One row, by which a machine knows that it has this site's store and keys."""

    site_id = models.UUIDField(default=uuid.uuid4)
    sealed_signing_key = models.TextField()
    """Encrypted with the secret key, which is in neither the database nor the store."""
    forgettings = models.PositiveBigIntegerField(default=0)
    """How often every machine has been told to forget the words in its cache."""

    def __str__(self) -> str:
        return str(self.site_id)
