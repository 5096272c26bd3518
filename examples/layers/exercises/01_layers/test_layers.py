from hypothesis import strategies as st

from grader.checks import Exercise, arrays, expect

affine_forward, affine_backward = Exercise("affine_forward"), Exercise("affine_backward")
tanh_forward, tanh_backward = Exercise("tanh_forward"), Exercise("tanh_backward")
Classifier = Exercise("Classifier")

AFFINE = st.tuples(arrays((4, 3)), arrays((3, 2)), arrays(2))
DATA = st.tuples(arrays((5, 2)), arrays(5, 0, 2.9).map(lambda y: y.astype(int)))


@affine_forward.check(AFFINE)
def test_affine_forward(x, W, b):
    """gives x @ W + b, and a cache"""
    expect(affine_forward(x, W, b).unpack("out", "cache")[0])


@affine_backward.check(st.tuples(AFFINE, arrays((4, 2))))
def test_affine_backward(layer, upstream):
    """gives the three gradients, from your own cache"""
    expect(affine_backward(upstream, affine_forward(*layer)[1]))


@tanh_forward.check(arrays((2, 3)))
def test_tanh_forward(x):
    """gives tanh(x), and a cache"""
    expect(tanh_forward(x).unpack("out", "cache")[0])


@tanh_backward.check(arrays((2, 2, 3)))
def test_tanh_backward(x, upstream):
    """gives the gradient, from your own cache"""
    expect(tanh_backward(upstream, tanh_forward(x)[1]))


@Exercise("Classifier.predict").check(st.tuples(arrays((5, 2)), st.integers(0, 99)))
def test_predict(X, seed):
    """picks the class with the highest score"""
    expect(Classifier(2, 4, 3, seed=seed).predict(X))


@Exercise("Classifier.loss").check(DATA)
def test_loss(X, y):
    """gives the loss, and a gradient for each parameter"""
    expect(Classifier(2, 4, 3).loss(X, y))


@Exercise("Classifier.fit").check(DATA, cases=10)
def test_fit(X, y):
    """descends the gradient and returns the classifier, unless X and y differ in length"""
    expect(Classifier(2, 4, 3).fit(X, y, rate=0.5, steps=3).params)
    expect(Classifier(2, 4, 3).fit(X, y[:1], steps=0), raises=ValueError)
