"""Random clears, draws and copies between framebuffers, under every state that can keep old pixels."""
from support.random_gl.program import SIZE, RandomProgram
from support.trace_writer import COLOR_FRAGMENT, GL, floats

SAMPLE = """uniform sampler2D image; uniform float level; uniform vec4 color; in vec2 uv; out vec4 result;
void main() { result = textureLod(image, uv, level) * 0.75 + color * 0.25; }"""
FROM_BUFFERS = """layout(std140, binding = 0) uniform Block { vec4 tint; };
layout(std430, binding = 1) readonly buffer Store { vec4 stored; }; out vec4 result;
void main() { result = fract(tint + stored); }"""
COMPUTE = """layout(local_size_x = 1) in; layout(std430, binding = 1) buffer Store { vec4 stored; };
layout(rgba8, binding = 0) writeonly uniform highp image2D image; uniform vec4 color;
void main() { stored = fract(stored + color); imageStore(image, ivec2(color.xy * 7.0), stored); }"""
ALL_BUFFERS = GL.COLOR_BUFFER_BIT | GL.DEPTH_BUFFER_BIT | GL.STENCIL_BUFFER_BIT
SWITCHES = [GL.BLEND, GL.SCISSOR_TEST, GL.DEPTH_TEST, GL.STENCIL_TEST, GL.CULL_FACE, GL.RASTERIZER_DISCARD]


class Renders(RandomProgram):
    APIS = ("es3", "core", "compat")

    def choose_actions(self):
        actions = [self.clear, self.clear, self.draw_color, self.draw_color, self.draw_texture, self.draw_texture,
                   self.draw_texture, self.bind_target, self.bind_target, self.switch, self.set_state, self.set_uniform,
                   self.reset]
        rare = [self.blit, self.copy, self.upload, self.mipmap, self.read_back, self.attach, self.compute,
                self.write_buffer, self.draw_buffers]
        if self.api != "es3":
            rare += [self.copy_image, self.conditional]
        return actions + self.random.sample(rare, 4)

    def set_up(self):
        gl = self.gl
        gl.clear(*self.color())
        self.sizes = {}
        for size in (SIZE, SIZE, SIZE, SIZE // 2):
            texture = gl.gen("Textures")
            self.sizes[texture] = size
            gl.glBindTexture(GL.TEXTURE_2D, texture)
            if len(self.sizes) % 2:
                gl.glTexStorage2D(GL.TEXTURE_2D, 5, GL.RGBA8, size, size)
            else:
                gl.glTexImage2D(GL.TEXTURE_2D, 0, GL.RGBA8, size, size, 0, GL.RGBA, GL.UNSIGNED_BYTE, None)
            gl.glTexSubImage2D(GL.TEXTURE_2D, 0, 0, 0, size, size, GL.RGBA, GL.UNSIGNED_BYTE,
                               self.random.randbytes(size * size * 4))
            gl.glTexParameteri(GL.TEXTURE_2D, GL.TEXTURE_MIN_FILTER, GL.NEAREST_MIPMAP_NEAREST)
            gl.glGenerateMipmap(GL.TEXTURE_2D)
        self.textures = list(self.sizes)
        self.attached = {0: None}
        for index, texture in enumerate(self.textures[:3]):
            self.attached[gl.framebuffer(texture, depth=(SIZE, SIZE) if index else None)] = texture
            gl.glClear(GL.DEPTH_BUFFER_BIT | GL.STENCIL_BUFFER_BIT)
        self.bind_target()
        self.pixels = gl.buffer(GL.COPY_WRITE_BUFFER, bytes(SIZE * SIZE * 4))
        self.block = gl.buffer(GL.UNIFORM_BUFFER, floats(*self.color()))
        gl.glBindBufferBase(GL.UNIFORM_BUFFER, 0, self.block)
        gl.glBindBufferBase(GL.SHADER_STORAGE_BUFFER, 1, gl.buffer(GL.SHADER_STORAGE_BUFFER, floats(*self.color())))
        self.plain, self.sampling, self.buffered = map(gl.program, (COLOR_FRAGMENT, SAMPLE, FROM_BUFFERS))
        self.computing = gl.program(compute=COMPUTE)
        self.unit = 0
        self.bound = {0: self.textures[-1]}
        self.query = gl.gen("Queries")
        self.has_result = False
        gl.glBlendFunc(GL.SRC_ALPHA, GL.ONE_MINUS_SRC_ALPHA)

    def start_frame(self):
        if self.chance(0.7):
            self.reset()
        for framebuffer in self.attached:
            if self.chance(0.7):
                self.bind_target(framebuffer)
                self.gl.glClear(ALL_BUFFERS)

    def show(self):
        self.bind_target(0)
        if self.chance(0.8):
            self.reset()
        for left in self.random.sample([-1, -0.5, 0, 0.5], 2):
            self.draw_texture((left, -1, left + 0.5, 1))

    # State.

    def reset(self):
        gl = self.gl
        for switch in SWITCHES:
            gl.glDisable(switch)
        gl.glColorMask(True, True, True, True)
        gl.glDepthMask(True)
        gl.glStencilMask(0xff)
        gl.glViewport(0, 0, SIZE, SIZE)

    def switch(self):
        (self.gl.glEnable if self.chance(0.7) else self.gl.glDisable)(self.random.choice(SWITCHES))

    def set_state(self):
        gl, pick = self.gl, self.random.choice
        pick([lambda: gl.glColorMask(*(self.chance(0.7) for _ in range(4))),
              lambda: gl.glDepthMask(self.chance()),
              lambda: gl.glStencilMask(pick([0xff, 0x0f, 0])),
              lambda: gl.glScissor(*self.box()),
              lambda: gl.glViewport(*self.box()),
              lambda: gl.glClearColor(*self.color()),
              lambda: gl.glClearDepthf(pick([1, 0.5])),
              lambda: gl.glDepthFunc(pick([GL.LESS, GL.GREATER])),
              lambda: gl.glCullFace(pick([GL.FRONT, GL.BACK])),
              lambda: gl.glStencilOp(GL.INCR, GL.KEEP, GL.INCR),
              lambda: gl.glStencilFunc(pick([GL.EQUAL, GL.LESS]), 1, 3)])()

    def set_uniform(self):
        program = self.random.choice([self.plain, self.sampling, self.computing])
        self.gl.glProgramUniform4f(program, self.gl.location(program, "color"), *self.color())

    def bind_target(self, framebuffer=None):
        self.target = self.random.choice(list(self.attached)) if framebuffer is None else framebuffer
        self.gl.glBindFramebuffer(GL.FRAMEBUFFER, self.target)

    def other_texture(self):
        return self.random.choice([each for each in self.textures if each != self.attached[self.target]])

    def bind_texture(self, unit=None):
        """Binds one that the target does not hold."""
        unit = self.random.randrange(3) if unit is None else unit
        self.bound[unit] = self.other_texture()
        self.gl.glActiveTexture(GL.TEXTURE0 + unit)
        self.gl.glBindTexture(GL.TEXTURE_2D, self.bound[unit])
        return self.bound[unit]

    def attach(self):
        if self.target:
            self.attached[self.target] = texture = self.random.choice(self.textures)
            self.gl.glFramebufferTexture2D(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0, GL.TEXTURE_2D, texture, 0)

    def draw_buffers(self):
        if self.target:
            self.gl.glDrawBuffers(1, [GL.NONE])
            self.clear()
            self.gl.glDrawBuffers(1, [GL.COLOR_ATTACHMENT0])

    # Renders.

    def clear(self):
        if self.chance(0.2):
            self.gl.glClearBufferfv(GL.COLOR, 0, self.color())
        else:
            self.gl.glClear(self.random.choice([ALL_BUFFERS, GL.COLOR_BUFFER_BIT, GL.DEPTH_BUFFER_BIT,
                                                GL.STENCIL_BUFFER_BIT]))

    def quad(self, bounds=None):
        self.gl.quad(*bounds or self.random.choice([(-1, -1, 1, 1), (-1, -1, 1, 1), (1, -1, -1, 1), (-1, -1, 0, 1),
                                                    (-0.5, -0.5, 0.5, 0.5)]),
                     depth=self.random.choice([-0.75, -0.25, 0.25, 0.75]))

    def draw_color(self):
        if self.chance():
            self.set_uniform()
        self.gl.glUseProgram(self.plain if self.chance(0.7) else self.buffered)
        self.quad()

    def draw_texture(self, bounds=None):
        gl = self.gl
        gl.glUseProgram(self.sampling)
        if self.chance(0.3):
            self.unit = self.random.randrange(3)
            gl.glUniform1i(gl.location(self.sampling, "image"), self.unit)
        if self.chance(0.2):
            gl.glUniform1f(gl.location(self.sampling, "level"), self.random.choice([0, 0, 1]))
        if self.chance() or self.bound.get(self.unit) in (None, self.attached[self.target]):
            self.bind_texture(self.unit)
        self.quad(bounds)

    def conditional(self):
        gl = self.gl
        if self.chance() or not self.has_result:
            gl.glBeginQuery(GL.SAMPLES_PASSED, self.query)
            self.draw_color()
            gl.glEndQuery(GL.SAMPLES_PASSED)
            self.has_result = True
        else:
            gl.glBeginConditionalRender(self.query, GL.QUERY_WAIT)
            self.random.choice([self.clear, self.draw_color])()
            gl.glEndConditionalRender()

    # Copies and shader writes.

    def side_of(self, framebuffer):
        return self.sizes.get(self.attached[framebuffer], SIZE)

    def blit(self):
        sources = [each for each, texture in self.attached.items() if texture != self.attached[self.target]]
        source = self.random.choice(sources)
        self.gl.glBindFramebuffer(GL.READ_FRAMEBUFFER, source)
        side, (x, y, width, height) = self.side_of(source), self.box()
        self.gl.glBlitFramebuffer(0, 0, side, side, x, y, x + width, y + height, GL.COLOR_BUFFER_BIT, GL.NEAREST)
        self.gl.glBindFramebuffer(GL.READ_FRAMEBUFFER, self.target)

    def copy(self):
        x, y, width, height = self.box(min(self.sizes[self.bind_texture()], self.side_of(self.target)))
        self.gl.glCopyTexSubImage2D(GL.TEXTURE_2D, 0, x, y, 0, 0, width, height)

    def copy_image(self):
        source, target = self.random.sample(self.textures, 2)
        x, y, width, height = self.box(min(self.sizes[source], self.sizes[target]))
        self.gl.glCopyImageSubData(source, GL.TEXTURE_2D, 0, 0, 0, 0, target, GL.TEXTURE_2D, 0, x, y, 0,
                                   width, height, 1)

    def upload(self):
        x, y, width, height = self.box(self.sizes[self.bind_texture()])
        from_buffer = self.chance()
        self.gl.glBindBuffer(GL.PIXEL_UNPACK_BUFFER, self.pixels if from_buffer else 0)
        self.gl.glTexSubImage2D(GL.TEXTURE_2D, 0, x, y, width, height, GL.RGBA, GL.UNSIGNED_BYTE,
                                0 if from_buffer else self.random.randbytes(width * height * 4))

    def mipmap(self):
        self.bind_texture()
        self.gl.glGenerateMipmap(GL.TEXTURE_2D)

    def read_back(self):
        self.gl.glBindBuffer(GL.PIXEL_PACK_BUFFER, self.pixels)
        self.gl.glReadPixels(*self.box(self.side_of(self.target)), GL.RGBA, GL.UNSIGNED_BYTE, 0)
        self.gl.glBindBuffer(GL.PIXEL_PACK_BUFFER, 0)
        self.upload()

    def write_buffer(self):
        gl, target = self.gl, self.random.choice([GL.UNIFORM_BUFFER, GL.SHADER_STORAGE_BUFFER])
        self.pick(lambda: gl.glBufferSubData(target, self.pick(0, 4), 8, floats(*self.color()[:2])),
                  lambda: gl.glBufferData(target, 16, floats(*self.color()), GL.DYNAMIC_DRAW),
                  lambda: gl.glCopyBufferSubData(GL.SHADER_STORAGE_BUFFER, GL.UNIFORM_BUFFER, 0, 0, 8))()

    def compute(self):
        gl = self.gl
        gl.glUseProgram(self.computing)
        gl.glBindImageTexture(0, self.random.choice(self.textures[::2]), 0, False, 0, GL.WRITE_ONLY, GL.RGBA8)
        gl.glMemoryBarrier(GL.ALL_BARRIER_BITS)
        gl.glDispatchCompute(1, 1, 1)
        gl.glMemoryBarrier(GL.ALL_BARRIER_BITS)
