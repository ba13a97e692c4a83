"""Objects that come and go, the bindings through which calls reach them, and writes to their parts."""
from support.random_gl.program import SIZE, RandomProgram
from support.trace_writer import GL, TEXTURE_FRAGMENT, floats

SIDE = 16
CORNERS = 48  # The bytes of one quad. A buffer holds eight.


class Objects(RandomProgram):
    def set_up(self):
        gl = self.gl
        self.sampling, self.painting = gl.program(TEXTURE_FRAGMENT), gl.program()
        self.samplers = [0, gl.gen("Samplers")]
        gl.glSamplerParameteri(self.samplers[1], GL.TEXTURE_MIN_FILTER, GL.NEAREST)
        self.row_length = 0
        self.textures = [self.make_texture(gl.new_name()) for _ in range(3)]
        self.buffers = [self.make_buffer(gl.new_name()) for _ in range(2)]
        self.arrays = [gl.gen("VertexArrays") for _ in range(2)]
        for array in self.arrays:
            gl.glBindVertexArray(array)
            self.point_at_buffer()
        self.framebuffers = [gl.framebuffer(depth=(SIDE, SIDE)) for _ in range(2)]
        for framebuffer in self.framebuffers:
            gl.glBindFramebuffer(GL.FRAMEBUFFER, framebuffer)
            self.attach(self.textures[0])
            gl.clear()

    def choose_actions(self):
        return [self.renew_texture, self.renew_buffer, self.upload_texels, self.upload_texels, self.upload_bytes,
                self.map_bytes, self.set_row_length, self.set_wrap, self.choose_array, self.point_at_buffer,
                self.render, self.render, self.render, self.wait]

    def texels(self, width, height):
        return self.random.randbytes(((self.row_length or width) * (height - 1) + width) * 4)

    def quads(self, count):
        def quad():
            left, bottom, right, top = self.pick((-1, -1, 1, 1), (-1, -1, 1, 1), (-1, 0, 0.5, 1), (0, -1, 1, 0))
            depth = self.pick(-0.5, 0, 0.5)
            return floats(left, bottom, depth, right, bottom, depth, left, top, depth, right, top, depth)
        return b"".join(quad() for _ in range(count))

    def rectangle(self):
        return self.pick((0, 0, 16, 16), (0, 0, 8, 16), (8, 0, 8, 16), (0, 0, 16, 8), (0, 8, 16, 8), (4, 4, 8, 8))

    def make_texture(self, name):
        self.gl.glGenTextures(1, [name])
        self.gl.glBindTexture(GL.TEXTURE_2D, name)
        self.gl.glTexParameteri(GL.TEXTURE_2D, GL.TEXTURE_MIN_FILTER, GL.LINEAR)
        self.gl.glTexImage2D(GL.TEXTURE_2D, 0, GL.RGBA8, SIDE, SIDE, 0, GL.RGBA, GL.UNSIGNED_BYTE,
                             self.texels(SIDE, SIDE))
        return name

    def make_buffer(self, name):
        self.gl.glGenBuffers(1, [name])
        self.gl.glBindBuffer(GL.ARRAY_BUFFER, name)
        self.gl.glBufferData(GL.ARRAY_BUFFER, 8 * CORNERS, self.quads(8), GL.DYNAMIC_DRAW)
        return name

    def attach(self, texture):
        self.gl.glFramebufferTexture2D(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0, GL.TEXTURE_2D, texture, 0)

    def renew_texture(self):
        """Its name is handed out again, while a framebuffer that is not bound may still hold the old one."""
        texture = self.pick(*self.textures)
        self.gl.glDeleteTextures(1, [texture])
        self.make_texture(texture)

    def renew_buffer(self):
        self.gl.glDeleteBuffers(2, self.buffers)
        for buffer in self.buffers:
            self.make_buffer(buffer)
        self.point_at_buffer()

    def upload_texels(self):
        x, y, width, height = self.rectangle()
        self.gl.glBindTexture(GL.TEXTURE_2D, self.pick(*self.textures))
        self.gl.glTexSubImage2D(GL.TEXTURE_2D, 0, x, y, width, height, GL.RGBA, GL.UNSIGNED_BYTE,
                                self.texels(width, height))

    def some_quads(self):
        if self.chance():
            self.gl.glBindBuffer(GL.ARRAY_BUFFER, self.pick(*self.buffers))
        first, count = self.pick((0, 8), (0, 6), (2, 6), (0, 2), (6, 2))
        return first * CORNERS, count * CORNERS, self.quads(count)

    def upload_bytes(self):
        self.gl.glBufferSubData(GL.ARRAY_BUFFER, *self.some_quads())

    def map_bytes(self):
        offset, size, data = self.some_quads()
        self.gl.glMapBufferRange(GL.ARRAY_BUFFER, offset, size, GL.MAP_WRITE_BIT | GL.MAP_FLUSH_EXPLICIT_BIT,
                                 result=0x7000)
        self.gl.memcpy(0x7000, data)
        self.gl.glFlushMappedBufferRange(GL.ARRAY_BUFFER, 0, size)
        self.gl.glUnmapBuffer(GL.ARRAY_BUFFER, result=True)

    def set_row_length(self):
        self.row_length = self.pick(0, 0, 20)
        self.gl.glPixelStorei(GL.UNPACK_ROW_LENGTH, self.row_length)

    def set_wrap(self):
        mode = self.pick(GL.REPEAT, GL.CLAMP_TO_BORDER, GL.CLAMP_TO_EDGE)
        self.gl.glTexParameteri(GL.TEXTURE_2D, GL.TEXTURE_WRAP_S, mode)
        self.gl.glSamplerParameteri(self.samplers[1], GL.TEXTURE_WRAP_T, mode)
        self.gl.glBindSampler(0, self.pick(*self.samplers))

    def choose_array(self):
        self.gl.glBindVertexArray(self.pick(*self.arrays))

    def point_at_buffer(self):
        self.gl.glVertexAttribPointer(0, 3, GL.FLOAT, False, 0, 0)
        self.gl.glEnableVertexAttribArray(0)

    def draw(self):
        self.gl.glDrawArrays(GL.TRIANGLE_STRIP, 4 * self.random.randrange(8), 4)

    def render(self):
        gl = self.gl
        gl.glBindFramebuffer(GL.FRAMEBUFFER, self.pick(*self.framebuffers))
        self.attach(self.pick(*self.textures))
        gl.glViewport(*self.rectangle())
        gl.glScissor(*self.rectangle())
        for capability in (GL.SCISSOR_TEST, GL.DEPTH_TEST):
            (gl.glEnable if self.chance() else gl.glDisable)(capability)
        gl.glDepthMask(self.chance(0.7))
        if self.chance():
            gl.clear(*self.color())
        if self.chance(0.7):
            gl.glUseProgram(self.painting)
            gl.glUniform4f(gl.location(self.painting, "color"), *self.color())
            self.draw()

    def wait(self):
        sync = 0x9000 + self.gl.next_call
        self.gl.glFenceSync(GL.SYNC_GPU_COMMANDS_COMPLETE, 0, result=sync)
        self.gl.glClientWaitSync(sync, GL.SYNC_FLUSH_COMMANDS_BIT, 10 ** 9, result=GL.CONDITION_SATISFIED)
        self.gl.glDeleteSync(sync)

    def show(self):
        gl = self.gl
        gl.glBindFramebuffer(GL.FRAMEBUFFER, 0)
        gl.glViewport(0, 0, SIZE, SIZE)
        gl.glDisable(GL.SCISSOR_TEST)
        gl.glDisable(GL.DEPTH_TEST)
        gl.clear()
        gl.glUseProgram(self.sampling)
        gl.glBindTexture(GL.TEXTURE_2D, self.pick(*self.textures))
        self.draw()
