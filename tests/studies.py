"""A small simulated analysis of each kind, in which every name that a user supplies is markup."""

import hashlib
import io
import zipfile

import numpy as np
import pandas as pd

from reproscope.compute.analyses import parse
from reproscope.compute.export import MANIFEST, Exported
from reproscope.data.source import Source
from reproscope.data.versions import current_versions

TITLE = "Simulated </title></script><em>title</em><img src=x onerror=alert(1)>"


def marked(*names):
    return [f"<em>{name}</em>" for name in names]


class Study:
    """A specification with its files."""

    def __init__(self, kind, seed=0, **changes):
        self.files, self.rng = {}, np.random.default_rng(seed)
        fields = getattr(self, "_" + kind.replace("-", "_"))()
        self.specification = parse({"kind": kind, "resamples": 100} | fields | changes)

    def archive(self):
        exported = Exported(self.specification, TITLE, TITLE, current_versions())
        with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(MANIFEST, exported.json())
            for digest, content in self.files.items():
                archive.writestr(f"inputs/{digest}", content)
        return packed.getvalue()

    def add_to(self, workspace):
        for source in self.specification.sources():
            content = self.files[source.sha256]
            workspace.store.uploads.add_stream(io.BytesIO(content), source, len(content))
        return self.specification

    def _file(self, name, text):
        digest = hashlib.sha256(text.encode()).hexdigest()
        self.files[digest] = text.encode()
        return Source(sha256=digest, name=f"<em>{name}")

    def _matrix(self, name, values, columns):
        genes = pd.Index(marked(*(f"g{n}" for n in range(len(values)))), name="gene")
        return self._file(name, pd.DataFrame(values + 9, genes, columns).round(2).to_csv())

    def _sheet(self, name, **columns):
        return self._file(name, pd.DataFrame(columns).to_csv(index=False))

    def _agreement(self):
        loadings, studies = self.rng.normal(size=(3, 22, 1)), []
        for side in "ab":
            samples = marked(*(f"{side}{n}" for n in range(36)))
            values = np.hstack(loadings * self.rng.normal(size=(3, 1, 12)))
            values += self.rng.normal(0, 0.5, values.shape)
            tissues = np.repeat(marked("brain", "liver", "lung"), 12)
            matrix = self._matrix(f"{side}.csv", values, samples)
            sheet = self._sheet(f"{side}-sheet.csv", sample=samples, condition=tissues)
            studies.append({"matrices": [matrix], "sheet": sheet})
        sets = [marked(f"set{n}", "about", *(f"g{g}" for g in range(n, 22, 2))) for n in (0, 1)]
        gmt = self._file("sets.gmt", "".join("\t".join(each) + "\n" for each in sets))
        return {"studies": studies, "pathways": {"file": gmt}}

    def _modules(self):
        data = []
        for side in "ab":
            values = self.rng.normal(size=(40, 20))
            values[:16] += 2 * self.rng.normal(size=(2, 20)).repeat(8, axis=0)
            samples = marked(*(f"{side}{n}" for n in range(20)))
            data.append({"matrices": [self._matrix(f"{side}.csv", values, samples)]})
        sets = [marked(f"set{n}", "about", *(f"g{8 * n + g}" for g in range(8))) for n in range(3)]
        gmt = self._file("modules.gmt", "".join("\t".join(each) + "\n" for each in sets))
        return {"reference": data[0], "tests": data[1:], "modules": gmt}

    def _tables(self):
        shared, tissues = self.rng.normal(size=(30, 3)), marked("brain", "liver", "lung")
        noisy = shared + self.rng.normal(size=(2, 30, 3))
        return {"units": [self._matrix(f"u{n}.csv", noisy[n], tissues) for n in (0, 1)]}

    def _kappa(self):
        table = "\t{0}\t{1}\n{0}\t20\t5\n{1}\t3\t30".format(*marked("yes", "no"))
        return {"table": table, "resamples": 0}  # its simulations are slow and large

    def _rankings(self):
        return {
            side: [{"source": source}]
            for side, source in zip("ab", self._tables()["units"], strict=True)
        }

    def _rankings_method(self):
        return {"lengths": [20, 50], "genes": 100, "lists": 3, "noise_levels": [0, 1, 2]}

    def _sessions(self):
        profiles = self.rng.normal(size=(12, 16)) + np.tile([0, 1.5], 8)
        values = np.tile(profiles, 2) + self.rng.normal(0, 0.3, (12, 32))
        runs = marked(*(f"run{n}" for n in range(32)))
        sheet = self._sheet(
            "runs-sheet.csv",
            measurement=runs,
            sample=marked(*(f"s{n}" for n in range(16))) * 2,
            session=np.repeat(marked("May", "June"), 16),
            **{"class": marked("ill", "well") * 16},
        )
        return {
            "dataset": {"matrices": [self._matrix("runs.csv", values, runs)], "sheet": sheet},
            "splits": 3,
        }


def endless(number=0):
    """Keeps the cores busy, with no estimates, for longer than anyone waits."""
    power = {"conditions": 20, "genes": [*range(50, 58)]}
    return Study("kappa", table="", resamples=100_000 - number, power=power)
