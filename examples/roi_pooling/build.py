"""Compiles roi_pooling.cc into a library beside it: graphmill run build.py"""

import subprocess
from pathlib import Path

import tensorflow as tf

source = Path(__file__).resolve().with_name("roi_pooling.cc")
compiler = ["g++", "-std=c++11", "-O2", "-shared", "-fPIC", *tf.sysconfig.get_compile_flags()]
subprocess.run([*compiler, source, "-o", source.with_suffix(".so"), *tf.sysconfig.get_link_flags()], check=True)
