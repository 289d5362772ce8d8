"""A decision tree as rules that a person can read."""

from collections.abc import Iterator, Sequence
from typing import Any


def rules(classifier: Any, columns: Sequence[str]) -> str:
    """One line a leaf. Its accuracy is what `min_confidence` is compared with."""
    tree = classifier.tree_

    def walk(node: int, conditions: list[str]) -> Iterator[str]:
        if tree.children_left[node] < 0:
            sharp, blurry = tree.value[node, 0]
            verdict = "blurry" if blurry >= sharp else "sharp"
            yield (
                f"IF {' AND '.join(conditions) or 'always'} THEN {verdict} "
                f"(accuracy {max(sharp, blurry):.0%}, {tree.n_node_samples[node]} regions)\n"
            )
            return
        name, threshold = columns[tree.feature[node]], tree.threshold[node]
        yield from walk(tree.children_left[node], [*conditions, f"{name} <= {threshold:.4g}"])
        yield from walk(tree.children_right[node], [*conditions, f"{name} > {threshold:.4g}"])

    return "".join(walk(0, []))
