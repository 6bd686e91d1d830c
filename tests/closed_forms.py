"""The ten built-in laws solved by hand: the tests' oracle. It shares no code with physjax."""

import numpy as np
from scipy.special import ellipj, ellipk

g = 9.81
G = 6.674e-11


def exact(name, parameters, points=50):
    """(grid, values, answer) of shapes [n, points], [n, points, outputs] and [n]; no n for numbers."""
    arrays = np.broadcast_arrays(*(np.asarray(value, float) for value in parameters.values()))
    columns = {key: array[..., None] for key, array in zip(parameters, arrays, strict=True)}
    grid, outputs, answer = globals()[name](np.linspace(0, 1, points), **columns)
    return grid, np.stack(outputs, axis=-1), answer[..., 0]


def beam(s, L, P, E, I, h=None):  # noqa: E741
    near = L * np.minimum(s, 1 - s)
    return L * s, [P * near * (3 * L**2 - 4 * near**2) / (48 * E * I)], P * L**3 / (48 * E * I)


def cantilever(s, L, P, E, I, h=None):  # noqa: E741
    x = L * s
    return x, [P * x**2 * (3 * L - x) / (6 * E * I)], P * L**3 / (3 * E * I)


def projectile(s, v0, angle):
    across, up = v0 * np.cos(np.radians(angle)), v0 * np.sin(np.radians(angle))
    t = s * 2 * up / g
    return t, [across * t, up * t - g * t**2 / 2], across * 2 * up / g


def pendulum(s, L, theta0):
    k, omega = np.sin(np.radians(theta0) / 2), np.sqrt(g / L)
    quarter = ellipk(k**2)
    sn, cn, _, _ = ellipj(quarter * (1 + 4 * s), k**2)
    period = 4 * quarter / omega
    return s * period, [2 * np.arcsin(k * sn), 2 * k * omega * cn], period


def damped(s, k, m, A, c):
    decay = c / (2 * m)
    omega = np.sqrt(k / m - decay**2)
    t = s * 4 * np.pi / omega
    envelope, cos, sin = A * np.exp(-decay * t), np.cos(omega * t), np.sin(omega * t)
    return t, [envelope * cos, -envelope * (decay * cos + omega * sin)], omega


def spring(s, k, m, A):
    return damped(s, k, m, A, 0)


def lc(s, L, C, V0):
    return damped(s, 1 / C, L, C * V0, 0)


def rc(s, R, C, V0):
    return 4 * s * R * C, [V0 * -np.expm1(-4 * s)], R * C


def kepler(s, a, M, e):
    mean = 2 * np.pi * s
    anomaly = np.pi + 0 * (mean + e)  # Newton's method converges from here for every e below 1
    for _ in range(50):
        anomaly = anomaly - (anomaly - e * np.sin(anomaly) - mean) / (1 - e * np.cos(anomaly))
    period = 2 * np.pi * np.sqrt(a**3 / (G * M))
    return s * period, [a * (np.cos(anomaly) - e), a * np.sqrt(1 - e**2) * np.sin(anomaly)], period


def drag(s, m, b):
    terminal, tau = m * g / b, m / b
    speed = terminal * -np.expm1(-4 * s)
    return 4 * s * tau, [tau * (4 * s * terminal - speed), speed], terminal
