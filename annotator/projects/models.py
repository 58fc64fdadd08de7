import uuid
from dataclasses import replace

from django.contrib.auth.models import User
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from modeling.settings import Settings

MAX_BUDGET = 10_000_000
MAX_GUIDELINES = 50_000


class Role(models.TextChoices):
    ADMIN = "admin"
    EXPERT = "expert"


class Project(models.Model):
    key = models.UUIDField(default=uuid.uuid4, unique=True)
    name = models.CharField(max_length=200)
    created_at = models.DateTimeField(auto_now_add=True)
    deleted = models.BooleanField(default=False)
    # A paused project hands out no mention, and an archived one can only be read and exported.
    paused = models.BooleanField(default=False)
    archived = models.BooleanField(default=False)
    guidelines = models.TextField(default="", blank=True, max_length=MAX_GUIDELINES)

    budget = models.PositiveIntegerField(validators=[MinValueValidator(0), MaxValueValidator(MAX_BUDGET)])
    spent = models.PositiveIntegerField(default=0)
    audit_share = models.FloatField(default=0.2, validators=[MinValueValidator(0), MaxValueValidator(0.9)])
    second_opinion_share = models.FloatField(
        default=0, validators=[MinValueValidator(0), MaxValueValidator(1)]
    )
    retrain_every = models.PositiveIntegerField(
        default=5, validators=[MinValueValidator(1), MaxValueValidator(MAX_BUDGET)]
    )

    model = models.CharField(max_length=40, default=Settings.model)
    strategy = models.CharField(max_length=40, default=Settings.strategy)
    completion = models.CharField(max_length=40, default=Settings.completion)
    encoder = models.CharField(max_length=500, default=Settings.encoder, blank=True)
    language = models.CharField(max_length=40, default=Settings.language)
    device = models.CharField(max_length=40, default=Settings.device)
    retrieve = models.BooleanField(default=Settings.retrieve)
    debias = models.CharField(max_length=40, default=Settings.debias)
    preset = models.CharField(max_length=40, default=Settings.preset)
    auto_fine_tune = models.BooleanField(default=True)

    # Rises when the data changes so much that earlier model versions cannot be compared with later ones.
    series = models.PositiveIntegerField(default=0)
    # Rises with everything that calls for a new model version; `revision_sent` was last sent to training.
    revision = models.PositiveIntegerField(default=0)
    revision_sent = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [
            models.CheckConstraint(condition=models.Q(spent__lte=models.F("budget")), name="within_budget")
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def modeling_settings(self) -> Settings:
        return Settings(
            model=self.model,
            strategy=self.strategy,
            completion=self.completion,
            encoder=self.encoder,
            language=self.language,
            device=self.device,
            retrieve=self.retrieve,
            debias=self.debias,
            preset=self.preset,
        )

    @property
    def live_settings(self) -> Settings:
        """For the loop that experts wait on, which never runs a fine-tuned model."""
        return replace(self.modeling_settings.while_labelling, debias=Settings.debias, preset=Settings.preset)


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE)
    role = models.CharField(max_length=10, choices=Role)
    # The most answers that this member may give, or None for as many as the project has left.
    budget = models.PositiveIntegerField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_each")]

    def __str__(self) -> str:
        return f"{self.user} as {self.role}"


class Invitation(models.Model):
    """A link that makes one person a member. Only its SHA-256 is kept, and using it deletes it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    digest = models.CharField(max_length=64, unique=True)
    name = models.CharField(max_length=150, blank=True)
    role = models.CharField(max_length=10, choices=Role)
    budget = models.PositiveIntegerField(null=True)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"invitation to {self.project}"


class Token(models.Model):
    """An API token, of which only the SHA-256 is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True)
    name = models.CharField(max_length=100, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    used_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"token of {self.user}"


class ResetLink(models.Model):
    """The SHA-256 of a link that sets an account's password. Using it deletes it."""

    user = models.ForeignKey(User, models.CASCADE, related_name="reset_links")
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"reset link of {self.user}"


class SetupLink(models.Model):
    """The SHA-256 of a link that creates the first site admin."""

    digest = models.CharField(max_length=64, unique=True)

    def __str__(self) -> str:
        return "setup link"
