"""Imported splits, event logs' catalogues, and further public files."""

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("competition", "0007_messages_for_pages"),
    ]

    operations = [
        migrations.AddField(
            model_name="competition",
            name="schema",
            field=models.JSONField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="draft",
            name="catalogue",
            field=models.CharField(blank=True, default="", max_length=200),
        ),
        migrations.AddField(
            model_name="draft",
            name="findings",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="draft",
            name="import_settings",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="draft",
            name="probe",
            field=models.CharField(blank=True, default="", max_length=200),
        ),
        migrations.AddField(
            model_name="draft",
            name="sample",
            field=models.CharField(blank=True, default="", max_length=200),
        ),
        migrations.AddField(
            model_name="draft",
            name="summary",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="draft",
            name="training",
            field=models.CharField(blank=True, default="", max_length=200),
        ),
        migrations.AlterField(
            model_name="competition",
            name="metric",
            field=models.TextField(default="rmse"),
        ),
        migrations.CreateModel(
            name="FurtherFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("file", models.CharField(max_length=200)),
                ("size", models.BigIntegerField()),
                ("sha256", models.CharField(max_length=64)),
                ("added_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "competition",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="further_files",
                        to="competition.competition",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("competition", "name"), name="one_further_file_a_name")
                ],
            },
        ),
    ]
