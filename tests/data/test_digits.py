import numpy as np

import bpviz
from bpviz.data.digits import from_strokes

# The first row of X in Andrew Ng's exercise 4, from column 67 on.
COURSE_ROW = [8.56059680e-06, 1.94035948e-06, -7.37438725e-04, -8.13403799e-03, -1.86104473e-02, -1.87412865e-02]


def test_the_digits_are_the_courses_matrix_with_nothing_held_out():
    data = bpviz.load_dataset("digits")
    assert (data.x.shape, len(data.held_x), data.y.sum(axis=0).tolist()) == ((5000, 400), 0, [500] * 10)
    np.testing.assert_allclose(data.x[0, 67:73], COURSE_ROW, rtol=1e-7)
    assert (data.labels[data.y[0].argmax()], data.y[0].argmax()) == ("0", 9)


def test_a_drawing_is_centred_and_scaled_like_the_data():
    seven = np.array([[0.0, 0], [50, 0], [20, 70]])
    image = from_strokes([seven])
    np.testing.assert_allclose(from_strokes([seven * 3 + [200, 40]]), image, atol=1e-9)
    real = bpviz.load_dataset("digits").x[3500:4000].mean(axis=0)
    places = np.indices((20, 20)).reshape(2, -1).T
    centres = [np.average(places, axis=0, weights=pixels) for pixels in (image[0], real)]
    np.testing.assert_allclose(*centres, atol=0.15)
    assert 0.7 < image.sum() / real.sum() < 1.3


def test_a_single_dot_is_a_drawing_too():
    assert 0 < from_strokes([np.array([[5.0, 5.0]])]).sum() < 10
