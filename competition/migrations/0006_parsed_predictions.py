from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("competition", "0005_outcomes_of_0_1_0")]

    operations = [
        migrations.AddField("submission", "parsed_in_claim", models.PositiveIntegerField(default=0)),
        migrations.AddField("submission", "predictions_sha256", models.CharField(blank=True, max_length=64)),
        migrations.RemoveField("split", "list_length"),
    ]
