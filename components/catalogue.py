"""Every analysis's page, in the order they are offered."""

from reproscope.components.agreement.page import PAGE as AGREEMENT
from reproscope.components.kappa.page import PAGE as KAPPA
from reproscope.components.modules.page import PAGE as MODULES
from reproscope.components.rankings.page import PAGE as RANKINGS
from reproscope.components.rankings_method.page import PAGE as RANKINGS_METHOD
from reproscope.components.sessions.page import PAGE as SESSIONS
from reproscope.components.tables.page import PAGE as TABLES

_ALL = [AGREEMENT, TABLES, KAPPA, RANKINGS, RANKINGS_METHOD, SESSIONS, MODULES]
PAGES = {page.kind: page for page in _ALL}
EXAMPLES = {example.slug: example for page in _ALL for example in page.examples}
