"""Fits trees with LightGBM, and puts them in the form that Sidecue evaluates."""

from collections.abc import Mapping, Sequence

import lightgbm
import numpy as np

from sidecue_models.fitted.trees import Trees

OPTIONS = {
    "objective": "binary",
    "learning_rate": 0.06,
    "num_leaves": 16,
    "max_depth": 6,
    "min_data_in_leaf": 40,
    "feature_fraction": 0.4,
    "lambda_l2": 20,
    "max_bin": 48,
    "num_threads": 1,
    "seed": 0,
    "verbose": -1,
}


def boost(
    data: lightgbm.Dataset, names: Sequence[str], signs: Mapping[str, int], rounds: int, **options
) -> Trees:
    """`signs` gives the features that can only raise the answer (1), or only lower it (-1). That
    keeps the trees sensible on cases that are unlike any that they were fitted on."""
    monotone = [signs.get(name, 0) for name in names]
    model = lightgbm.train(OPTIONS | {"monotone_constraints": monotone} | options, data, rounds)
    nodes: list[tuple] = []

    def add(node: dict) -> int:
        nodes.append((0, node.get("leaf_value"), [at := len(nodes)] * 3))
        if "leaf_value" not in node:
            left, right = add(node["left_child"]), add(node["right_child"])
            threshold = np.clip(node["threshold"], -1e30, 1e30)
            # Where it met no unknown value, LightGBM takes one for zero.
            goes_left = node["default_left"] if node["missing_type"] == "NaN" else threshold >= 0
            nodes[at] = (
                node["split_feature"],
                threshold,
                [left, right, left if goes_left else right],
            )
        return at

    roots = [add(tree["tree_structure"]) for tree in model.dump_model()["tree_info"]]
    feature, threshold, children = zip(*nodes, strict=True)
    return Trees(
        list(names), np.int32(roots), np.int32(feature), np.float32(threshold), np.int32(children)
    )
