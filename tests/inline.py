"""The application inside the test's own process, with threads for workers."""

from concurrent.futures import ThreadPoolExecutor

from reproscope.components.web.access import Access
from reproscope.components.web.application import create
from reproscope.compute.jobs.settings import Settings
from reproscope.compute.workspace import Workspace
from tests.caller import Caller


class Site:
    def __init__(self, folder, host="127.0.0.1", public_url=None, **settings):
        self.workspace = Workspace(Settings(folder, **settings))
        self.workspace.workers.use = lambda action: action(self)
        self.access = Access.of(host, public_url, self.workspace.store.disk)
        self.access.owners = {(None, 0)}  # where the test client's requests come from
        self.app = create(self.workspace, self.access)
        self.member = Caller(self.app.server, self.access.key)
        self.stranger = Caller(self.app.server)

    def schedule(self, work):
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(work)

    def holds(self, text):
        """Whether any file in the data folder does."""
        files = filter(lambda path: path.is_file(), self.workspace.store.folder.rglob("*"))
        return any(text.encode() in path.read_bytes() for path in files)
