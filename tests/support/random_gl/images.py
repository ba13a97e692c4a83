"""Random writes to the levels, layers and faces of textures, and to their views."""
from collections import namedtuple

from support.random_gl.program import SIZE, RandomProgram
from support.trace_writer import GL

SIDE, LEVELS, LAYERS = 16, 3, 6
PLACES = {"TEXTURE_2D": ("2D", "uv"), "TEXTURE_2D_ARRAY": ("2DArray", "vec3(uv, layer)"),
          "TEXTURE_CUBE_MAP": ("Cube", "vec3(equal(vec3(floor(layer / 2.0)), vec3(0, 1, 2))) * "
                                       "(1.0 - 2.0 * mod(layer, 2.0)) + vec3(uv, uv.x) * 0.9 - 0.45")}
SAMPLE = """uniform sampler{} image; uniform float level, layer; in vec2 uv; layout(location = 0) out vec4 result;
void main() {{ result = textureLod(image, {}, level).gbra * 0.75 + 0.125; }}"""
TWO_COLORS = """uniform vec4 color; layout(location = 0) out vec4 first; layout(location = 1) out vec4 second;
void main() { first = color; second = color.gbra; }"""

Texture = namedtuple("Texture", "name target storage")  # A view has the storage of its origin.


class Surface(namedtuple("Surface", "texture level layer")):
    @property
    def side(self):
        return SIDE >> self.level


class Images(RandomProgram):
    def set_up(self):
        gl = self.gl
        self.sampling = {getattr(GL, target): gl.program(SAMPLE.format(*place)) for target, place in PLACES.items()}
        self.coloring = gl.program(TWO_COLORS)
        self.mutable = self.new_mutable()
        layers, cube = self.new_immutable(GL.TEXTURE_2D_ARRAY), self.new_immutable(GL.TEXTURE_CUBE_MAP)
        view = Texture(gl.gen("Textures"), GL.TEXTURE_2D, layers.name)
        gl.glTextureView(view.name, GL.TEXTURE_2D, layers.name, GL.RGBA8, 0, LEVELS, 1, 1)
        self.textures = [self.new_immutable(GL.TEXTURE_2D), layers, cube, view]
        self.depth = self.new_immutable(GL.TEXTURE_2D, GL.DEPTH24_STENCIL8)
        self.pixels = gl.buffer(GL.COPY_WRITE_BUFFER, bytes(SIDE * SIDE * 4))
        self.drawn, self.read, self.multisampled = gl.framebuffer(), gl.framebuffer(), gl.framebuffer()
        samples = gl.gen("Renderbuffers")
        gl.glBindRenderbuffer(GL.RENDERBUFFER, samples)
        gl.glRenderbufferStorageMultisample(GL.RENDERBUFFER, 4, GL.RGBA8, SIDE, SIDE)
        gl.glFramebufferRenderbuffer(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0, GL.RENDERBUFFER, samples)
        gl.clear(*self.color())
        # Few surfaces, so that writes often meet.
        self.slots = [(self.random.randrange(5), self.pick(0, 0, 0, 1), self.pick(0, 1, 1)) for _ in range(5)]

    def choose_actions(self):
        rare = [self.two_attachments, self.clear_layers, self.blit, self.resolve, self.copy_image, self.upload,
                self.clear_image, self.mipmap, self.define_again, self.read_back, self.with_depth, self.copy]
        return [self.clear, self.draw_color, self.draw_texture] + self.random.sample(rare, 5)

    def show(self):
        self.gl.glBindFramebuffer(GL.FRAMEBUFFER, 0)
        self.gl.glViewport(0, 0, SIZE, SIZE)
        self.gl.clear()
        for left in (-1, 0):
            self.sample(self.surface())
            self.gl.quad(left, -1, left + 1, 1)

    def filter_levels(self, target):
        self.gl.glTexParameteri(target, GL.TEXTURE_MIN_FILTER, GL.NEAREST_MIPMAP_NEAREST)
        self.gl.glTexParameteri(target, GL.TEXTURE_MAG_FILTER, GL.NEAREST)
        self.gl.glTexParameteri(target, GL.TEXTURE_MAX_LEVEL, LEVELS - 1)

    def new_immutable(self, target, internal_format=GL.RGBA8):
        gl, name = self.gl, self.gl.gen("Textures")
        gl.glBindTexture(target, name)
        if target == GL.TEXTURE_2D_ARRAY:
            gl.glTexStorage3D(target, LEVELS, internal_format, SIDE, SIDE, LAYERS)
        else:
            gl.glTexStorage2D(target, LEVELS, internal_format, SIDE, SIDE)
        self.filter_levels(target)
        is_color = internal_format == GL.RGBA8
        layout = (GL.RGBA, GL.UNSIGNED_BYTE) if is_color else (GL.DEPTH_STENCIL, GL.UNSIGNED_INT_24_8)
        for level in range(LEVELS):
            gl.glClearTexImage(name, level, *layout, self.random.randbytes(4))
        return Texture(name, target, name)

    def new_mutable(self):
        name = self.gl.texture(SIDE, SIDE, self.random.randbytes(SIDE * SIDE * 4))
        self.filter_levels(GL.TEXTURE_2D)
        self.gl.glGenerateMipmap(GL.TEXTURE_2D)
        return Texture(name, GL.TEXTURE_2D, name)

    def surface(self, apart_from=None):
        textures = [self.mutable, *self.textures]
        index, level, layer = self.pick(*self.slots)
        while apart_from is not None and textures[index].storage == apart_from.texture.storage:
            index = self.random.randrange(len(textures))
        return Surface(textures[index], level, 0 if textures[index].target == GL.TEXTURE_2D else layer)

    def attach(self, framebuffer, surface, point=GL.COLOR_ATTACHMENT0):
        if surface.texture.target == GL.TEXTURE_2D:
            self.gl.glNamedFramebufferTexture(framebuffer, point, surface.texture.name, surface.level)
        else:
            self.gl.glNamedFramebufferTextureLayer(framebuffer, point, surface.texture.name, *surface[1:])

    def draw_to(self, surface):
        self.attach(self.drawn, surface)
        self.gl.glBindFramebuffer(GL.FRAMEBUFFER, self.drawn)
        self.gl.glViewport(0, 0, surface.side, surface.side)
        return surface

    def read_from(self, surface):
        self.attach(self.read, surface)
        self.gl.glBindFramebuffer(GL.READ_FRAMEBUFFER, self.read)
        return surface

    def sample(self, surface):
        gl, program = self.gl, self.sampling[surface.texture.target]
        gl.glUseProgram(program)
        gl.glBindTexture(surface.texture.target, surface.texture.name)
        gl.glUniform1f(gl.location(program, "level"), surface.level)
        if surface.texture.target != GL.TEXTURE_2D:
            gl.glUniform1f(gl.location(program, "layer"), surface.layer)

    def bounds(self):
        return self.pick((-1, -1, 1, 1), (-1, -1, 1, 1), (-1, -1, 0, 1), (0, 0, 1, 1))

    def clear(self):
        self.draw_to(self.surface())
        self.gl.clear(*self.color())

    def draw_color(self):
        self.draw_to(self.surface())
        self.gl.colored_quad(self.color(), *self.bounds())

    def draw_texture(self):
        self.sample(self.surface(apart_from=self.draw_to(self.surface())))
        self.gl.quad(*self.bounds())

    def two_attachments(self):
        gl = self.gl
        self.attach(self.drawn, self.surface(apart_from=self.draw_to(self.surface())), GL.COLOR_ATTACHMENT1)
        gl.glDrawBuffers(2, self.pick([GL.COLOR_ATTACHMENT0, GL.COLOR_ATTACHMENT1], [GL.NONE, GL.COLOR_ATTACHMENT1],
                                      [GL.COLOR_ATTACHMENT1, GL.COLOR_ATTACHMENT0]))
        gl.glColorMaski(self.pick(0, 1), self.chance(), True, True, True)
        gl.glUseProgram(self.coloring)
        gl.glUniform4f(gl.location(self.coloring, "color"), *self.color())
        self.pick(lambda: gl.quad(*self.bounds()), lambda: gl.clear(*self.color()),
                  lambda: gl.glClearBufferfv(GL.COLOR, self.pick(0, 1), self.color()))()
        gl.glColorMask(True, True, True, True)
        gl.glDrawBuffers(1, [GL.COLOR_ATTACHMENT0])
        gl.glFramebufferTexture(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT1, 0, 0)

    def clear_layers(self):
        """A draw reaches the first layer only."""
        surface = self.draw_to(self.surface())
        self.gl.glFramebufferTexture(GL.FRAMEBUFFER, GL.COLOR_ATTACHMENT0, surface.texture.name, surface.level)
        self.gl.clear(*self.color()) if self.chance() else self.gl.colored_quad(self.color())

    def with_depth(self):
        gl, target = self.gl, self.draw_to(self.surface())
        depth = Surface(self.depth, target.level, 0)
        self.attach(self.drawn, depth, GL.DEPTH_STENCIL_ATTACHMENT)
        gl.glClear(self.pick(0, GL.DEPTH_BUFFER_BIT, GL.STENCIL_BUFFER_BIT))
        gl.glEnable(GL.DEPTH_TEST)
        gl.colored_quad(self.color(), *self.bounds(), depth=self.color()[0] - 0.5)
        gl.glDisable(GL.DEPTH_TEST)
        gl.glFramebufferTexture(GL.FRAMEBUFFER, GL.DEPTH_STENCIL_ATTACHMENT, 0, 0)
        if self.chance():
            self.draw_to(self.surface())
            self.sample(depth)
            gl.quad()

    def blit(self):
        target = self.draw_to(self.surface())
        source = self.read_from(self.surface(apart_from=target))
        x, y, width, height = self.box(target.side)
        self.gl.glBlitFramebuffer(0, 0, source.side, source.side, x, y, x + width, y + height, GL.COLOR_BUFFER_BIT,
                                  GL.NEAREST)

    def resolve(self):
        gl = self.gl
        gl.glBindFramebuffer(GL.FRAMEBUFFER, self.multisampled)
        gl.glViewport(0, 0, SIDE, SIDE)
        gl.colored_quad(self.color(), *self.bounds())
        side = self.draw_to(self.surface()).side
        gl.glBindFramebuffer(GL.READ_FRAMEBUFFER, self.multisampled)
        gl.glBlitFramebuffer(0, 0, side, side, 0, 0, side, side, GL.COLOR_BUFFER_BIT, GL.NEAREST)

    def copy(self):
        target = self.surface()
        x, y, width, height = self.box(min(target.side, self.read_from(self.surface(apart_from=target)).side))
        if target.texture.target == GL.TEXTURE_2D:
            self.gl.glCopyTextureSubImage2D(target.texture.name, target.level, x, y, 0, 0, width, height)
        else:
            self.gl.glCopyTextureSubImage3D(target.texture.name, target.level, x, y, target.layer, 0, 0, width, height)

    def layers_from(self, *surfaces):
        return self.pick(0, 1, 1, 1, 1 if any(each.texture.target == GL.TEXTURE_2D for each in surfaces) else 2)

    def copy_image(self):
        target = self.surface()
        source = self.surface(apart_from=target)
        x, y, width, height = self.box(min(source.side, target.side))
        self.gl.glCopyImageSubData(*source.texture[:2], source.level, 0, 0, source.layer, *target.texture[:2],
                                   target.level, x, y, target.layer, width, height, self.layers_from(source, target))

    def upload(self, from_buffer=False):
        gl, (texture, level, layer) = self.gl, self.surface()
        x, y, width, height = self.box(SIDE >> level)
        data = GL.RGBA, GL.UNSIGNED_BYTE, 0 if from_buffer else self.random.randbytes(width * height * 4)
        gl.glBindTexture(texture.target, texture.name)
        if texture.target == GL.TEXTURE_2D_ARRAY:
            gl.glTexSubImage3D(texture.target, level, x, y, layer, width, height, 1, *data)
        else:
            target = GL.TEXTURE_2D if texture.target == GL.TEXTURE_2D else GL.TEXTURE_CUBE_MAP_POSITIVE_X + layer
            gl.glTexSubImage2D(target, level, x, y, width, height, *data)

    def read_back(self):
        gl, source = self.gl, self.surface()
        gl.glBindBuffer(GL.PIXEL_PACK_BUFFER, self.pixels)
        gl.glGetTextureSubImage(source.texture.name, source.level, 0, 0, source.layer, source.side, source.side, 1,
                                GL.RGBA, GL.UNSIGNED_BYTE, SIDE * SIDE * 4, 0)
        gl.glBindBuffer(GL.PIXEL_PACK_BUFFER, 0)
        gl.glBindBuffer(GL.PIXEL_UNPACK_BUFFER, self.pixels)
        self.upload(from_buffer=True)
        gl.glBindBuffer(GL.PIXEL_UNPACK_BUFFER, 0)

    def clear_image(self):
        target, value = self.surface(), (GL.RGBA, GL.UNSIGNED_BYTE, self.random.randbytes(4))
        x, y, width, height = self.box(target.side)
        if self.chance(0.3):
            self.gl.glClearTexImage(target.texture.name, target.level, *value)
        else:
            self.gl.glClearTexSubImage(target.texture.name, target.level, x, y, target.layer, width, height,
                                       self.layers_from(target), *value)

    def mipmap(self):
        gl, name = self.gl, self.surface().texture.name
        bound, level, usual = self.pick((GL.TEXTURE_BASE_LEVEL, 0, 0), (GL.TEXTURE_BASE_LEVEL, 1, 0),
                                        (GL.TEXTURE_MAX_LEVEL, 0, LEVELS - 1))
        gl.glTextureParameteri(name, bound, level)
        gl.glGenerateTextureMipmap(name)
        gl.glTextureParameteri(name, bound, usual)

    def define_again(self):
        gl, level = self.gl, self.pick(0, 1)
        if self.chance(0.3):
            gl.glDeleteTextures(1, [self.mutable.name])
            self.mutable = self.new_mutable()
            return
        gl.glBindTexture(GL.TEXTURE_2D, self.mutable.name)
        gl.glTexImage2D(GL.TEXTURE_2D, level, GL.RGBA8, SIDE >> level, SIDE >> level, 0, GL.RGBA, GL.UNSIGNED_BYTE,
                        self.random.randbytes((SIDE >> level) ** 2 * 4))
