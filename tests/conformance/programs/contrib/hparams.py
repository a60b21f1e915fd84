"""HParams keeps types, and reads overrides."""

import tensorflow as tf
from tensorflow.contrib.training.python.training.hparam import HParams

import probe


def settings():
    return HParams(a=1, f=0.5, s="x", b=True, sizes=[1, 2], n=None)


probe.value("text", [str(settings()), repr(settings()), settings().to_json(sort_keys=True), "a" in settings()])
for text in ["", "s=,b=0,f=1e-3", "s=a b , a = 3", "sizes=[1, 2 3],b=false", "sizes=[]", "f=2"]:
    probe.value(text, repr(settings().parse(text)))
for text in ["a=1.5", "sizes=3", "a=[3]", "b=TRUE", "z=1", "a=1,a=2", "a", "sizes[0]=[1]"]:
    probe.raises(text, lambda text=text: settings().parse(text))
for pair in [("a", 1.0), ("a", True), ("f", 1), ("s", 1), ("b", 1), ("n", 3), ("a", None), ("z", 1), ("sizes", 1)]:
    probe.raises(str(pair), lambda pair=pair: settings().set_hparam(*pair))
probe.raises("taken", lambda: settings().add_hparam("a", 2))
probe.raises("default", lambda: settings().get("a", "x"))
changed = settings().parse_json('{"f": 2, "sizes": [4]}')
changed.del_hparam("s")
changed.add_hparam("new", "y")
probe.value("changed", [repr(changed), changed.get("s", 7), changed.get("a")])
probe.value("elements", tf.contrib.training.parse_values("x[1]=5,x[0]=2,y=1", {"x": int}, ignore_unknown=True))
