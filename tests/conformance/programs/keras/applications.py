"""The classifiers of keras.applications: their layers in the order of weight files, and their values."""

import hashlib
import json

import numpy as np
import tensorflow as tf

import probe

applications = tf.keras.applications
rng = np.random.RandomState(0)
pictures = rng.randint(0, 256, (1, 33, 32, 3)).astype(np.float32)
noise = rng.randn(1009).astype(np.float32)

for name in ("VGG16", "VGG19", "ResNet50"):
    tf.keras.backend.clear_session()
    model = getattr(applications, name)(weights=None)
    layers = [(layer.name, layer.output.shape.as_list(), layer.count_params()) for layer in model.layers]
    probe.value(name, [model.name, len(layers), hashlib.sha256(str(layers).encode()).hexdigest()])


def made_up(weight):
    values = np.resize(noise, weight.shape.as_list())
    return values / np.sqrt(values[..., 0].size) if values.ndim > 1 else 1 + 0.1 * values


for module, name in [(applications.vgg16, "VGG16"), (applications.resnet50, "ResNet50")]:
    tf.keras.backend.clear_session()
    tf.keras.backend.set_learning_phase(0)
    model = getattr(module, name)(include_top=False, weights=None, pooling="avg")
    made = {weight: made_up(weight) for weight in model.weights}
    with tf.Session() as session:
        session.run([weight.initializer for weight in made], {w.initializer.inputs[1]: made[w] for w in made})
        probe.value(name + " features", model.predict(module.preprocess_input(pictures.copy()))[0, :12], rtol=1e-3)
probe.value("prepared", applications.vgg19.preprocess_input(pictures[0, :2, :2].astype(np.uint8)))
probe.value(
    "prepared tensor", tf.keras.backend.eval(applications.vgg19.preprocess_input(tf.constant(pictures[:, :1, :1])))
)


# The values of these come from their layers, which other programs check, so it is enough to compare all settings.
SETTINGS = ["filters", "kernel_size", "pool_size", "strides", "padding", "use_bias"]
SETTINGS += ["epsilon", "momentum", "scale", "activation", "rate"]
for name, options in [
    ("InceptionV3", {}),
    ("Xception", {"include_top": False, "pooling": "avg"}),
    ("DenseNet121", {"include_top": False, "pooling": "max"}),
    ("MobileNet", {"alpha": 0.75, "depth_multiplier": 2, "input_shape": (128, 128, 3), "classes": 7}),
    ("MobileNetV2", {"alpha": 0.35, "input_shape": (97, 100, 3)}),
]:
    tf.keras.backend.clear_session()
    tf.keras.backend.set_learning_phase(0)
    model = getattr(applications, name)(weights=None, **options)
    layers = [
        [entry["name"], entry["class_name"], [source[0] for call in entry["inbound_nodes"] for source in call]]
        + [entry["config"].get(key) for key in SETTINGS]
        + [layer.output.shape.as_list(), [weight.name for weight in layer.weights]]
        for entry, layer in zip(json.loads(model.to_json())["config"]["layers"], model.layers)
    ]
    probe.value(name, [model.name, len(layers), hashlib.sha256(str(layers).encode()).hexdigest()])
for name in ("inception_v3", "xception", "densenet", "mobilenet", "mobilenet_v2"):
    probe.value(name + " prepared", getattr(applications, name).preprocess_input(pictures[0, :1, :2].copy()))
