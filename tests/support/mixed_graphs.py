"""Seeded int8 graphs with fan-out, views, residuals and control flow, which try the planner."""

import numpy as np
from int8_networks import AVERAGE_POOL, CONV, DEPTHWISE, MAX_POOL, NONE, Network

MOST_ELEMENTS = 12_000


class Mixture(Network):
    """`images` are the tensors of four axes so far. Each step reads some and gives another."""

    def __init__(self, seed=0, parent=None):
        super().__init__(seed, parent)
        self.images = []

    def like(self, x, shape=None):
        shape = self.shape(x) if shape is None else shape
        return self.tensor(shape, "int8", *self.quantisation(x))

    def partner(self, x):
        return self.pick(*[each for each in self.images if self.shape(each) == self.shape(x)])

    def keeping(self, x):
        """A layer whose output has its input's shape."""
        name, size = self.pick(CONV, DEPTHWISE), self.pick((1, 1), (3, 3), (1, 5), (2, 3))
        return self.conv(name, x, self.shape(x)[3] if name == CONV else 1, size)

    def layer(self, x):
        return self.any_conv(self.pick(CONV, DEPTHWISE), x, strides=(1, 1, 1, 2))

    def residual(self, x):
        return self.add(self.partner(x), self.keeping(x))

    def block(self, x):
        """Many of the inner channels are constant."""
        channels, inner = self.shape(x)[3], self.pick(24, 40, 48)
        weights = self.random.integers(-127, 128, (inner, 1, 1, channels))
        weights[self.random.random(inner) < self.pick(0, 0.7)] = 0
        wide = self.conv(DEPTHWISE, self.conv(CONV, x, inner, (1, 1), weights=weights), 1, (3, 3))
        return self.add(self.pick(x, self.partner(x)), self.conv(CONV, wide, channels, (1, 1)))

    def pooled(self, x):
        size, stride = self.random.integers(1, 4, (2, 2))
        return self.pool(x, size, stride, self.pick(MAX_POOL, AVERAGE_POOL))

    def view(self, x):
        shape = [
            self.shape(x)[axis] for axis in self.pick((0, 1, 2, 3), (0, 2, 1, 3), (0, 3, 2, 1))
        ]
        return self.op("RESHAPE", [x, self.constant(shape)], self.like(x, shape))

    def transposed(self, x):
        order = [0, *self.random.permutation(3) + 1]
        return self.op(
            "TRANSPOSE", [x, self.constant(order)], self.like(x, np.take(self.shape(x), order))
        )

    def sliced(self, x):
        begin = self.random.integers(0, (np.array(self.shape(x)) + 1) // 2)
        size = self.shape(x) - begin
        operands = [x, self.constant(begin, "int32"), self.constant(size, "int32")]
        return self.op("SLICE", operands, self.like(x, size))

    def joined(self, x):
        axis, shape = self.pick(1, 2, 3), self.shape(x)
        shape[axis] *= 2
        other = self.op("QUANTIZE", [self.partner(x)], self.like(x))
        return self.op("CONCATENATION", [x, self.pick(x, other)], self.like(x, shape), axis=axis)

    def summed(self, x):
        return self.add(x, self.partner(x))

    def gated(self, x):
        batches, _, _, channels = self.shape(x)
        mean = self.pool(x, self.shape(x)[1:3], self.shape(x)[1:3], AVERAGE_POOL)
        shape = [batches, 1, 1, channels]
        gate = self.op(
            "LOGISTIC",
            [self.dense(mean, channels)],
            self.tensor([batches, channels], "int8", 2**-8, -128),
        )
        gate = self.op("RESHAPE", [gate, self.constant(shape)], self.like(gate, shape))
        return self.op("MUL", self.pick([x, gate], [gate, x]), self.result(self.shape(x), NONE))

    def widened(self, x):
        wide = self.op("QUANTIZE", [x], self.tensor(self.shape(x), "int16", 2**-10))
        return self.op("QUANTIZE", [wide], self.result(self.shape(x), NONE))

    def activated(self, x):
        return self.op("LEAKY_RELU", [x], self.like(x), alpha=0.25)

    def inner(self, given, with_counter=False):
        graph = Mixture(parent=self)
        if with_counter:
            graph.input([1], "int32")
        graph.images = [graph.input(self.shape(x), "int8", *self.quantisation(x)) for x in given]
        return graph

    def mixed(self, wanted):
        """For each of the inputs `wanted`, a tensor of its type."""
        self.grow(3, self.residual, self.summed, self.keeping, self.view, self.branch)
        return [self.op("QUANTIZE", [self.partner(x)], self.like(x)) for x in wanted]

    def branch(self, x):
        if self.index > 6:
            return self.keeping(x)
        first = self.op(
            "SLICE", [x, self.constant([0] * 4), self.constant([1] * 4)], self.like(x, [1] * 4)
        )
        limit = self.constant([self.quantisation(x)[1]], "int8", *self.quantisation(x))
        flag = self.op("GREATER", [first, limit], self.tensor([1] * 4, "bool"))
        given = [x, self.partner(x)]
        sides = [self.inner(given) for _ in range(2)]
        indices = [side.finish(side.mixed(side.images[:1])) for side in sides]
        return self.op(
            "IF",
            [flag, *given],
            self.like(x),
            then_subgraph_index=indices[0],
            else_subgraph_index=indices[1],
        )

    def loop(self, x):
        given = [x, self.partner(x)]
        test, body = self.inner(given, True), self.inner(given, True)
        goes_on = test.op(
            "LESS", [0, test.constant([self.pick(0, 1, 3)])], test.tensor([1], "bool")
        )
        count = body.op("ADD", [0, body.constant([1])], body.tensor([1], "int32"))
        outputs = [self.tensor([1], "int32"), *map(self.like, given)]
        self.op(
            "WHILE",
            [self.constant([0]), *given],
            outputs,
            cond_subgraph_index=test.finish([goes_on]),
            body_subgraph_index=body.finish([count, *body.mixed(body.images[:2])]),
        )
        self.images.append(outputs[2])
        return outputs[1]

    def grow(self, count, *steps):
        for _ in range(count):
            small = [
                x
                for x in self.images
                if np.prod(self.shape(x)) <= MOST_ELEMENTS and self.shape(x)[3] <= 32
            ]
            self.images.append(
                self.pick(*steps)(self.pick(small[-1], small[-1], self.pick(*small)))
            )


def mixed_graph(seed, count):
    """The model and its outputs."""
    model = Mixture(seed)
    model.images = [model.any_image(), model.image(1, 14, 13, model.pick(4, 8, 16))]
    model.grow(
        count,
        *(model.layer, model.layer, model.residual, model.block, model.pooled, model.view),
        *(model.transposed, model.sliced, model.joined, model.summed, model.gated),
        *(model.widened, model.activated, model.branch, model.loop),
    )
    read = {each for node in model.graph.operators for each in node.inputs}
    return model, [x for x in model.images[2:] if x not in read or model.random.random() < 0.1]
