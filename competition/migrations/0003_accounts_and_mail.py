from collections import Counter
from typing import Any

import django.utils.timezone
from django.db import migrations, models

from competition.models.folding import FoldedField, fold


def fold_usernames(apps: Any, schema_editor: Any) -> None:
    """Fill in the folded names. Accounts that turn out to share one are all kept, and numbered."""
    accounts = apps.get_model("competition", "User").objects.using(schema_editor.connection.alias)
    users = list(accounts.order_by("pk").only("username"))
    seen: Counter[str] = Counter()
    for user in users:
        user.folded_username = fold(user.username)
        user.namesake_number = seen[user.folded_username]
        seen[user.folded_username] += 1
    accounts.bulk_update(users, ["folded_username", "namesake_number"], batch_size=200)


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("competition", "0002_rate_limits"),
    ]

    operations = [
        migrations.CreateModel(
            name="Attempt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=64)),
                ("expires_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="OutgoingMail",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("to", models.TextField()),
                ("subject", models.TextField()),
                ("body", models.TextField(blank=True)),
                ("topic", models.CharField(blank=True, max_length=60)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("next_attempt_at", models.DateTimeField(default=django.utils.timezone.now, null=True)),
                ("sending", models.BooleanField(default=False)),
                ("error", models.TextField(blank=True)),
            ],
        ),
        migrations.AddField(
            model_name="user",
            name="folded_username",
            field=FoldedField(default="", editable=False, source="username"),
        ),
        migrations.AddField(
            model_name="user",
            name="namesake_number",
            field=models.PositiveIntegerField(default=0, editable=False),
        ),
        migrations.AddField(
            model_name="user",
            name="reset_links_made",
            field=models.PositiveIntegerField(default=0, editable=False),
        ),
        migrations.RunPython(fold_usernames, migrations.RunPython.noop),
        migrations.AddConstraint(
            model_name="user",
            constraint=models.UniqueConstraint(
                fields=("folded_username", "namesake_number"), name="one_account_a_name"
            ),
        ),
        migrations.AddIndex(
            model_name="attempt",
            index=models.Index(fields=["key", "expires_at"], name="attempts_by_key"),
        ),
    ]
