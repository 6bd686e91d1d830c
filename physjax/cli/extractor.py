"""`physjax extractor train` and `physjax extractor evaluate`."""

import argparse
from pathlib import Path

from physjax.cli.output import print_json, print_table
from physjax.extractor import require_extra
from physjax.extractor.record import DEFAULT_MODEL, settings_for

_NUMBERS = {
    "steps": (int, "default: 400 for article, 2000 for roles"),
    "batch_size": (int, "default: 16 for article, 64 for roles"),
    "learning_rate": (float, "the peak rate (default: 0.0005)"),
    "rank": (int, "the LoRA rank (default: 16)"),
    "layers": (int, "keep only the base model's first N layers (default: all)"),
    "seed": (int, "for the examples and the initial weights (default: 0)"),
}


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    train = actions.add_parser("train", help="train a LoRA adapter")
    train.add_argument("--task", required=True, choices=("article", "roles"))
    train.add_argument(
        "--model", metavar="NAME", help=f"a causal model's name or folder (default: {DEFAULT_MODEL})"
    )
    train.add_argument("--out", type=Path, metavar="DIR", help="default: runs/extractor-TASK")
    for name, (kind, summary) in _NUMBERS.items():
        train.add_argument(f"--{name.replace('_', '-')}", type=kind, metavar="N", help=summary)
    train.add_argument("--resume", action="store_true", help="go on from the checkpoint in --out")
    evaluate = actions.add_parser("evaluate", help="score an adapter")
    evaluate.add_argument("--adapter", metavar="DIR", help="default: the shipped one")
    evaluate.add_argument("--file", metavar="F.jsonl", help="labelled texts (default: the task's test split)")
    evaluate.add_argument("--count", type=int, metavar="N", help="how many texts to score")
    for action in (train, evaluate):
        action.add_argument(
            "--json", action="store_true", default=argparse.SUPPRESS, help="print one JSON document"
        )


def run(arguments: argparse.Namespace) -> int:
    require_extra()
    (_train if arguments.action == "train" else _evaluate)(arguments)
    return 0


def _train(arguments: argparse.Namespace) -> None:
    settings = settings_for(
        arguments.task, **{name: getattr(arguments, name) for name in ("model", *_NUMBERS)}
    )
    from physjax.extractor.training import train

    out = arguments.out or Path("runs", f"extractor-{arguments.task}")
    record = train(settings, out, arguments.resume)
    if arguments.json:
        print_json({"adapter": out, **record.as_dict()})
    else:
        print(f"Saved the adapter in {out}. Score it with: physjax extractor evaluate --adapter {out}")


def _evaluate(arguments: argparse.Namespace) -> None:
    from physjax.extractor.evaluation import evaluate

    report = evaluate(arguments.adapter, arguments.file, arguments.count)
    if arguments.json:
        print_json(report)
        return
    print(f"The {report['task']} adapter on {report['model']}, scored on {report['texts']}\n")
    scores = report["scores"]
    rows = [
        [name, *(value if key == "count" else f"{value:.1%}" for key, value in row.items())]
        for name, row in scores.items()
    ]
    print_table(["", *(key.replace("_", " ") for key in next(iter(scores.values())))], rows)
