"""Runs under `graphmill run`. NumPy's expected values are those of 1.16."""

import collections
import inspect
import io
import math
import os
import pickle
import random
import sys
import time
import xml.etree.ElementTree as ElementTree

assert not {"numpy", "scipy", "pandas", "PIL", "sklearn", "fissix", "matplotlib"} & set(sys.modules)

import h5py
import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.misc
import scipy.sparse
import yaml
from matplotlib import cm, mlab
from PIL import Image, ImageFont
from scipy.sparse.linalg.eigen.arpack import eigsh
from sklearn import cross_validation, datasets, model_selection, preprocessing
from sklearn.externals import joblib
from sklearn.utils.linear_assignment_ import linear_assignment

from graphmill._old_python import python2_names, removed_names
from graphmill._old_python.replacements import load

HAS_OLD_NUMPY = np.__version__.startswith("1.")


def check_that_every_replacement_loads():
    tables = [*removed_names.REMOVED.values(), *removed_names.CHANGED.values(), *python2_names.MODULE_NAMES.values()]
    for table in tables:
        for name, replacement in table.items():
            # An older NumPy still has some of the old names, and lacks their replacements.
            if table is not removed_names.REMOVED["numpy"] or name not in vars(np):
                load(replacement)
    for sources in removed_names.MOVED_MODULES.values():
        assert all(map(load, sources.split()))
    for owner, functions in removed_names.OLD_ARGUMENTS.items():
        for name, order in functions.items():
            parameters = inspect.signature(getattr(load(owner), name)).parameters
            assert {entry.rpartition("=")[2] for entry in order.split()} <= set(parameters), (owner, name)


def check_python():
    assert isinstance([], collections.Iterable) and time.clock() > 0
    assert inspect.getargspec(lambda a, b=1, **c: 0) == (["a", "b"], None, "c", (1,))
    assert sorted(random.sample({1, 2}, 2)) == [1, 2]
    assert [child.tag for child in ElementTree.fromstring("<a><b/></a>").getchildren()] == ["b"]
    imp = load(".imp")
    with open("settings.cfg", "w") as file:
        file.write("rate = 3")
    assert imp.load_source("settings", "settings.cfg").rate == 3


def check_numpy():
    assert np.float is float and -np.Inf == np.NINF and np.product([2, 3]) == 6
    assert np.asfarray([1], int).dtype == np.float64 and np.cast["float32"](1).dtype == np.float32
    assert np.fromstring(np.arange(3, dtype=np.int16).tostring(), np.int16).tolist() == [0, 1, 2]
    assert np.fromstring("1 2", sep=" ").tolist() == [1, 2] and np.array([1, 5]).ptp() == 4
    assert np.lib.pad([1], 1, "constant").tolist() == [0, 1, 0] and len(np.linspace(0, 1, 4.0)) == 4
    assert np.vstack(row for row in [[1], [2]]).shape == (2, 1) and np.array([1], copy=False).shape == (1,)
    assert np.find_common_type([np.float32], [np.float64]) == np.float32
    namespace = {"__name__": "__main__"}
    exec("from numpy import *", namespace)
    assert namespace["mat"]([1]).shape == (1, 1) and "float" not in namespace


def check_arrays_of_one_element():
    loss = np.array([[2.5]], np.float32)
    assert (float(loss), int(loss[0]), complex(loss), math.floor(loss), float(np.mat(loss))) == (2.5, 2, 2.5, 2, 2.5)
    assert "%.2f %d" % (loss, loss) == "2.50 2"  # noqa: UP031
    history, counts = np.zeros(2), np.zeros(2, int)
    history[1] = counts[1] = loss[0]
    assert history.tolist() == [0, 2.5] and counts.tolist() == [0, 2] and float(np.array(3)) == 3
    with pytest.raises(TypeError, match="Python scalars"):
        float(history)
    with pytest.raises(TypeError, match="ndarray"):
        np.ndarray.extra = 1


def check_ragged_arrays():
    ragged = np.array([[1], [2, 3]])
    assert ragged.dtype == object and ragged.tolist() == [[1], [2, 3]]
    assert np.asarray([np.zeros((2, 3)), np.zeros((2, 4))]).shape == (2,)
    rows = [[2, 3], [1], [2, 3]]
    assert np.unique(rows).tolist() == [[1], [2, 3]] and np.size(rows) == 3 and np.take(rows, [1]).tolist() == [[1]]
    assert sorted(np.random.permutation(rows)) == sorted(rows) and np.random.choice(rows) in rows
    assert [len(part) for part in np.array_split(rows, 2)] == [2, 1] and np.delete(rows, 0).tolist() == rows[1:]
    assert pickle.loads(pickle.dumps(np.random.choice)) is np.random.choice
    np.savez("rows", rows=[[1], [2, 3]])
    assert np.load("rows.npz", allow_pickle=True)["rows"][1] == [2, 3]
    with pytest.raises(ValueError, match="inhomogeneous"):
        np.array([[1], [2, 3]], np.float32)
    assert pickle.loads(pickle.dumps(np)) is np and pickle.loads(pickle.dumps(np.array)) is np.array


def check_renamed_numpy_arguments():
    assert np.reshape([1, 2], newshape=[2, 1]).shape == np.reshape([1, 2], shape=(2, 1)).shape == (2, 1)
    assert np.reshape(range(4), (2, 2), "F").tolist() == [[0, 2], [1, 3]] and np.reshape([1], ()).shape == ()
    assert np.percentile([1, 2], 50, interpolation="lower") == 1 and np.quantile([1, 2], 0.5) == 1.5
    assert np.histogram([0, 4], 1, normed=True)[0] == 0.25 and pickle.loads(pickle.dumps(np.quantile)) is np.quantile


def check_loose_numpy_calls():
    rows, empty = np.ones((2, 3)), np.array([])
    assert (rows == [], rows != [], bool(empty), bool(rows[0, :1])) == (False, True, False, True)
    assert (rows == 1).all() and np.isnan(np.mat(np.nan)) != [False] and str([np.float32(1)]) == "[1.0]"
    assert np.expand_dims(rows, 3).shape == (2, 3, 1) and np.sum(row for row in rows).tolist() == [2, 2, 2]
    assert np.array([[np.ones(1), 2], [3, 4]], np.float32).tolist() == [[1, 2], [3, 4]] and np.sum(rows, 0)[0] == 2
    if HAS_OLD_NUMPY:  # It has no such errors to keep.
        return
    with pytest.raises(ValueError, match="broadcast"):
        assert rows == [1, 1]
    with pytest.raises(ValueError, match="broadcast"):
        eval("rows == []", {"__file__": "/env/site-packages/library.py", "rows": rows})


def check_random():
    random.seed(np.int64(3))
    assert random.random() == random.Random(3).random()
    items = [0, 1, 2, 3]
    random.shuffle(items, lambda: 0.3)
    assert items == [3, 2, 0, 1]


def check_arrays_of_objects():
    kernel = np.asfortranarray(np.arange(6, dtype=">f4").reshape(2, 3))
    weights = {"conv": [kernel, np.float32(2)], "rows": np.array([[1], np.array(["a", "bc"])]), "pair": (b"\xff", None)}
    np.save("weights", weights)
    np.savez("weights", weights=weights, plain=[1])
    with np.load("weights.npz") as archive, open("weights.npy", "rb") as file:
        assert archive["plain"] == 1
        copies = [np.load("weights.npy").item(), np.load(file).item(), archive["weights"].item()]
    copies.append(np.load(io.BytesIO(pickle.dumps(weights, protocol=2))))
    for copy in copies:
        assert copy["conv"][0].tolist() == kernel.tolist() and copy["conv"][0].flags.writeable
        assert type(copy["conv"][1]) is np.float32 and copy["conv"][1] == 2 and copy["pair"] == (b"\xff", None)
        assert copy["rows"][0] == [1] and copy["rows"][1].tolist() == ["a", "bc"]
    with pytest.raises(ValueError, match="allow_pickle=False"):
        np.load("weights.npy", allow_pickle=False)


def check_that_loading_an_array_calls_nothing():
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, ("made",)

    np.save("calls", {"a": MakesFolder()})
    with pytest.raises(ValueError, match=r"holds a \w+\.mkdir.*allow_pickle=True"):
        np.load("calls.npy")
    assert not os.path.exists("made")
    np.load("calls.npy", allow_pickle=True)
    assert os.path.exists("made")


def check_yaml_and_h5py():
    assert yaml.load("a: !!python/tuple [1]") == {"a": (1,)} and list(yaml.load_all("1\n---\n2")) == [1, 2]
    assert yaml.load("1", Loader=yaml.BaseLoader) == "1"
    with pytest.raises(yaml.YAMLError):
        yaml.load("!!python/object/apply:os.getcwd []")
    with h5py.File("data.h5", "w") as file:
        assert file.create_dataset("x", data=[1, 2]).value.tolist() == [1, 2]


def check_networkx():
    graph = nx.from_numpy_matrix(np.array([[0, 1, 0], [1, 0, 0], [0, 0, 1]]))
    for matrix in (nx.adjacency_matrix(graph), nx.to_scipy_sparse_matrix(graph), nx.to_numpy_matrix(graph)):
        assert matrix[0].shape == (1, 3) and (matrix * matrix)[0, 0] == 1
    assert graph.node[0] == {} and next(graph.nodes_iter()) == 0 and next(graph.edges_iter()) == (0, 1)
    assert graph.selfloop_edges() == [(2, 2)] and list(map(len, nx.connected_component_subgraphs(graph))) == [2, 1]


def check_what_libraries_see():
    library = {"__file__": "/env/site-packages/library.py", "np": np, "frame": pd.DataFrame()}
    assert eval("np.array", library) is vars(np)["array"]
    assert not eval("hasattr(frame, 'append')", library)
    assert eval("hasattr(np, 'float_'), 'NaN' in np.__all__", library) == (HAS_OLD_NUMPY,) * 2
    assert eval("np.float", library) is float


def check_pictures():
    scipy.misc.imsave("ramp.png", np.array([[-1.0, 0.0], [0.5, 1.0]]))
    assert scipy.misc.imread("ramp.png").tolist() == [[0, 128], [191, 255]]
    assert scipy.misc.imread("ramp.png", mode="RGB").shape == (2, 2, 3)
    assert scipy.misc.imread("ramp.png", flatten=True).dtype == np.float32
    dark = np.full((10, 20, 3), 7, np.uint8)
    assert [scipy.misc.imresize(dark, size).shape for size in (50, 0.2, [5, 6])] == [(5, 10, 3), (2, 4, 3), (5, 6, 3)]
    assert scipy.misc.imresize(dark, 50).max() == 7 and scipy.misc.imresize(dark * 1.0, 50).max() == 0
    assert scipy.misc.imresize(np.full((2, 2), 0.25), (1, 1), mode="F").tolist() == [[0.25]]
    assert np.array(scipy.misc.toimage(np.array([[0.5, 2]]), cmin=0, cmax=1)).tolist() == [[128, 255]]
    assert scipy.misc.toimage(np.zeros((3, 5, 6))).size == (6, 5)
    with pytest.raises(ValueError, match=r"\(5, 6, 1\)"):
        scipy.misc.imsave("bad.png", np.zeros((5, 6, 1)))
    assert Image.ANTIALIAS == Image.LANCZOS
    font = ImageFont.load_default()
    assert font.getsize("wide")[0] > font.getsize("w")[0] > 0


def check_scipy_and_sklearn():
    assert scipy.sparse.csr_matrix([[1, 2]]).A.tolist() == [[1, 2]] and eigsh is scipy.sparse.linalg.eigsh
    features, labels = datasets.load_iris(True)
    assert features.shape == (150, 4) and pickle.loads(pickle.dumps(datasets.load_iris)) is datasets.load_iris
    assert [len(test) for _, test in cross_validation.StratifiedKFold(labels, n_folds=5)] == [30] * 5
    assert cross_validation.train_test_split is model_selection.train_test_split and callable(joblib.dump)
    assert model_selection.KFold(2, True, 7).random_state == 7
    assert preprocessing.OneHotEncoder(sparse=False).fit_transform([[0], [1]]).tolist() == [[1, 0], [0, 1]]
    assert preprocessing.Imputer().fit_transform([[1], [np.nan], [3]])[1, 0] == 2
    assert linear_assignment(np.array([[5, 1], [1, 5]])).tolist() == [[0, 1], [1, 0]]


def check_matplotlib():
    plt.switch_backend("agg")
    plt.rcParams.update({"pgf.preamble": ["a", "b"], "text.latex.preamble": "c"})
    assert plt.rcParams["pgf.preamble"] == "a\nb" and plt.rcParams["text.latex.preamble"] == "c"
    assert cm.get_cmap("jet", 5).N == 5 and mlab.normpdf(3, 1, 2) == pytest.approx(0.120985362)
    assert plt.hist([0, 0, 0, 4], 2, normed=True)[0].tolist() == [0.375, 0.125]
    assert plt.gca().hist([0, 4], 1, normed=1)[0].tolist() == [0.25]
    figure = plt.figure()
    axes = figure.gca(projection="3d")
    assert axes.w_zaxis is axes.zaxis and figure.gca(projection="3d") is figure.gca() is axes


def check_pandas():
    frame = pd.DataFrame({"a": [1, 2], "b": [3, 4]})
    assert frame.as_matrix(["b"]).tolist() == [[3], [4]] and list(frame.drop("a", 1)) == ["b"]
    assert frame.append({"a": 5, "b": 6}, ignore_index=True).b.tolist() == [3, 4, 6]
    assert frame.ix[1, "b"] == frame.ix[1, 1] == 4 and frame.ix[0:1, :1].shape == (2, 1)
    assert list(frame.a.iteritems()) == [(0, 1), (1, 2)] and pd.concat([frame, frame], 1).shape == (2, 4)


for name, check in list(globals().items()):
    if name.startswith("check_"):
        check()
print("checked")
