"""What the fork server of `harness.forking` imports. None of it may read a setting or run a Polars query."""

import gc
import importlib
import os

_MODULES = """
    celery.app.amqp celery.app.trace celery.apps.worker celery.fixups.django celery.worker.consumer
    django.contrib.auth.hashers django.contrib.messages django.contrib.staticfiles.finders
    django.core.handlers.wsgi django.core.mail django.core.management.commands.shell
    django.db.backends.sqlite3.base django.db.migrations.executor django.db.models django.forms
    django.shortcuts django.template.defaulttags django.views.generic
    boto3 environ filelock gunicorn.app.base gunicorn.workers.gthread kombu.transport.virtual markdown_it
    prometheus_client psycopg pydantic.main redis scipy.sparse
    competition.cli competition.server.launch scoring.baselines scoring.folder.making scoring.results.intervals
"""

os.environ.pop("DJANGO_SETTINGS_MODULE", None)
for _name in _MODULES.split():
    importlib.import_module(_name)
gc.freeze()
