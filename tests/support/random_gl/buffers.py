"""Random ways in which numbers travel through buffers and programs. Each buffer holds two colours."""
from support.random_gl.program import RandomProgram
from support.trace_writer import GL, floats

BYTES = 32
BY_ATTRIBUTE = """layout(location = 1) in vec4 given; out vec4 shade; uniform vec4 color[2];
void main() { shade = fract(given + color[0] + color[1]); gl_Position = vec4(gl_VertexID, 0.0, 0.0, 2.0); }"""
OF_SHADE = "in vec4 shade; out vec4 result; void main() { result = shade; }"
BY_BLOCK = """layout(std140) uniform Block { vec4 pair[2]; }; out vec4 result;
void main() { result = pair[int(gl_FragCoord.x) & 1]; }"""
BY_TEXTURE = """uniform samplerBuffer pair; out vec4 result;
void main() { result = texelFetch(pair, int(gl_FragCoord.x) & 1); }"""
BY_STORAGE = """layout(local_size_x = 1) in; layout(std430, binding = 0) readonly buffer From { vec4 from[2]; };
layout(std430, binding = 1) buffer To { vec4 to[2]; }; void main() { to[1] = fract(to[0] + from[1]); }"""


class Buffers(RandomProgram):
    def set_up(self):
        gl = self.gl
        self.buffers = [self.new_buffer() for _ in range(4)]
        self.by_attribute = gl.program(OF_SHADE, BY_ATTRIBUTE, before_link=lambda name: gl.glTransformFeedbackVaryings(
            name, 1, ["shade"], GL.INTERLEAVED_ATTRIBS))
        self.by_block, self.by_texture = gl.program(BY_BLOCK), gl.program(BY_TEXTURE)
        self.by_storage = gl.program(compute=BY_STORAGE)
        self.block = 0
        gl.glGetUniformBlockIndex(self.by_block, "Block", result=self.block)
        gl.glBindTexture(GL.TEXTURE_BUFFER, gl.gen("Textures"))
        self.arrays = [gl.gen("VertexArrays") for _ in range(2)]
        self.sources = {}
        self.query = gl.gen("Queries")
        self.other_context = gl.create_context(share=gl.context)
        self.other_surface = gl.create_surface(4, 4, pbuffer=True)
        gl.glPointSize(6)
        gl.clear()

    def choose_actions(self):
        rare = [self.copy, self.clear, self.write_mapped, self.feed_back, self.compute, self.count_samples,
                self.set_uniform, self.link_again, self.delete, self.write_from_another_context]
        return [self.write, self.draw] + self.random.sample(rare, 5)

    def show(self):
        self.gl.clear()
        self.draw()
        self.draw()

    def values(self, size=BYTES):
        return floats(*self.color(), *self.color())[:size]

    def new_buffer(self):
        return self.gl.buffer(GL.COPY_WRITE_BUFFER, self.values())

    def span(self):
        return self.pick((0, BYTES), (0, 16), (16, 16), (4, 8))

    def write(self):
        offset, size = self.span()
        if self.chance(0.3):
            self.gl.glNamedBufferData(self.pick(*self.buffers), BYTES, self.values(), GL.DYNAMIC_DRAW)
        else:
            self.gl.glNamedBufferSubData(self.pick(*self.buffers), offset, size, self.values(size))

    def copy(self):
        offset, size = self.span()
        self.gl.glCopyNamedBufferSubData(*self.random.sample(self.buffers, 2), 0, offset, size)

    def clear(self):
        self.gl.glClearNamedBufferSubData(self.pick(*self.buffers), GL.R32F, *self.span(), GL.RED, GL.FLOAT,
                                          self.values(4))

    def write_mapped(self):
        gl, buffer, (offset, size) = self.gl, self.pick(*self.buffers), self.span()
        address = self.pick(0x7000, 0x8000)
        gl.glMapNamedBufferRange(buffer, offset, size, GL.MAP_WRITE_BIT, result=address)
        gl.memcpy(address + self.pick(0, 4), self.values(size - 4))
        gl.glUnmapNamedBuffer(buffer, result=True)

    def write_from_another_context(self):
        gl = self.gl
        gl.glFinish()
        gl.thread = 1
        gl.make_current(self.other_context, self.other_surface)
        self.pick(self.write, self.copy)()
        gl.glFinish()
        gl.thread = 0
        self.sources.clear()  # A change is sure to show here only once the buffer is bound again.

    def delete(self):
        self.gl.glDeleteBuffers(1, [self.buffers.pop(0)])
        self.buffers.append(self.new_buffer())

    def use_attribute(self):
        """Returns the buffer that it comes from."""
        gl, array = self.gl, self.pick(*self.arrays)
        gl.glUseProgram(self.by_attribute)
        gl.glBindVertexArray(array)
        if self.chance(0.4) or self.sources.get(array) not in self.buffers:
            self.sources[array] = self.pick(*self.buffers)
            if self.chance():
                gl.glBindBuffer(GL.ARRAY_BUFFER, self.sources[array])
                gl.glVertexAttribPointer(1, 4, GL.FLOAT, False, 0, 0)
            else:
                binding = self.pick(1, 2)
                gl.glBindVertexBuffer(binding, self.sources[array], 0, 16)
                gl.glVertexAttribBinding(1, binding)
            gl.glEnableVertexAttribArray(1)
        return self.sources[array]

    def draw(self):
        gl, left = self.gl, self.pick(-1, -0.5, 0, 0.5)
        way = self.pick(self.by_attribute, self.by_attribute, self.by_block, self.by_texture)
        if way == self.by_attribute:
            self.use_attribute()
            gl.glDrawArrays(GL.POINTS, 0, 2)
            return
        if way == self.by_block:
            for index in range(2):
                gl.glBindBufferBase(GL.UNIFORM_BUFFER, index, self.pick(*self.buffers))
        else:
            gl.glTexBuffer(GL.TEXTURE_BUFFER, GL.RGBA32F, self.pick(*self.buffers))
        gl.glUseProgram(way)
        gl.quad(left, -1, left + 0.5, -0.5)

    def feed_back(self):
        gl, source = self.gl, self.use_attribute()
        gl.glBindBufferBase(GL.TRANSFORM_FEEDBACK_BUFFER, 0,
                            self.pick(*(buffer for buffer in self.buffers if buffer != source)))
        gl.glBeginTransformFeedback(GL.POINTS)
        for _ in range(self.pick(1, 2)):
            gl.glDrawArrays(GL.POINTS, self.pick(0, 1), 1)
        gl.glEndTransformFeedback()
        gl.glBindBufferBase(GL.TRANSFORM_FEEDBACK_BUFFER, 0, 0)

    def compute(self):
        gl = self.gl
        gl.glUseProgram(self.by_storage)
        for index, buffer in enumerate(self.random.sample(self.buffers, 2)):
            gl.glBindBufferBase(GL.SHADER_STORAGE_BUFFER, index, buffer)
        gl.glMemoryBarrier(GL.ALL_BARRIER_BITS)
        gl.glDispatchCompute(1, 1, 1)
        gl.glMemoryBarrier(GL.ALL_BARRIER_BITS)

    def count_samples(self):
        """The count lands in the upper half of a float, where it shows."""
        gl = self.gl
        gl.glBeginQuery(GL.SAMPLES_PASSED, self.query)
        gl.colored_quad(self.color(), -1, -1, 1, self.pick(0, 1))
        gl.glEndQuery(GL.SAMPLES_PASSED)
        counted = gl.buffer(GL.COPY_READ_BUFFER, bytes(4))
        gl.glGetQueryBufferObjectuiv(self.query, counted, GL.QUERY_RESULT, 0)
        gl.glCopyNamedBufferSubData(counted, self.pick(*self.buffers), 1, 2, 1)

    def set_uniform(self):
        gl, program = self.gl, self.by_attribute
        location = gl.location(program, "color")
        self.pick(lambda: gl.glProgramUniform4fv(program, location, 2, self.color() + self.color()),
                  lambda: gl.glProgramUniform4f(program, location + self.pick(0, 1), *self.color()),
                  lambda: gl.glUniformBlockBinding(self.by_block, self.block, self.pick(0, 1)))()

    def link_again(self):
        """That resets the uniforms and the binding of the block."""
        program = self.pick(self.by_attribute, self.by_block)
        self.gl.glLinkProgram(program)
        self.gl.glGetProgramiv(program, GL.LINK_STATUS, [1])
