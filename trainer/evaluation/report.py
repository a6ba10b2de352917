"""An evaluation as one HTML file that loads nothing and runs nothing."""

import base64
from importlib.resources import files
from pathlib import Path

import cv2
from jinja2 import Environment, StrictUndefined

from device.files import replacing
from device.text import printable
from trainer.evaluation import comparison, measures
from trainer.evaluation.cases import worst_cases
from trainer.evaluation.charts import det_chart, histogram_chart
from trainer.evaluation.evaluation import Evaluation


def write_report(evaluation: Evaluation, path: Path) -> None:
    """Readable by its owner alone, since it shows people's palms."""
    scored, other = evaluation.scored, evaluation.other_scored
    curves = {"Best enrolled frame": scored.by_palm, "Single frames": scored.by_frame}
    if other:
        curves |= {"Old model, best frame": other.by_palm, "Old model, single": other.by_frame}
    pages = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    pages.filters |= {
        "printable": printable,
        "png": lambda picture: _data_url("png", cv2.imencode(".png", picture)[1].tobytes()),
    }
    page = pages.from_string(files(__package__).joinpath("report.html").read_text("utf-8")).render(
        evaluation=evaluation,
        measures_heading=measures.HEADING,
        comparison_heading=comparison.HEADING,
        det=_data_url("svg+xml", det_chart(curves)),
        histogram=_data_url(
            "svg+xml", histogram_chart(scored.by_palm, evaluation.measures.threshold)
        ),
        cases=worst_cases(evaluation),
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(page.encode())


def _data_url(kind: str, image: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(image).decode()}"
