"""The frame of a seeded random GL program. Each subclass mixes the calls of one field.

Every result is defined, so two replays of one program may differ only through a fault of ours: no draw samples an
attachment of its own, no storage is read before it is written, and shader writes are followed by a barrier."""
import random

from support.trace_writer import GlScript

SIZE = 32


class RandomProgram:
    APIS = ("core", "compat")

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.api = self.APIS[seed % len(self.APIS)]
        self.gl = GlScript(SIZE, SIZE, self.api)
        self.set_up()
        actions = self.choose_actions()
        for frames_left in reversed(range(self.random.randint(3, 6))):
            self.is_last_frame = frames_left == 0
            self.start_frame()
            for _ in range(self.random.randint(2, 20)):
                self.pick(*actions)()
            self.show()
            self.gl.swap()

    def set_up(self):
        raise NotImplementedError

    def choose_actions(self):
        """The methods that make up its frames. One that is listed twice comes twice as often."""
        raise NotImplementedError

    def start_frame(self):
        pass

    def show(self):
        """Draws a part of what the frames have made into the window. All the rest may then be left out."""
        raise NotImplementedError

    def pick(self, *choices):
        return self.random.choice(choices)

    def chance(self, share=0.5):
        return self.random.random() < share

    def color(self):
        return [self.random.randrange(256) / 256 for _ in range(4)]

    def box(self, size=SIZE):
        return self.pick((0, 0, size, size), (0, 0, size, size), (0, 0, size // 2, size), (2, 1, 2, 3))
