"""Many operators side by side in one model, so that one compilation checks them all."""

import numpy as np
from litert_builder import Builder, check, random_array, random_samples


class Cases(Builder):
    """Held against TFLite Micro, unless every case comes with a NumPy function of its inputs."""

    def __init__(self, seed=0):
        super().__init__(seed)
        self.results, self.functions, self.values = [], [], {}

    def pick(self, *choices):
        return choices[self.random.integers(len(choices))]

    def sizes(self, least_rank=1, most_rank=4):
        rank = self.random.integers(least_rank, most_rank + 1)
        return self.random.integers(1, 6, rank).tolist()

    def steps(self, dtype, reach=None):
        """A type with a random scale, whose values span about `reach` to each side."""
        if dtype not in ("int8", "uint8", "int16"):
            return (dtype,)
        limits = np.iinfo(dtype)
        reach = self.random.uniform(1, 9) if reach is None else reach
        zero_point = 0 if dtype == "int16" else int(self.random.integers(limits.min, limits.max))
        return dtype, float(np.float32(reach * 2 / (limits.max - limits.min))), zero_point

    def given(self, values, *steps):
        """An input that has these values in every sample."""
        values = np.asarray(values, steps[0])
        tensor = self.input(values.shape, *steps)
        self.values[tensor] = values
        return tensor

    def every_value(self, *steps):
        limits = np.iinfo(steps[0])
        return self.given(
            np.arange(limits.min, limits.max + 1, 1 if limits.bits == 8 else 5), *steps
        )

    def operand(self, shape, *steps):
        """Now and then a constant."""
        if self.random.random() < 0.7:
            return self.input(shape, *steps)
        return self.constant(random_array(self.random, shape, steps[0]), *steps)

    def add(self, name, inputs, shape, steps, function=None, **options):
        self.add_parts(name, inputs, [shape], steps, **options)
        if function:
            self.functions.append(
                (function, [each for each in inputs if each in self.graph.inputs])
            )

    def add_parts(self, name, inputs, shapes, steps, **options):
        outputs = [self.tensor(shape, *steps) for shape in shapes]
        self.results += self.op(name, inputs, outputs, **options)

    def check(self, workspace=None, **options):
        content = self.build(self.results)
        samples = [
            {
                each: self.values.get(each, array)
                for each, array in zip(self.graph.inputs, sample, strict=True)
            }
            for sample in random_samples(content)
        ]
        wanted = [
            [function(*(sample[each] for each in inputs)) for function, inputs in self.functions]
            for sample in samples
        ]
        samples = [list(sample.values()) for sample in samples]
        check(content, workspace, samples, wanted if self.functions else None, **options)
