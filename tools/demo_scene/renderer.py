"""Draws meshes with OpenGL and no window. Mesa's software driver is enough."""

import sys
from typing import Any

import cv2
import moderngl
import numpy as np
from mesh import Array, Mesh, normals, smoothing, unit
from scipy.spatial.transform import Rotation

WIDTH, HEIGHT, OVERSAMPLING = 960, 540, 2
FIELD_OF_VIEW_DEGREES = 55  # horizontal
SHADOW_DIRECTIONS, SHADOW_PIXELS = 96, 1024

# Lit per point: the meshes are about as fine as the picture's pixels.
VERTEX_SHADER = """#version 330
uniform mat4 camera;
uniform vec3 pivot, turn;
in vec3 point, normal, opening, colour;
in float gloss, glow, follow;
out vec3 light;

vec3 turned(vec3 v) {
    float angle = length(turn) * follow;
    vec3 axis = normalize(turn + 1e-9);
    return mix(axis * dot(axis, v), v, cos(angle)) + cross(axis, v) * sin(angle);
}

void main() {
    const vec3 key = normalize(vec3(-0.5, 0.5, 0.8)), fill = normalize(vec3(0.8, 0.1, 0.6));
    vec3 p = pivot + turned(point - pivot), n = turned(normal);
    float open = length(opening);
    vec3 bent = normalize(turned(opening) + 0.5 * n);
    vec3 lit = vec3(0.13, 0.095, 0.08) + open * (
        vec3(0.25, 0.25, 0.27)
        + vec3(0.85, 0.81, 0.74) * smoothstep(-0.25, 1.15, dot(bent, key))
        + vec3(0.2, 0.21, 0.24) * max(dot(bent, fill), 0.0));
    float facing = max(dot(n, normalize(key - normalize(p))), 0.0);
    float shine = gloss * pow(facing, mix(18.0, 160.0, gloss * gloss)) * max(open, gloss) * 0.6;
    light = pow(colour * mix(lit, vec3(1), glow) + shine, vec3(1 / 2.2));
    gl_Position = camera * vec4(p, 1);
}"""
FRAGMENT_SHADER = """#version 330
in vec3 light;
out vec4 pixel;
void main() { pixel = vec4(light, 1); }"""
DEPTH_SHADER = """#version 330
uniform mat3 view;
in vec3 point;
void main() { gl_Position = vec4(view * point, 1); }"""


def packed(*columns: Array) -> bytes:
    return np.column_stack(columns).astype("f4").tobytes()


class Renderer:
    def __init__(self) -> None:
        backend: dict[str, Any] = {"backend": "egl"} if sys.platform == "linux" else {}
        self.gl = moderngl.create_context(330, standalone=True, **backend)
        self.gl.enable(moderngl.DEPTH_TEST)
        self.program = self.gl.program(VERTEX_SHADER, FRAGMENT_SHADER)
        self._screen = self.gl.simple_framebuffer((WIDTH * OVERSAMPLING, HEIGHT * OVERSAMPLING))

    def openings(self, mesh: Mesh) -> Array:
        """For each point, the mean direction of its open sky, as long as the share that is open."""
        points = mesh.points - (mesh.points.min(axis=0) + mesh.points.max(axis=0)) / 2
        points = (points / (1.02 * np.linalg.norm(points, axis=1).max())).astype("f4")
        normal = normals(points, mesh.faces).astype("f4")
        depth = self.gl.depth_texture((SHADOW_PIXELS, SHADOW_PIXELS))
        target, program = self.gl.framebuffer([], depth), self.gl.program(DEPTH_SHADER)
        content = [(self.gl.buffer(packed(points)), "3f", "point")]
        triangles = self.gl.vertex_array(
            program, content, self.gl.buffer(mesh.faces.astype("i4", "C"))
        )
        # Lifted off the surface, or each point would shade itself.
        probes = points + normal * np.float32(3 / SHADOW_PIXELS)
        towards, seen, possible = 0 * points, np.zeros(len(points)), np.zeros(len(points))
        target.use()
        for i in range(SHADOW_DIRECTIONS):  # a Fibonacci spiral over the sphere
            angles = 2.39996 * i, np.arcsin(1 - (2 * i + 1) / SHADOW_DIRECTIONS)
            view = Rotation.from_euler("yx", angles).as_matrix().astype("f4")
            program["view"] = view.T.ravel().tolist()
            target.clear()
            triangles.render()
            nearest = np.frombuffer(depth.read(), "f4").reshape(SHADOW_PIXELS, SHADOW_PIXELS)
            x, y, z = (view @ probes.T + 1) / 2
            lit = (
                z < nearest[(y * SHADOW_PIXELS).astype(int), (x * SHADOW_PIXELS).astype(int)] + 1e-3
            )
            cosine = np.maximum(normal @ -view[2], 0)
            towards -= (lit * cosine)[:, None] * view[2]
            seen += lit * cosine
            possible += cosine
        openings = unit(towards) * (seen / (possible + 1e-9))[:, None]
        soften = smoothing(mesh.faces, len(points))
        for _ in range(4):  # so few directions leave speckles
            openings = soften @ openings
        return openings

    def begin(self, head: tuple[float, float, float]) -> None:
        """Start a picture, from a wearer whose head has this yaw, pitch and roll in degrees."""
        focal, near, far = 1 / np.tan(np.radians(FIELD_OF_VIEW_DEGREES / 2)), 0.4, 5
        # Upside down, since OpenGL's rows come out bottom first.
        lens = np.diag([focal, -focal * WIDTH / HEIGHT, (far + near) / (near - far), 0])
        lens[2, 3], lens[3, 2] = 2 * far * near / (near - far), -1
        view = np.eye(4)
        view[:3, :3] = Rotation.from_euler("YXZ", head, degrees=True).as_matrix().T
        self.program["camera"] = (lens @ view).T.ravel().tolist()
        self._screen.use()
        self._screen.clear()

    def finish(self) -> Array:
        """The picture, as (HEIGHT, WIDTH, 3) bytes of RGB."""
        pixels = np.frombuffer(self._screen.read(components=4), np.uint8)
        large = pixels.reshape(HEIGHT * OVERSAMPLING, -1, 4)
        small = cv2.resize(large, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)
        return cv2.cvtColor(small, cv2.COLOR_RGBA2RGB)


class Model:
    """A mesh that is ready to draw."""

    def __init__(self, renderer: Renderer, mesh: Mesh, openings: Array) -> None:
        gl, self._program = renderer.gl, renderer.program

        def form(points: Array) -> Array:
            return np.hstack([points, normals(points, mesh.faces)]).astype("f4", "C")

        self._rest = form(mesh.points)
        self._shapes = {name: form(mesh.points + d) - self._rest for name, d in mesh.shapes.items()}
        self._form = gl.buffer(self._rest)
        finish = gl.buffer(packed(openings, mesh.colour, mesh.gloss, mesh.glow, mesh.follow))
        content = [
            (self._form, "3f 3f", "point", "normal"),
            (finish, "3f 3f f f f", "opening", "colour", "gloss", "glow", "follow"),
        ]
        self._triangles = gl.vertex_array(
            self._program, content, gl.buffer(mesh.faces.astype("i4", "C"))
        )

    def pose(self, shapes: dict[str, float], pivot: Array, turn: Rotation) -> None:
        """Set the shapes, and the turn of the head for the next `draw`."""
        moved = sum(np.float32(weight) * self._shapes[name] for name, weight in shapes.items())
        self._form.write(self._rest + moved)
        self._program["pivot"], self._program["turn"] = tuple(pivot), tuple(turn.as_rotvec())

    def draw(self) -> None:
        self._triangles.render()
