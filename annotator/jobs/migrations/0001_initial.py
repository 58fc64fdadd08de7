import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import annotator.projects.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("projects", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Worker",
            fields=[
                ("queue", models.CharField(max_length=10, primary_key=True, serialize=False)),
                ("seen_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Job",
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
                            ("import_kb", "Import the knowledge base"),
                            ("import_documents", "Import documents"),
                            ("select", "Choose mentions to label"),
                            ("encode", "Encode the texts"),
                            ("encode_part", "Encode some of the texts"),
                            ("train", "Train the linker"),
                            ("check_labels", "Check the labels"),
                            ("fine_tune", "Fine-tune the encoder"),
                            ("compare", "Compare strategies and models"),
                            ("explain", "Explain a prediction"),
                            ("preview", "Preview a file"),
                            ("link_text", "Link a text"),
                            ("link_all", "Link all the documents"),
                            ("link_part", "Link some of the documents"),
                            ("import_project", "Import the project"),
                            ("export_project", "Export the project"),
                            ("export_labels", "Export the labels"),
                            ("export_linker", "Export the linker"),
                            ("purge", "Remove a deleted project"),
                        ],
                        max_length=30,
                    ),
                ),
                ("queue", models.CharField(max_length=10)),
                ("lane", models.CharField(max_length=30)),
                ("arguments", annotator.projects.fields.ExactJSONField(default=dict)),
                ("part", models.PositiveIntegerField(default=0)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("attempt", models.PositiveIntegerField(default=0)),
                ("failures", models.PositiveIntegerField(default=0)),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("lease_until", models.DateTimeField(null=True)),
                ("holder", models.CharField(default="", max_length=32)),
                ("progress", models.FloatField(default=0)),
                ("step", models.TextField(default="")),
                ("error", annotator.projects.fields.ExactJSONField(null=True)),
                ("result", annotator.projects.fields.ExactJSONField(null=True)),
                ("upload", models.TextField(default="")),
                ("output", models.TextField(default="")),
                ("files", annotator.projects.fields.ExactJSONField(null=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("started_at", models.DateTimeField(null=True)),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "parent",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="parts",
                        to="jobs.job",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="jobs",
                        to="projects.project",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["state", "queue"], name="jobs_job_state_092962_idx"),
                    models.Index(fields=["project", "lane", "state"], name="jobs_job_project_ffbde0_idx"),
                ],
            },
        ),
    ]
