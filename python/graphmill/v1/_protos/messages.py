"""The class of each message in proto/, by its name."""

from __future__ import annotations

import copyreg
from pathlib import Path
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.descriptor import Descriptor

from graphmill.v1._protos.numbers import accept_old_numbers

# A pool of our own, since TensorBoard puts the same names in the default one.
_pool = descriptor_pool.DescriptorPool()
_descriptor_set = descriptor_pb2.FileDescriptorSet.FromString(
    Path(__file__).with_name("descriptors.binpb").read_bytes()
)
for _file in _descriptor_set.file:
    _pool.Add(_file)


def _parse(full_name: str, serialized: bytes) -> Any:
    return message_factory.GetMessageClass(_pool.FindMessageTypeByName(full_name)).FromString(serialized)


def _make_class(descriptor: Descriptor) -> Any:
    message_class = message_factory.GetMessageClass(descriptor)
    # Protobuf's own pickling looks for the class in the default pool.
    copyreg.pickle(message_class, lambda message: (_parse, (descriptor.full_name, message.SerializeToString())))
    accept_old_numbers(message_class)
    for nested in descriptor.nested_types:
        setattr(message_class, nested.name, _make_class(nested))
    return message_class


_classes = {
    message.name: _make_class(_pool.FindMessageTypeByName(f"{file.package}.{message.name}"))
    for file in _descriptor_set.file
    for message in file.message_type
}


def __getattr__(name: str) -> Any:
    if name not in _classes:
        raise AttributeError(f"graphmill has no protocol buffer named {name}.")
    return _classes[name]
