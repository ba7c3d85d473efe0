from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("summaries_app", "0001_initial"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="chunk",
            index=models.Index(
                condition=models.Q(("state", "running")), fields=["state"], name="running_chunks"
            ),
        ),
    ]
