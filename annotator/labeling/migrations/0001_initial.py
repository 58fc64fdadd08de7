import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import annotator.projects.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("corpus", "0001_initial"),
        ("projects", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Answer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("entity", "Entity"),
                            ("nil", "Nil"),
                            ("not_a_mention", "Not A Mention"),
                            ("skip", "Skip"),
                            ("undo", "Undo"),
                        ],
                        max_length=20,
                    ),
                ),
                ("entities", annotator.projects.fields.ExactJSONField(default=list)),
                ("start", models.PositiveIntegerField()),
                ("end", models.PositiveIntegerField()),
                ("note", models.TextField(default="")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("flagged", models.BooleanField(default=False)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Series",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                (
                    "scored_on",
                    models.CharField(
                        choices=[("test", "Test"), ("audit", "Audit"), ("nothing", "Nothing")], max_length=10
                    ),
                ),
                ("encoding_started", models.BooleanField(default=False)),
                ("encoded", models.BooleanField(default=False)),
                ("pool_exhausted", models.BooleanField(default=False)),
                ("audit_exhausted", models.BooleanField(default=False)),
                ("candidate_check", annotator.projects.fields.ExactJSONField(null=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="projects.project"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Assignment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("lapsed", "Lapsed"),
                            ("skipped", "Skipped"),
                            ("answered", "Answered"),
                        ],
                        default="open",
                        max_length=10,
                    ),
                ),
                ("expires_at", models.DateTimeField()),
                ("charged", models.BooleanField(default=False)),
                ("second_opinion", models.BooleanField(default=False)),
                ("shown_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("seconds", models.FloatField(default=0)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "answer",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="labeling.answer",
                    ),
                ),
                (
                    "expert",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="assignments",
                        to="projects.project",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="answer",
            name="assignment",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="history", to="labeling.assignment"
            ),
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("entity", "Entity"),
                            ("nil", "Nil"),
                            ("not_a_mention", "Not A Mention"),
                            ("skip", "Skip"),
                            ("undo", "Undo"),
                        ],
                        max_length=20,
                    ),
                ),
                ("entities", annotator.projects.fields.ExactJSONField(default=list)),
                ("start", models.PositiveIntegerField()),
                ("end", models.PositiveIntegerField()),
                ("note", models.TextField(default="")),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "admin",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Holdout",
            fields=[
                (
                    "series",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="labeling.series",
                    ),
                ),
                ("aside", annotator.projects.fields.ExactJSONField()),
                ("reserve", annotator.projects.fields.ExactJSONField()),
            ],
        ),
        migrations.CreateModel(
            name="Pick",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start", models.PositiveIntegerField()),
                ("end", models.PositiveIntegerField()),
                ("audit", models.BooleanField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("held", "Held"),
                            ("returned", "Returned"),
                            ("answered", "Answered"),
                        ],
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("passage", annotator.projects.fields.ExactJSONField()),
                ("candidates", annotator.projects.fields.ExactJSONField()),
                (
                    "origin",
                    models.CharField(
                        choices=[
                            ("selected", "Selected"),
                            ("added", "Marked by an expert, and not among the document's mentions"),
                            ("imported", "Labelled in the uploaded file, and up for review"),
                        ],
                        default="selected",
                        max_length=10,
                    ),
                ),
                ("imported_label", annotator.projects.fields.ExactJSONField(null=True)),
                ("reason", models.TextField(default="")),
                ("opinions", models.PositiveSmallIntegerField(default=1)),
                ("awaits_second", models.BooleanField(default=False)),
                (
                    "decision",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="labeling.decision",
                    ),
                ),
                (
                    "document",
                    models.ForeignKey(
                        db_index=False, on_delete=django.db.models.deletion.CASCADE, to="corpus.document"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="picks",
                        to="projects.project",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="decision",
            name="pick",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="decisions", to="labeling.pick"
            ),
        ),
        migrations.AddField(
            model_name="assignment",
            name="pick",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="assignments", to="labeling.pick"
            ),
        ),
        migrations.CreateModel(
            name="Review",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "cause",
                    models.CharField(
                        choices=[("disagreement", "Disagreement"), ("flag", "Flag"), ("suspect", "Suspect")],
                        max_length=20,
                    ),
                ),
                ("reason", models.TextField(default="")),
                (
                    "decision",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="labeling.decision",
                    ),
                ),
                (
                    "pick",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="reviews",
                        to="labeling.pick",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="reviews",
                        to="projects.project",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="series",
            constraint=models.UniqueConstraint(fields=("project", "number"), name="one_series_per_number"),
        ),
        migrations.AddIndex(
            model_name="pick",
            index=models.Index(
                fields=["project", "state", "audit", "id"], name="labeling_pi_project_302efc_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="pick",
            index=models.Index(
                fields=["project", "origin", "state", "audit"], name="labeling_pi_project_e6bfb8_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(
                fields=["project", "shown_at", "expert"], name="labeling_as_project_fea224_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="pick",
            index=models.Index(
                condition=models.Q(("awaits_second", True)), fields=["project"], name="awaiting_second"
            ),
        ),
        migrations.AddConstraint(
            model_name="pick",
            constraint=models.UniqueConstraint(fields=("document", "start", "end"), name="one_pick_each"),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(fields=["project", "state", "charged"], name="labeling_as_project_74cab3_idx"),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(
                fields=["project", "expert", "state", "charged"], name="labeling_as_project_b27623_idx"
            ),
        ),
    ]
