"""Input files for tests, and a way to run an analysis on them."""

from pathlib import Path

from reproscope.compute.core.example import BUNDLE
from reproscope.compute.core.runner import Runner
from reproscope.compute.core.specification import Context
from reproscope.data.hashing import sha256_of
from reproscope.data.reading import read
from reproscope.data.source import ReadOptions, Source

BREAST = BUNDLE / "breast"
FIXTURES = Path(__file__).parent / "fixtures"


class Files:
    def __init__(self, folder):
        self.folder, self.paths, self.contents = folder, {}, {}

    def add(self, path, kind=None):
        source = Source(sha256=sha256_of(path), name=path.name, options=ReadOptions(kind=kind))
        self.paths[source.sha256] = path
        return source

    def write(self, name, content, kind=None):
        """`content` is bytes, text, or a frame that is saved with its index."""
        content = content if isinstance(content, str | bytes) else content.to_csv()
        path = self.folder / str(len(self.paths)) / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return self.add(path, kind)

    def load(self, source):
        if source not in self.contents:
            self.contents[source] = read(self.paths[source.sha256], source.name, source.options)
        return self.contents[source]

    def context(self, workers=1):
        return Context(self.load, Runner(workers=workers))

    def run(self, specification, workers=1):
        *_, result = specification.run(self.context(workers))
        return result

    def example(self, example):
        sources = {name: self.write(name, content) for name, content in example.files().items()}
        return example.specification(sources)
