import django.db.models.deletion
from django.db import migrations, models

import annotator.projects.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("labeling", "0001_initial"),
        ("projects", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="LabelCheck",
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
                ("model", models.CharField(max_length=40)),
                ("rows", annotator.projects.fields.ExactJSONField()),
                ("checked_at", models.DateTimeField(auto_now=True)),
            ],
        ),
        migrations.CreateModel(
            name="Version",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("model", models.CharField(max_length=40)),
                ("labels", models.PositiveIntegerField()),
                ("spent", models.PositiveIntegerField()),
                ("revision", models.PositiveIntegerField(null=True)),
                ("fold_scores", annotator.projects.fields.ExactJSONField(null=True)),
                ("file", models.TextField(default="")),
                ("kept", models.BooleanField(default=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="versions",
                        to="projects.project",
                    ),
                ),
                (
                    "series",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="versions",
                        to="labeling.series",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Predictions",
            fields=[
                (
                    "version",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="training.version",
                    ),
                ),
                ("rows", annotator.projects.fields.ExactJSONField()),
                ("candidates", annotator.projects.fields.ExactJSONField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Shard",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("keys", models.BinaryField()),
                ("file", models.TextField()),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="projects.project"
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="version",
            constraint=models.UniqueConstraint(fields=("project", "number"), name="one_version_per_number"),
        ),
    ]
