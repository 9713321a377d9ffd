"""Dead channels leave the graph, and the outputs stay those of the tflite-micro package."""

import numpy as np
import pytest
from int8_networks import CONV, DEPTHWISE, NONE, RELU, SAME, VALID, Network, check
from small_modules import report_of

CHANNELS = 40
LIVE = np.arange(CHANNELS) % 4 == 1
# Whole vectors stay.
KEPT = 16


def multiplies(workspace, model, outputs, *arguments):
    check(workspace, "host", model, outputs, *arguments)
    return sum(each["multiplies"] for each in report_of(workspace)["operators"])


def weights(model, *shape):
    return model.random.integers(1, 128, shape) * model.random.choice([-1, 1], shape)


def with_zero_filters(model, is_zero):
    """4 * 4 pixels, from 2 channels. Its dead channels are zero, or other constants."""
    filters = weights(model, CHANNELS, 1, 1, 2) * LIVE[:, None, None, None]
    biases = model.random.integers(1, 9000, CHANNELS) * (-1 if is_zero else 1)
    settings = {
        "weights": filters,
        "biases": biases,
        "factors": np.linspace(0.004, 0.006, CHANNELS),
    }
    return model.conv(CONV, model.image(1, 4, 4, 2), CHANNELS, (1, 1), activation=RELU, **settings)


@pytest.mark.parametrize(
    ("is_zero", "padding", "kept"),
    [(True, SAME, KEPT), (False, VALID, KEPT), (False, SAME, CHANNELS)],
)
def test_a_constant_joins_the_next_bias_unless_it_meets_padding(workspace, is_zero, padding, kept):
    model = Network()
    x = with_zero_filters(model, is_zero)
    y = model.conv(CONV, x, 3, (3, 3), padding=padding, activation=NONE)
    pixels = 16 if padding == SAME else 4
    assert multiplies(workspace, model, [y]) == kept * (16 * 2 + pixels * 9 * 3)


@pytest.mark.parametrize(("is_zero", "kept"), [(True, KEPT), (False, CHANNELS)])
def test_only_zero_stays_constant_through_a_padded_depthwise_layer(workspace, is_zero, kept):
    model = Network()
    filters = np.abs(weights(model, 1, 3, 3, CHANNELS))
    settings = {"weights": filters, "biases": np.arange(CHANNELS) * 99, "factors": [0.002]}
    x = model.conv(
        DEPTHWISE, with_zero_filters(model, is_zero), 1, (3, 3), activation=NONE, **settings
    )
    y = model.conv(CONV, x, 3, (1, 1), activation=NONE)
    assert multiplies(workspace, model, [y]) == kept * 16 * (2 + 9 + 3)


@pytest.mark.parametrize("reason", ["none", "flag", "output"])
def test_channels_that_meet_only_zeros_go_unless_they_are_wanted(workspace, reason):
    model = Network()
    x = model.dense(model.image(2, 5), CHANNELS)
    y = model.dense(x, 3, weights=weights(model, 3, CHANNELS) * LIVE)
    arguments = ["--no-fold-zero-filters"] if reason == "flag" else []
    found = multiplies(workspace, model, [y, x] if reason == "output" else [y], *arguments)
    assert found == (KEPT if reason == "none" else CHANNELS) * 2 * (5 + 3)
