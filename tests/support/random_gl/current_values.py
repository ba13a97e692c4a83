"""Random programs of GL 1 that do little but set current values, which drivers hold back and gather in batches."""
from support.random_gl.fixed_function import FixedFunction
from support.trace_writer import GL


class CurrentValues(FixedFunction):
    def set_up(self):
        super().set_up()
        self.values = self.random.sample([self.set_color, self.set_normal, self.set_coordinates, self.set_material], 2)
        self.steps = [self.triangle, self.call_list, self.set_value, self.set_value] * 2
        self.steps += self.random.sample([self.move, self.light, self.draw_arrays, self.fragments, self.flush], 2)
        for _ in range(5):
            self.define_list()

    def choose_actions(self):
        return [self.act_before_last_frame]

    def act_before_last_frame(self):
        """The last frame only shows what the others have left behind."""
        if not self.is_last_frame:
            self.pick(*[self.step] * 6, self.define_list, self.define_list, self.point_at_arrays)()

    def start_frame(self):
        if self.chance(0.9):
            self.gl.clear(*self.color())

    def show(self):
        """One triangle for each way in which a value shows."""
        gl = self.gl
        if not self.is_last_frame:
            return
        gl.glLoadIdentity()
        for left, switch in ((-1, GL.BLEND), (-0.25, GL.LIGHTING), (0.5, GL.TEXTURE_2D)):
            gl.glEnable(switch)
            gl.glRectf(left, 0.5, left + 0.5, 1)
            gl.glDisable(switch)

    def triangle(self, has_colors=None):
        gl, left = self.gl, self.pick(-1, -0.5, 0)
        set_value = self.pick(*self.values, None, None) or (lambda: None)
        gl.glBegin(GL.TRIANGLES)
        if self.is_listing() or self.chance():
            set_value()
        for corner in ((left, -1), (left + 1, -1), (left, 1)):
            gl.glVertex2f(*corner)
            if self.chance():
                set_value()
        gl.glEnd()

    def flush(self):
        if not self.is_listing():
            self.gl.glFlush()

    def set_value(self):
        self.pick(*self.values)()

    def set_normal(self):
        self.gl.glNormal3f(*self.color()[:3])

    def set_coordinates(self):
        s, t = self.color()[:2]
        self.gl.glTexCoord2f(s, t) if self.is_listing() or self.chance() else self.gl.glTexCoord1f(s)

    def set_material(self):
        self.gl.glMaterialfv(GL.FRONT_AND_BACK, GL.DIFFUSE, self.color())
