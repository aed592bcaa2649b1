"""Vectors as lists of three numbers, and quaternions as x, y, z, w."""

import math

Vector = list[float]


def add(a: Vector, b: Vector) -> Vector:
    return [x + y for x, y in zip(a, b)]


def scale(a: Vector, factor: float) -> Vector:
    return [x * factor for x in a]


def cross(a: Vector, b: Vector) -> Vector:
    return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]


def compose(a: Vector, b: Vector) -> Vector:
    """Turns by b, then by a."""
    along = sum(x * y for x, y in zip(a[:3], b[:3]))
    return [*add(add(scale(b[:3], a[3]), scale(a[:3], b[3])), cross(a, b)), a[3] * b[3] - along]


def rotate(turn: Vector, vector: Vector) -> Vector:
    twice = scale(cross(turn, vector), 2)
    return add(add(vector, scale(twice, turn[3])), cross(turn, twice))


def from_degrees(degrees: Vector) -> Vector:
    """Turns about the fixed X axis, then Y, then Z."""
    whole: Vector = [0, 0, 0, 1]
    for axis, angle in enumerate(degrees):
        turn = [0, 0, 0, math.cos(math.radians(angle) / 2)]
        turn[axis] = math.sin(math.radians(angle) / 2)
        whole = compose(turn, whole)
    return whole
