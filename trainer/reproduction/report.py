"""Runs what DATA allows and writes report.md, with its figures beside it."""

from pathlib import Path

from threadpoolctl import threadpool_limits

from device.errors import PalmlatchError
from device.files import replacing
from trainer.datasets import load_dataset
from trainer.qin.settings import Settings
from trainer.reproduction.claims import qin_claims
from trainer.reproduction.databases import DORSAL_FOLDER, FOLDERS, load_databases
from trainer.reproduction.experiments import run_experiments
from trainer.reproduction.figures import qin_figures
from trainer.reproduction.tables import qin_tables, wang_table
from trainer.wang.recognition import table_one

QIN_NOTES = """\
EERs are in per cent. Tables 1 to 3 and Figures 6 to 9 use A's validation set, A2. The published
matcher shifts by ±30 px; ±15 px is shown beside it. Each later frame is scored against each palm's
best first-visit frame, within groups of at most 25 palms, and a frame with no palm is a miss.
docs/papers.md lists where the data and our reading differ from the paper."""


def reproduce_papers(
    data: Path, out: Path, papers: set[str], settings: Settings, preface: str
) -> str:
    """Returns the report's text. Nothing is written until every experiment has run."""
    databases = load_databases(data) if "qin" in papers else {}
    dorsal = data / DORSAL_FOLDER
    hands = load_dataset(dorsal) if "wang" in papers and dorsal.is_dir() else None
    if not databases and hands is None:
        wanted = {"qin": [*FOLDERS["A"], *FOLDERS["B"]], "wang": [DORSAL_FOLDER]}
        names = [name for paper in sorted(papers) for name in wanted[paper]]
        raise PalmlatchError(f"{data} holds none of these folders: {', '.join(names)}")

    paragraphs, pictures = ["# The papers, reproduced", preface], {}
    if databases:
        with threadpool_limits(1):
            results = run_experiments(databases, settings)
        pictures = {f"{stem}.png": figure for stem, figure in qin_figures(results)}
        paragraphs += ["## Qin: the iterative DBN", QIN_NOTES, "### Claims", qin_claims(results)]
        paragraphs += [*qin_tables(results), "### Figures"]
        paragraphs += [f"![{name.removesuffix('.png')}]({name})" for name in pictures]
    if hands:
        paragraphs += ["## Wang: k-means and SVM", *wang_table(table_one(hands, settings.seed))]
    absent = [
        f"database {letter}" for letter in FOLDERS if "qin" in papers and letter not in databases
    ]
    absent += [DORSAL_FOLDER] if "wang" in papers and hands is None else []
    if absent:
        paragraphs.insert(2, f"Not run, for want of data: {', '.join(absent)}.")

    text = "\n\n".join(paragraphs) + "\n"
    out.mkdir(parents=True, exist_ok=True)
    for name, figure in pictures.items():
        with replacing(out / name) as file:
            figure.savefig(file, format="png", dpi=110)
    with replacing(out / "report.md") as file:
        file.write(text.encode())
    return text
