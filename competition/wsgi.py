"""The site, for any WSGI server."""

from django.core.wsgi import get_wsgi_application

from competition.bootstrap import start_django
from competition.turns import TakingTurns

start_django()
application = TakingTurns(get_wsgi_application())
