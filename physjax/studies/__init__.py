"""The paper's experiments, and the comparison of two runs. Each name loads on first use."""

from typing import TYPE_CHECKING

from physjax.lazy import lazy_names

if TYPE_CHECKING:
    from physjax.studies.comparison import compare as compare
    from physjax.studies.page import write_page as write_page
    from physjax.studies.runner import run_studies as run_studies

STUDIES = ("input-channel", "swap", "loss-channel", "regime", "baselines", "few-shot")
SEEDS = 16

__all__, __getattr__ = lazy_names(
    __name__, comparison=["compare"], page=["write_page"], runner=["run_studies"]
)
