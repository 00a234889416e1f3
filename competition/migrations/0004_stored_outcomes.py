import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import competition.models.folding


class Migration(migrations.Migration):
    dependencies = [
        ("competition", "0003_accounts_and_mail"),
    ]

    operations = [
        # Going back does not make this index again. A restore goes back to load an old backup, and one from
        # SQLite can hold two names that only PostgreSQL's lower() takes for the same.
        migrations.SeparateDatabaseAndState(
            database_operations=[
                migrations.RunSQL(
                    ["DROP INDEX IF EXISTS one_team_a_name"], reverse_sql=migrations.RunSQL.noop
                )
            ],
            state_operations=[migrations.RemoveConstraint(model_name="team", name="one_team_a_name")],
        ),
        migrations.CreateModel(
            name="Grade",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("username", models.CharField(max_length=150)),
                ("full_name", models.CharField(blank=True, max_length=150)),
                ("student_id", models.CharField(blank=True, max_length=50)),
                ("email", models.CharField(blank=True, max_length=254)),
                ("team", models.CharField(max_length=160)),
                ("standing", models.CharField(max_length=12)),
                ("submissions", models.PositiveIntegerField()),
                ("quiz_rank", models.PositiveIntegerField(null=True)),
                ("quiz_score", models.FloatField(null=True)),
                ("final_rank", models.PositiveIntegerField(null=True)),
                ("test_score", models.FloatField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Notice",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="SentForm",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("sender", models.CharField(db_index=True, max_length=64)),
                ("contents", models.CharField(max_length=64, unique=True)),
                ("sent_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("answered_at", models.DateTimeField(null=True)),
                ("location", models.TextField(blank=True)),
                ("cookies", models.TextField(blank=True)),
            ],
        ),
        migrations.AddField(
            model_name="announcement",
            name="edited_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="competition",
            name="deadline_without_call",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="competition",
            name="last_call_entry",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="competition.submission",
            ),
        ),
        migrations.AddField(
            model_name="draft",
            name="typed_rules",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="joinrequest",
            name="removed",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="joinrequest",
            name="removed_from",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="competition.team",
            ),
        ),
        migrations.AddField(
            model_name="progressprize",
            name="decided_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="progressprize",
            name="score",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="progressprize",
            name="submission",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="competition.submission",
            ),
        ),
        migrations.AddField(
            model_name="progressprize",
            name="winner",
            field=models.CharField(blank=True, max_length=160),
        ),
        migrations.AddField(
            model_name="team",
            name="folded_name",
            field=competition.models.folding.FoldedField(default="", editable=False, source="name"),
        ),
        migrations.AddField(
            model_name="team",
            name="lost_rank_when_emptied",
            field=models.BooleanField(default=False),
        ),
        migrations.AddIndex(
            model_name="team",
            index=models.Index(fields=["competition", "folded_name"], name="teams_by_name"),
        ),
        migrations.AddConstraint(
            model_name="team",
            constraint=models.UniqueConstraint(fields=("competition", "name"), name="one_team_an_exact_name"),
        ),
        migrations.AddField(
            model_name="grade",
            name="competition",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="grades",
                to="competition.competition",
            ),
        ),
        migrations.AddField(
            model_name="grade",
            name="user",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="grades",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="notice",
            name="competition",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="notices",
                to="competition.competition",
            ),
        ),
        migrations.AddField(
            model_name="notice",
            name="user",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="notices",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
    ]
