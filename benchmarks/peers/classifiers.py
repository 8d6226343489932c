"""Other classifiers behind one interface, each on one thread and at its usual settings."""

import re
import shutil
import subprocess
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import dnaio
import joblib
import skbio
from q2_feature_classifier._skl import _specific_fitters, fit_pipeline
from q2_feature_classifier.classifier import classify_sklearn, pipeline_from_spec
from threadpoolctl import threadpool_limits

from q2_quikr.lineages import Lineage, split
from q2_quikr.sequences.primers import cut_amplicons

from ..common import PublicReference, tally


@dataclass(frozen=True)
class Peer(ABC):
    """A classifier whose model lives in `folder`, so that the two steps can be timed apart."""

    folder: Path

    def __post_init__(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)

    @abstractmethod
    def train(
        self, reference: PublicReference, f_primer: str | None = None, r_primer: str | None = None
    ) -> None:
        """Build the model. Only naive Bayes, whose authors advise it, is cut to the primers."""

    @abstractmethod
    def name(self, texts: Sequence[str]) -> list[Lineage]:
        """Return the lineage of each sequence; an unassigned one has the empty lineage."""

    def classify(self, fastq: Path) -> Counter[Lineage]:
        """Return the reads of each lineage, naming each distinct read once, as users do."""
        with dnaio.open(fastq) as records:
            copies = Counter(record.sequence for record in records)
        return tally(self.name(list(copies)), copies.values())

    def _number_taxa(self, lineages: Iterable[Lineage]) -> dict[Lineage, int]:
        """Number every taxon, the root as 1, and keep the numbering beside the model."""
        taxa = sorted({lineage[:end] for lineage in lineages for end in range(len(lineage) + 1)})
        joblib.dump([(), *taxa], self.folder / "taxa.joblib")
        return {taxon: number for number, taxon in enumerate(taxa, 1)}

    def _taxa_by_number(self) -> list[Lineage]:
        return joblib.load(self.folder / "taxa.joblib")

    def _write_queries(self, texts: Sequence[str]) -> Path:
        return self._write_fasta("queries.fasta", range(len(texts)), texts)

    def _write_fasta(self, name: str, headers: Iterable[object], texts: Iterable[str]) -> Path:
        path = self.folder / name
        records = zip(headers, texts, strict=True)
        path.write_text("".join(f">{header}\n{text}\n" for header, text in records))
        return path


class Kraken2(Peer):
    def train(
        self, reference: PublicReference, f_primer: str | None = None, r_primer: str | None = None
    ) -> None:
        self.prepare(reference)
        self.build()

    def prepare(self, reference: PublicReference) -> None:
        """Write the files that `kraken2-build` starts from."""
        shutil.rmtree(self.folder)
        taxonomy = self.folder / "taxonomy"
        taxonomy.mkdir(parents=True)
        numbers = self._number_taxa(reference.lineages)
        with (
            (taxonomy / "nodes.dmp").open("w") as nodes,
            (taxonomy / "names.dmp").open("w") as names,
        ):
            for taxon, number in numbers.items():
                nodes.write(f"{number}\t|\t{numbers[taxon[:-1]]}\t|\tno rank\t|\t-\t|\n")
                names.write(f"{number}\t|\tt{number}\t|\t-\t|\tscientific name\t|\n")
        headers = (
            f"r{index}|kraken:taxid|{numbers[lineage]}"
            for index, lineage in enumerate(reference.lineages)
        )
        self._write_fasta("reference.fasta", headers, reference.sequences.to_text())

    def build(self) -> None:
        fasta = self.folder / "reference.fasta"
        _run("kraken2-build", "--db", self.folder, "--no-masking", "--add-to-library", fasta)
        _run("kraken2-build", "--db", self.folder, "--threads", 1, "--build")

    def name(self, texts: Sequence[str]) -> list[Lineage]:
        lines = _run("kraken2", "--db", self.folder, self._write_queries(texts)).stdout.splitlines()
        taxa = self._taxa_by_number()
        return [taxa[int(line.split("\t")[2])] for line in lines]

    def classify(self, fastq: Path) -> Counter[Lineage]:
        return self.classify_timed([fastq])[0]

    def classify_timed(self, files: Sequence[Path]) -> tuple[Counter[Lineage], float]:
        """Return also the seconds that kraken2 reports, which leave out loading its database."""
        report = self.folder / "report.tsv"
        options = (
            "--threads",
            1,
            "--output",
            "-",
            "--report",
            report,
            *["--paired"][: len(files) - 1],
        )
        log = _run("kraken2", "--db", self.folder, *options, *files).stderr
        taxa = self._taxa_by_number()
        rows = [line.split("\t") for line in report.read_text().splitlines()]
        counts = +tally((taxa[int(row[4])] for row in rows), (int(row[2]) for row in rows))
        return counts, float(re.search(r"processed in ([\d.]+)s", log)[1])


class Sintax(Peer):
    """vsearch's SINTAX (Edgar 2016)."""

    CONFIDENCE = 0.8

    def train(
        self, reference: PublicReference, f_primer: str | None = None, r_primer: str | None = None
    ) -> None:
        numbers = self._number_taxa(reference.lineages)
        headers = (
            f"r{index};tax="
            + ",".join(
                f"{rank}:{numbers[lineage[: end + 1]]}"
                for end, rank in enumerate("dpcofgs"[: len(lineage)])
            )
            for index, lineage in enumerate(reference.lineages)
        )
        self._write_fasta("reference.fasta", headers, reference.sequences.to_text())

    def name(self, texts: Sequence[str]) -> list[Lineage]:
        options = f"--sintax_cutoff {self.CONFIDENCE} --threads 1 --randseed 1 --dbmask none"
        files = ("--sintax", self._write_queries(texts), "--db", self.folder / "reference.fasta")
        lines = _run("vsearch", *files, *options.split(), "--tabbedout", "-").stdout.splitlines()
        taxa = self._taxa_by_number()
        return [taxa[int(line.split("\t")[-1].rpartition(":")[2] or 0)] for line in lines]


class NaiveBayes(Peer):
    """q2-feature-classifier's functions, called without the cost of zipping artifacts."""

    CONFIDENCE = 0.7

    def train(
        self, reference: PublicReference, f_primer: str | None = None, r_primer: str | None = None
    ) -> None:
        amplicons, matched = cut_amplicons(reference.sequences, f_primer, r_primer)
        # The final level keeps a short lineage apart from the longer ones that begin with it.
        labels = {str(index): ";".join((*reference.lineages[index], "")) for index in matched}
        reads = (
            skbio.DNA(text, {"id": name})
            for name, text in zip(labels, amplicons.to_text(), strict=True)
        )
        with threadpool_limits(1):
            untrained = pipeline_from_spec(dict(_specific_fitters)["naive_bayes"])
            joblib.dump(fit_pipeline(reads, labels, untrained), self.folder / "model.joblib")

    def name(self, texts: Sequence[str]) -> list[Lineage]:
        fasta = self._write_queries(texts)
        model = joblib.load(self.folder / "model.joblib")
        with threadpool_limits(1):
            labels = classify_sklearn(fasta, model, confidence=self.CONFIDENCE)["Taxon"]
        called = (label.removeprefix("Unassigned") for label in labels)
        return [split(label) for label in called]


class Rdp(Peer):
    """The RDP classifier (Wang et al. 2007)."""

    CONFIDENCE = 0.8
    # Debian's launcher caps the heap at 512 MB and cannot train.
    _JAVA = (
        "java",
        "-XX:ActiveProcessorCount=1",
        "-cp",
        "/usr/share/rdp-classifier/rdp_classifier.jar",
    )
    _MODEL_FILES = (
        "bergeyTree=bergeyTrainingTree.xml",
        "probabilityList=genus_wordConditionalProbList.txt",
        "probabilityIndex=wordConditionalProbIndexArr.txt",
        "wordPrior=logWordPrior.txt",
        "classifierVersion=benchmark",
    )

    def train(
        self, reference: PublicReference, f_primer: str | None = None, r_primer: str | None = None
    ) -> None:
        # It needs lineages of one depth, and names that are never used twice.
        depth = max(map(len, reference.lineages))
        padded = [lineage + ("",) * (depth - len(lineage)) for lineage in reference.lineages]
        numbers = self._number_taxa(padded)
        taxonomy = self.folder / "taxonomy.txt"
        with taxonomy.open("w") as rows:
            for taxon, number in numbers.items():
                parent = numbers[taxon[:-1]] if taxon else -1
                rows.write(f"{number}*{number}*{parent}*{len(taxon)}*level{len(taxon)}\n")
        headers = (
            f"r{index}\t" + ";".join(str(numbers[lineage[:end]]) for end in range(depth + 1))
            for index, lineage in enumerate(padded)
        )
        fasta = self._write_fasta("reference.fasta", headers, reference.sequences.to_text())
        trainer = "edu.msu.cme.rdp.classifier.train.ClassifierTraineeMaker"
        _run(*self._JAVA, trainer, "-t", taxonomy, "-s", fasta, "-o", self.folder)
        (self.folder / "model.properties").write_text("\n".join(self._MODEL_FILES))

    def name(self, texts: Sequence[str]) -> list[Lineage]:
        fasta = self._write_queries(texts)
        model, output = self.folder / "model.properties", self.folder / "calls.tsv"
        classifier = "edu.msu.cme.rdp.classifier.ClassifierCmd"
        _run(*self._JAVA, classifier, "-t", model, "-o", output, fasta)
        taxa = self._taxa_by_number()
        called: list[Lineage] = [()] * len(texts)
        for line in output.read_text().splitlines():
            read, _strand, *cells = line.split("\t")
            for number, confidence in zip(cells[::3], cells[2::3], strict=True):
                if float(confidence) >= self.CONFIDENCE:
                    called[int(read)] = split(";".join(taxa[int(number)]))
        return called


PEERS: dict[str, type[Peer]] = {"kraken2": Kraken2, "naive Bayes": NaiveBayes, "RDP": Rdp}


def _run(*command: object) -> subprocess.CompletedProcess:
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed: {done.stderr}")
    return done
