"""Texts a second: the roles extractor against the article's generate-and-parse, on one base model.

    python benchmarks/extractor_speed.py [--out results/extractor_speed.json]

Both read the article's test texts, in float32, singly and in batches. Loading is not timed. Generation is
held to the length of the right answer, which is what a trained article adapter writes; merged into the base
model, an adapter adds no work.
"""

import argparse
import json
import resource
import time
from collections.abc import Callable
from pathlib import Path

from physjax.checker import check_energy
from physjax.extractor import adapter, article, load_extractor
from physjax.extractor.record import Settings
from physjax.provenance import provenance


def rate(read: Callable[[list[str]], object], texts: list[str], batch: int) -> float:
    started = time.perf_counter()
    for start in range(0, len(texts), batch):
        read(texts[start : start + batch])
    return round(len(texts) / (time.perf_counter() - started), 3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("results/extractor_speed.json"))
    out = parser.parse_args().out
    problems = article.problems()["test"]
    texts, batch = [problem.text for problem in problems], article.BATCH_TEXTS

    extractor = load_extractor()
    extractor(texts[:2])
    roles = {"single": rate(extractor, texts[:16], 1), "batched": rate(extractor, texts[: 3 * batch], batch)}
    peak_gb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    name = extractor.record.settings.model
    del extractor

    model, tokenizer = adapter.load_base(Settings("article", name))
    model.to(adapter.device())
    length = min(len(tokenizer.encode(json.dumps(problem.answer))) for problem in problems)

    def generate_and_parse(texts: list[str], tokens: int = length) -> list[object]:
        answers = article.generate(model, tokenizer, texts, min_new_tokens=tokens, max_new_tokens=tokens)
        return [check_energy(article.parse(answer) or {}) for answer in answers]

    generate_and_parse(texts[:1], 2)
    written = {
        "single": rate(generate_and_parse, texts[:1], 1),
        "batched": rate(generate_and_parse, texts[:batch], batch),
    }
    result = {
        "model": name,
        "batch": batch,
        "generated_tokens": length,
        "texts_per_second": {"roles": roles, "generate_and_parse": written},
        "ratio": {way: round(roles[way] / written[way], 1) for way in roles},
        "roles_peak_memory_gb": round(peak_gb, 2),
        **provenance("python benchmarks/extractor_speed.py", ("physjax", "torch", "transformers", "peft")),
    }
    out.write_text(json.dumps(result, indent=2) + "\n")
    print(json.dumps(result, indent=2))


if __name__ == "__main__":
    main()
