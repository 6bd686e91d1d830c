"""Solving laws, batched over draws of their parameters. JAX loads at the first solve."""

from physjax.simulation.draws import draw_parameters, span_of
from physjax.simulation.solving import Solved, Trajectories, simulate, solve_draws

__all__ = ["Solved", "Trajectories", "draw_parameters", "simulate", "solve_draws", "span_of"]
