"""The page's script in real Octave, around a function as the course's students write it."""

import subprocess

import pytest

from bpviz.diagnosis.gradient.printed import judge_printed, script

PROGRAM = """1;
function [J, grads] = cost_and_gradient(p, X, y)
  g = @(z) 1 ./ (1 + exp(-z));
  m = rows(X); Y = eye(3)(y, :);
  a1 = [ones(m, 1) X]; a2 = [ones(m, 1) g(a1 * p{1}')]; a3 = g(a2 * p{2}');
  J = -sum(sum(Y .* log(a3) + (1 - Y) .* log(1 - a3))) / m;
  J += (sumsq(p{1}(:, 2:end)(:)) + sumsq(p{2}(:, 2:end)(:))) / (2 * m);
  d3 = a3 - Y; d2 = (d3 * p{2})(:, 2:end) .* SLOPE;
  grads = {(d2' * a1 + [zeros(4, 1) p{1}(:, 2:end)]) / m, (d3' * a2 + [zeros(3, 1) p{2}(:, 2:end)]) / m};
end
randn('seed', 1);
x = randn(7, 2); y = [1; 2; 3; 1; 2; 3; 1]
Theta1 = randn(4, 3) / 5; Theta2 = randn(3, 5) / 5;
"""


@pytest.mark.parametrize(
    ("slope", "mistakes"),
    [("a2(:, 2:end) .* (1 - a2(:, 2:end))", ()), ("(a1 * p{1}') .* (1 - a1 * p{1}')", ("slope_of_net_input",))],
)
def test_octaves_own_output_is_judged(slope, mistakes, tmp_path):
    lines = script("matrices", "en").replace("{W1, b1, W2, b2}", "{Theta1, Theta2}")
    (tmp_path / "mine.m").write_text(PROGRAM.replace("SLOPE", slope) + lines)
    done = subprocess.run(["octave-cli", "--norc", "mine.m"], cwd=tmp_path, capture_output=True, text=True, check=True)
    report = judge_printed(done.stdout)
    assert (report.ok, report.mistakes) == (not mistakes, mistakes)
    assert "the biases are its first row or column" in " ".join(str(report).split())
