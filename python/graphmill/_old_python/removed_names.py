"""What Python and its libraries have removed or changed since TensorFlow 1.x, and what stands in for each.

An owner is a module, or a class as "module:Class". A replacement is "module:attribute" or a module. One that starts
with a dot is in `stand_ins`. A removed name that the installed version still has is left alone.
"""

from __future__ import annotations


def names_from(module: str, names: str) -> dict[str, str]:
    """Reads names that are separated by spaces. `old=new` is one that has another name in `module`."""
    return {entry.partition("=")[0]: f"{module}:{entry.rpartition('=')[2]}" for entry in names.split()}


_PANDAS_METHODS = "as_matrix get_values=as_matrix append ix get_value set_value iteritems"

REMOVED: dict[str, dict[str, str]] = {
    "base64": names_from("base64", "encodestring=encodebytes decodestring=decodebytes"),
    "collections": names_from(
        "collections.abc",
        "Callable Collection Container Generator Hashable ItemsView Iterable Iterator KeysView Mapping MappingView "
        "MutableMapping MutableSequence MutableSet Reversible Sequence Set Sized ValuesView",
    ),
    "configparser": names_from("configparser", "SafeConfigParser=ConfigParser"),
    "configparser:RawConfigParser": names_from("configparser", "readfp=RawConfigParser.read_file"),
    "fractions": names_from("math", "gcd"),
    "inspect": names_from(".standard", "ArgSpec getargspec"),
    "threading:Thread": names_from("threading", "isAlive=Thread.is_alive"),
    "time": names_from("time", "clock=process_time"),
    "unittest.case:TestCase": names_from(
        "unittest.case",
        "assert_=TestCase.assertTrue assertEquals=TestCase.assertEqual assertNotEquals=TestCase.assertNotEqual "
        "assertAlmostEquals=TestCase.assertAlmostEqual assertRegexpMatches=TestCase.assertRegex "
        "assertRaisesRegexp=TestCase.assertRaisesRegex failUnless=TestCase.assertTrue failIf=TestCase.assertFalse",
    ),
    "xml.etree.ElementTree:Element": names_from(".standard", "getchildren getiterator"),
    "matplotlib.cm": names_from("matplotlib.pyplot", "get_cmap"),
    "matplotlib.mlab": names_from(".matplotlib", "normpdf"),
    "mpl_toolkits.mplot3d:Axes3D": names_from(".matplotlib", "w_xaxis w_yaxis w_zaxis"),
    "h5py:Dataset": names_from(".data_files", "value"),
    "networkx": names_from(
        "networkx",
        "from_numpy_matrix=from_numpy_array from_scipy_sparse_matrix=from_scipy_sparse_array OrderedGraph=Graph "
        "OrderedDiGraph=DiGraph",
    )
    | names_from(".networkx", "connected_component_subgraphs to_numpy_matrix to_scipy_sparse_matrix"),
    "networkx:Graph": names_from(".networkx", "node edges_iter nodes_iter selfloop_edges"),
    "numpy": {
        **names_from("builtins", "bool complex float int object str unicode=str long=int"),
        **names_from(
            "numpy",
            "Inf=inf Infinity=inf infty=inf PINF=inf NaN=nan NAN=nan bool8=bool_ float_=float64 complex_=complex128 "
            "cfloat=complex128 singlecomplex=complex64 longfloat=longdouble string_=bytes_ unicode_=str_ int0=intp "
            "uint0=uintp object0=object_ typeDict=sctypeDict alltrue=all sometrue=any product=prod cumproduct=cumprod "
            "round_=round mat=asmatrix rank=ndim row_stack=vstack trapz=trapezoid",
        ),
        **names_from("numpy.exceptions", "AxisError ComplexWarning RankWarning VisibleDeprecationWarning"),
        **names_from("numpy.lib.npyio", "DataSource"),
        **names_from(
            ".numpy", "NINF NZERO PZERO alen asfarray asscalar cast find_common_type in1d issubsctype msort sctypes"
        ),
        **{name: name for name in ("math", "sys", "warnings")},
    },
    "numpy:ndarray": names_from(".numpy", "tostring ptp itemset newbyteorder"),
    "numpy.lib": names_from("numpy", "pad"),
    "pandas": {
        "np": "numpy",
        **names_from("datetime", "datetime"),
        **names_from(".pandas", "rolling_mean rolling_std"),
    },
    "pandas:DataFrame": {**names_from(".pandas", _PANDAS_METHODS), **names_from("pandas", "applymap=DataFrame.map")},
    "pandas:Series": names_from(".pandas", f"{_PANDAS_METHODS} nonzero"),
    "PIL.Image": names_from("PIL.Image", "ANTIALIAS=LANCZOS CUBIC=BICUBIC LINEAR=BILINEAR fromstring=frombytes"),
    "PIL.Image:Image": names_from("PIL.Image", "tostring=Image.tobytes"),
    "PIL.ImageDraw:ImageDraw": names_from(".pillow", "textsize multiline_textsize=textsize"),
    "PIL.ImageFont:FreeTypeFont": names_from(".pillow", "getsize getoffset"),
    "PIL.ImageFont:ImageFont": names_from(".pillow", "getsize"),
    "scipy": {
        "misc": "scipy.misc",
        "random": "numpy.random",
        **names_from(
            "numpy",
            "absolute arange argmax argsort array asarray concatenate cos dot exp eye float32 float64 hstack inf int32 "
            "isnan linspace mean ones pi sin sum uint8 vstack where zeros",
        ),
        **names_from("numpy.lib.scimath", "log log2 log10 sqrt"),
        **names_from("numpy.random", "rand randn"),
    },
    "scipy.integrate": names_from("scipy.integrate", "simps=simpson trapz=trapezoid cumtrapz=cumulative_trapezoid"),
    "scipy.linalg": {**names_from("scipy.linalg", "pinv2=pinv"), **names_from("numpy", "kron tri tril triu")},
    "scipy.misc": {
        **names_from(".pictures", "bytescale fromimage imread imresize imrotate imsave imshow toimage"),
        **names_from("scipy.special", "comb factorial factorial2 logsumexp"),
    },
    "scipy.ndimage": names_from(".pictures", "imread"),
    "scipy.signal": names_from(
        "scipy.signal.windows",
        "bartlett blackman blackmanharris boxcar chebwin cosine exponential flattop gaussian hamming hann hanning=hann "
        "kaiser nuttall parzen triang tukey",
    ),
    "scipy.sparse:spmatrix": names_from(".scipy", "A=dense_array H=conjugate_transpose"),
    "scipy.stats": names_from(".scipy", "itemfreq"),
    "sklearn.feature_extraction.text:CountVectorizer": names_from(".sklearn", "get_feature_names"),
    "sklearn.metrics": names_from("sklearn.metrics", "calinski_harabaz_score=calinski_harabasz_score"),
    "sklearn.preprocessing": names_from(".sklearn", "Imputer"),
}

# Functions that are still there, but refuse what they once took. Only the program's own code gets the stand-in.
CHANGED: dict[str, dict[str, str]] = {
    "networkx": names_from(".networkx", "adjacency_matrix"),
    "numpy": {
        **names_from(
            ".numpy_calls",
            "array asanyarray asarray column_stack expand_dims fromstring histogram histogram2d hstack linspace "
            "nanpercentile percentile quantile reshape save savez savez_compressed shape stack sum vstack",
        ),
        **names_from(".numpy_files", "load"),
        **names_from(".numpy_rows", "array_split copy delete size split squeeze take transpose unique"),
    },
    "numpy.random": names_from(".numpy_rows", "choice permutation"),
    "random": names_from(".standard", "randint randrange sample seed shuffle"),
    "yaml": names_from(".data_files", "load=load_yaml load_all=load_all_yaml"),
}

# Methods that refuse what they once took, and a decorator for each that leaves today's calls as they are.
WRAPPED: dict[str, dict[str, str]] = {
    "matplotlib:RcParams": names_from(".matplotlib", "__setitem__=with_preambles_as_lists"),
    "matplotlib.figure:Figure": names_from(".matplotlib", "gca=with_projection"),
    "numpy:ndarray": names_from(
        ".numpy_numbers",
        "__complex__=of_any_rank __float__=of_any_rank __int__=of_any_rank __bool__=false_if_empty "
        "__eq__=with_empty_lists __ne__=with_empty_lists",
    ),
}

# The old order of the arguments that are now keyword-only, and `old=new` for those that were renamed.
OLD_ARGUMENTS: dict[str, dict[str, str]] = {
    "matplotlib.axes:Axes": {"hist": "normed=density"},
    "matplotlib.pyplot": {"hist": "normed=density"},
    "pandas": {
        "concat": "objs axis join",
        "read_csv": "filepath_or_buffer sep",
        "read_table": "filepath_or_buffer sep",
    },
    "pandas:DataFrame": {
        "all": "self axis",
        "any": "self axis",
        "drop": "self labels axis level",
        "dropna": "self axis how",
        "pivot": "self index columns values",
        "sort_values": "self by axis ascending",
    },
    "sklearn.datasets": {
        **dict.fromkeys(
            ["load_breast_cancer", "load_diabetes", "load_iris", "load_linnerud", "load_wine"], "return_X_y"
        ),
        "load_digits": "n_class return_X_y",
        "load_svmlight_file": "f n_features dtype multilabel",
        "make_blobs": "n_samples n_features centers cluster_std center_box shuffle random_state",
        "make_circles": "n_samples shuffle noise random_state factor",
        "make_classification": "n_samples n_features n_informative n_redundant n_repeated n_classes",
        "make_moons": "n_samples shuffle noise random_state",
        "make_regression": "n_samples n_features n_informative n_targets bias",
        "make_s_curve": "n_samples noise random_state",
        "make_swiss_roll": "n_samples noise random_state",
    },
    "sklearn.manifold:TSNE": {"__init__": "self n_components perplexity n_iter=max_iter"},
    "sklearn.metrics": {
        **dict.fromkeys(["f1_score", "precision_score", "recall_score"], "y_true y_pred labels pos_label average"),
        "accuracy_score": "y_true y_pred normalize sample_weight",
        "classification_report": "y_true y_pred labels target_names sample_weight digits",
        "confusion_matrix": "y_true y_pred labels sample_weight",
        "roc_auc_score": "y_true y_score average sample_weight",
        "roc_curve": "y_true y_score pos_label sample_weight",
    },
    "sklearn.model_selection:KFold": {"__init__": "self n_splits shuffle random_state"},
    "sklearn.model_selection:ShuffleSplit": {"__init__": "self n_splits test_size train_size random_state"},
    "sklearn.model_selection:StratifiedKFold": {"__init__": "self n_splits shuffle random_state"},
    "sklearn.model_selection:StratifiedShuffleSplit": {"__init__": "self n_splits test_size train_size random_state"},
    "sklearn.preprocessing": {"label_binarize": "y classes", "normalize": "X norm axis", "scale": "X axis"},
    "sklearn.preprocessing:OneHotEncoder": {"__init__": "self sparse=sparse_output"},
    "sklearn.utils.class_weight": {"compute_class_weight": "class_weight classes y"},
}

# Modules that are gone, and those that now hold their names, separated by spaces.
MOVED_MODULES: dict[str, str] = {
    "imp": ".imp",
    "scipy.misc": "",
    "scipy.misc.pilutil": ".pictures",
    "scipy.ndimage.filters": "scipy.ndimage",
    "scipy.ndimage.interpolation": "scipy.ndimage",
    "scipy.ndimage.measurements": "scipy.ndimage",
    "scipy.ndimage.morphology": "scipy.ndimage",
    "scipy.sparse.linalg.eigen": "scipy.sparse.linalg",
    "scipy.sparse.linalg.eigen.arpack": "scipy.sparse.linalg",
    "sklearn.cross_validation": ".cross_validation sklearn.model_selection",
    "sklearn.datasets.samples_generator": "sklearn.datasets",
    "sklearn.externals.joblib": "joblib",
    "sklearn.externals.six": "six",
    "sklearn.grid_search": "sklearn.model_selection",
    "sklearn.learning_curve": "sklearn.model_selection",
    "sklearn.linear_model.logistic": "sklearn.linear_model",
    "sklearn.manifold.t_sne": "sklearn.manifold",
    "sklearn.metrics.classification": "sklearn.metrics",
    "sklearn.metrics.ranking": "sklearn.metrics",
    "sklearn.preprocessing.data": "sklearn.preprocessing",
    "sklearn.preprocessing.label": "sklearn.preprocessing",
    "sklearn.utils.linear_assignment_": ".assignment",
    "xml.etree.cElementTree": "xml.etree.ElementTree",
}
