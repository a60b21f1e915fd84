"""keras.applications: well-known image classifiers, with weights from ImageNet or from a file."""
