"""How long `evaluate` takes beside the forward passes of its judge and language model, in CPU time.

    python benchmarks/evaluation.py CORPUS OUTPUTS

The judge must be cached: evaluate the corpus once beforehand.
"""

import sys
import time
from pathlib import Path


def evaluation_overhead(corpus: Path, outputs: Path) -> dict[str, float]:
    """CPU seconds to score one folder of outputs. The ratio counts reading and loading, but not importing."""
    started = time.process_time()
    from torch.nn.modules.module import register_module_forward_hook, register_module_forward_pre_hook

    import retone.evaluation.fluency  # noqa: F401
    from retone.evaluation.evaluate import evaluate

    entered: list[float] = []
    forward = 0.0

    def leave(*_: object) -> None:
        nonlocal forward
        since = entered.pop()
        forward += 0 if entered else time.process_time() - since

    imported = time.process_time()
    with (
        register_module_forward_pre_hook(lambda *_: entered.append(time.process_time())),
        register_module_forward_hook(leave),
    ):
        evaluate(corpus, outputs=[outputs], device="cpu")
    total = time.process_time() - imported
    return {"imports": imported - started, "evaluate": total, "forward passes": forward, "ratio": total / forward}


if __name__ == "__main__":
    for name, value in evaluation_overhead(*map(Path, sys.argv[1:])).items():
        print(f"{name}: {value:.2f}")
