"""The site, for any WSGI server."""

from django.core.wsgi import get_wsgi_application

from competition.runtime.bootstrap import start_django
from competition.runtime.connections import PooledApplication

start_django()
application = PooledApplication(get_wsgi_application())
