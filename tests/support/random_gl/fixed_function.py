"""Random programs of GL 1: current values, stacks, lights, raster positions, and display lists of all these."""
from support.random_gl.program import SIZE, RandomProgram
from support.trace_writer import GL, floats

LISTS = 4
GROUPS = (GL.CURRENT_BIT, GL.ENABLE_BIT, GL.LIGHTING_BIT, GL.SCISSOR_BIT | GL.DEPTH_BUFFER_BIT, GL.TEXTURE_BIT,
          GL.TRANSFORM_BIT, GL.COLOR_BUFFER_BIT, GL.ALL_ATTRIB_BITS)


class FixedFunction(RandomProgram):
    APIS = ("compat",)

    def set_up(self):
        gl = self.gl
        gl.clear(*self.color())
        self.textures = [gl.texture(4, 4, self.random.randbytes(64)) for _ in range(3)]
        self.lists_below = LISTS + 1
        self.depth = 0
        gl.glBlendFunc(GL.SRC_ALPHA, GL.ONE_MINUS_SRC_ALPHA)
        gl.glScissor(0, 0, SIZE // 2, SIZE)
        gl.glEnable(GL.LIGHT0)
        self.point_at_arrays()
        gl.glEnableClientState(GL.VERTEX_ARRAY)
        self.steps = [self.triangle, self.triangle, self.call_list, self.call_list, self.set_color, self.move]
        # Mesa crashes on glDrawPixels after some changes of texturing, so a program has only one of the two.
        fields = [self.light, self.pick(self.texture, self.raster), self.pick(self.fragments, self.draw_arrays)]
        for field in self.random.sample(fields, 2):
            self.steps += [field] * 3

    def choose_actions(self):
        return [self.step] * 6 + [self.define_list] * 2 + [self.point_at_arrays]

    def start_frame(self):
        if self.chance(0.8):
            self.gl.glDisable(GL.SCISSOR_TEST)
            self.gl.clear(*self.color())
        if self.chance(0.7):
            self.gl.glLoadIdentity()

    def show(self):
        self.triangle(has_colors=False)
        if self.raster in self.steps:
            self.gl.glBitmap(8, 2, 0, 0, 0, 0, b"\xff" * 8)

    def step(self):
        self.pick(*self.steps, *[self.push_matrix, self.push_attributes] * (self.depth < 2))()

    def define_list(self):
        """A list calls only those of lower names, so that none calls itself."""
        self.lists_below = self.random.randint(1, LISTS)
        self.gl.glNewList(self.lists_below, GL.COMPILE if self.chance(0.8) else GL.COMPILE_AND_EXECUTE)
        for _ in range(self.random.randint(1, 4)):
            self.step()
        self.gl.glEndList()
        self.lists_below = LISTS + 1

    def is_listing(self):
        """Mesa crashes on a list whose vertices get a colour, or a longer one, after the first of a primitive."""
        return self.lists_below <= LISTS

    def call_list(self):
        name = self.random.randrange(self.lists_below) or 9
        self.gl.glCallList(name) if self.chance() else self.gl.glCallLists(1, GL.UNSIGNED_BYTE, bytes([name]))

    def between(self, push, pop):
        push()
        self.depth += 1
        self.step()
        self.step()
        self.depth -= 1
        self.triangle()
        pop()

    def push_matrix(self):
        self.between(self.gl.glPushMatrix, self.gl.glPopMatrix)

    def push_attributes(self):
        self.between(lambda: self.gl.glPushAttrib(self.pick(*GROUPS)), self.gl.glPopAttrib)

    def triangle(self, has_colors=None):
        gl, left = self.gl, self.pick(-1, -0.5, 0)
        has_colors = self.chance(0.3) if has_colors is None else has_colors
        gl.glBegin(GL.TRIANGLES)
        if has_colors and (self.is_listing() or self.chance()):
            self.set_color()
        for corner in ((left, -1), (left + 1, -1), (left, 1)):
            gl.glVertex2f(*corner)
            if has_colors:
                self.set_color()
        gl.glEnd()

    def set_color(self):
        self.gl.glColor4fv(self.color()) if self.is_listing() or self.chance() else self.gl.glColor3f(*self.color()[:3])

    def move(self):
        self.gl.glLoadIdentity() if self.chance(0.3) else self.gl.glTranslatef(self.pick(-0.125, 0.125), 0, 0)

    def switch(self, *switches):
        (self.gl.glEnable if self.chance(0.6) else self.gl.glDisable)(self.pick(*switches))

    def light(self):
        gl = self.gl
        self.pick(lambda: self.switch(GL.LIGHTING), lambda: self.switch(GL.COLOR_MATERIAL),
                  lambda: self.switch(GL.COLOR_MATERIAL),
                  lambda: gl.glColorMaterial(GL.FRONT_AND_BACK, self.pick(GL.EMISSION, GL.AMBIENT_AND_DIFFUSE)),
                  lambda: gl.glMaterialfv(GL.FRONT_AND_BACK, self.pick(GL.EMISSION, GL.DIFFUSE), self.color()),
                  lambda: gl.glLightfv(GL.LIGHT0, GL.POSITION, [0, 0, self.pick(0.25, 1), 1]),
                  lambda: gl.glNormal3f(*self.color()[:3]))()

    def texture(self):
        gl = self.gl

        def move_coordinates():
            gl.glMatrixMode(GL.TEXTURE)
            self.move()
            gl.glMatrixMode(GL.MODELVIEW)

        self.pick(lambda: self.switch(GL.TEXTURE_2D), lambda: gl.glEnable(GL.TEXTURE_2D), move_coordinates,
                  lambda: gl.glBindTexture(GL.TEXTURE_2D, self.pick(*self.textures)),
                  lambda: gl.glTexCoord2f(*self.color()[:2]),
                  lambda: gl.glTexEnvi(GL.TEXTURE_ENV, GL.TEXTURE_ENV_MODE, self.pick(GL.MODULATE, GL.REPLACE)),
                  lambda: gl.glCopyTexSubImage2D(GL.TEXTURE_2D, 0, 0, 0, 9, 9, *self.box(4)[2:]),
                  lambda: gl.glTexSubImage2D(GL.TEXTURE_2D, 0, *self.box(4), GL.RGBA, GL.UNSIGNED_BYTE,
                                             self.random.randbytes(64)))()

    def raster(self):
        gl = self.gl
        self.pick(lambda: gl.glRasterPos2f(self.pick(-0.5, 0, 3), 0), lambda: gl.glWindowPos2i(self.pick(2, 9), 20),
                  lambda: gl.glBitmap(8, 1, 0, 0, 1, -1, b"\xf3" * 4), lambda: gl.glPixelZoom(self.pick(1, 2), 1),
                  lambda: gl.glDrawPixels(2, 2, GL.RGBA, GL.UNSIGNED_BYTE, self.random.randbytes(16)),
                  lambda: gl.glCopyPixels(10, 0, 3, 3, GL.COLOR))()

    def fragments(self):
        gl = self.gl
        self.pick(lambda: self.switch(GL.BLEND, GL.SCISSOR_TEST, GL.DEPTH_TEST, GL.CLIP_PLANE0),
                  lambda: self.switch(GL.BLEND, GL.SCISSOR_TEST),
                  lambda: gl.glClipPlane(GL.CLIP_PLANE0, [1, 0, 0, 0.25]), lambda: gl.glDepthMask(self.chance()),
                  lambda: gl.glColorMask(self.chance(0.8), True, True, True),
                  lambda: gl.glClear(self.pick(GL.COLOR_BUFFER_BIT, GL.DEPTH_BUFFER_BIT)))()

    def point_at_arrays(self):
        is_undone = self.chance(0.3) and hasattr(self, "steps")
        if is_undone:
            self.gl.glPushClientAttrib(GL.CLIENT_VERTEX_ARRAY_BIT)
        self.gl.buffer(GL.ARRAY_BUFFER, floats(self.pick(-1, -0.5, 0), -1, 1, 0, 0, self.pick(0.5, 1)))
        self.gl.glVertexPointer(2, GL.FLOAT, 0, 0)
        if is_undone:
            self.gl.glPopClientAttrib()

    def draw_arrays(self):
        self.gl.glDrawArrays(GL.TRIANGLES, 0, 3)
