import numpy as np
import scipy.special

import graphmill.v1 as tf
from op_case import OpCase, Rejects, check_rows, uniform, values

WIDE_FLOATS = (np.float32, np.float64)

test_probabilities = check_rows(
    [
        OpCase(
            tf.betainc,
            scipy.special.betainc,
            dtypes=WIDE_FLOATS,
            samples=[
                (uniform(0.1, 9, 3, 4), uniform(0.1, 9, 3, 4), uniform(0, 1, 3, 4)),
                (values(2), uniform(1, 300, 5), values(0.02)),
                (values(2), values(3), values([0, 1])),
                (values(2), values(3), uniform(0, 1, 0)),
            ],
            rejects=[Rejects((uniform(1, 2, 2), uniform(1, 2, 1), values(0.5)), ValueError, "one shape")],
            gradient=False,
        ),
        OpCase(
            lambda x: tf.betainc(np.array([0.5, 1, 4]), np.array([2, 1, 0.5]), x),
            lambda x: scipy.special.betainc([0.5, 1, 4], [2, 1, 0.5], x),
            dtypes=[np.float64],
            samples=[uniform(0.1, 0.9, 3), values(0.3)],
            name="betainc of x",
        ),
        OpCase(
            tf.math.ndtri, scipy.special.ndtri, dtypes=WIDE_FLOATS, samples=[uniform(0.05, 0.95, 3, 5), values(0.5)]
        ),
        OpCase(
            tf.math.ndtri,
            scipy.special.ndtri,
            dtypes=WIDE_FLOATS,
            samples=[values([0, 1e-30, 1, -0.5, 2, np.nan])],
            gradient=False,
            name="ndtri at its ends",
        ),
    ]
)
