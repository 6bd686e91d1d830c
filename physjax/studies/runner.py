"""Running studies under both recipes."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from physjax.errors import InputError, suggestion
from physjax.provenance import provenance
from physjax.studies import SEEDS, STUDIES
from physjax.studies.documents import is_trial, judged, save, study_module
from physjax.studies.phrases import RECIPE_TITLES
from physjax.studies.trainings import Trainings
from physjax.training.recipes import require_count

RUNS = Path("runs/studies")


def run_studies(
    name: str = "all",
    out: str | Path | None = None,
    runs: str | Path | None = None,
    seeds: int = SEEDS,
    steps: int | None = None,
) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Run one study or all. Yields each one's folder and document, once its JSON and figure are written."""
    if name not in (*STUDIES, "all"):
        raise InputError(f"there is no study {name!r}. {suggestion(name, [*STUDIES, 'all'])}")
    require_count("seeds", seeds, least=2)
    kept = Path(runs or RUNS)
    # A trial must not replace the real results by default.
    folder = Path(out or (kept / "trial" if is_trial(seeds, steps) else "results"))
    folder.mkdir(parents=True, exist_ok=True)
    options = f" --seeds {seeds}" * (seeds != SEEDS) + f" --steps {steps}" * (steps is not None)
    origin = provenance(f"physjax study {name}{options}")
    for study in STUDIES if name == "all" else [name]:
        trainings = {recipe: Trainings(recipe, kept, seeds, steps) for recipe in RECIPE_TITLES}
        try:
            results = {recipe: study_module(study).measure(each) for recipe, each in trainings.items()}
        except KeyboardInterrupt as interrupt:
            # In place of the trainer's advice, which would resume one arm, and untimed.
            interrupt.__notes__ = [f"Run `{origin['command']}` again, with the same folders, to continue."]
            raise
        document = judged(
            {
                "study": study,
                **origin,
                "settings": {"seeds": seeds, "steps": steps},
                "recipes": results,
                "trainings": {recipe: each.records for recipe, each in trainings.items()},
            }
        )
        save(document, folder)
        yield folder, document
