"""What a process learns about its GPUs, and what it settles once."""

import shutil

import pytest

import graphmill.v1 as tf
from gpu_sessions import needs_simulator, output_of, run_program
from graphmill import _core

SQUARE = """
x = tf.placeholder(tf.float32, [3], name="a_name_of_the_user")
print(tf.Session().run(tf.square(x), {x: [1, 2, 3]}), _core.Gpu.open(0).counters()["compilations"])
"""


def test_the_lists_of_devices_agree():
    (gpu, *_), (_, local) = _core.list_gpus(), tf.python.client.device_lib.list_local_devices()
    assert (local.name, local.device_type, local.memory_limit) == ("/device:GPU:0", "GPU", gpu.memory_bytes)
    assert gpu.name in local.physical_device_desc
    assert tf.test.gpu_device_name() == local.name
    assert tf.test.is_built_with_cuda()
    assert tf.test.is_gpu_available(min_cuda_compute_capability=(3, 5))
    assert not tf.test.is_gpu_available(min_cuda_compute_capability=(99, 0))
    for count, kinds in [(0, ["CPU"]), (1, ["CPU", "GPU"])]:
        with tf.Session(config=tf.ConfigProto(device_count={"GPU": count})) as session:
            assert [device.device_type for device in session.list_devices()] == kinds


def test_a_gpu_that_is_not_there_cannot_be_chosen():
    with pytest.raises(tf.errors.InvalidArgumentError, match="visible_device_list is '99'"):
        tf.Session(config=tf.ConfigProto(gpu_options=tf.GPUOptions(visible_device_list="99")))


@pytest.mark.parametrize(
    "hiding",
    ["import os; os.environ['CUDA_VISIBLE_DEVICES'] = ''", "tf.config.experimental.set_visible_devices([], 'GPU')"],
)
def test_a_program_may_hide_the_gpu(hiding):
    program = "print(tf.test.is_gpu_available(), len(tf.Session().list_devices()), tf.Session().run(tf.square(2.0)))"
    assert output_of(f"{hiding}\n{program}") == "False 1 4.0\n"


@needs_simulator
def test_each_rank_can_take_its_own_gpu():
    program = """
x = tf.placeholder(tf.float32, [3])
tf.Session(config=tf.ConfigProto(gpu_options=tf.GPUOptions(visible_device_list="1"))).run(x * x, {x: [1, 2, 3]})
gpus = tf.config.experimental.list_physical_devices("GPU")
print(len(gpus), [_core.Gpu.open(i).counters()["launches"] for i in (0, 1)])
"""
    assert output_of(program, SIMULATED_GPU_COUNT="2") == "2 [0, 1]\n"


def test_kernels_are_cached_on_disk_and_hold_no_name(tmp_path):
    def run():
        return output_of(SQUARE, XDG_CACHE_HOME=str(tmp_path))

    assert [run(), run()] == ["[1. 4. 9.] 1\n", "[1. 4. 9.] 0\n"]
    (entry,) = (tmp_path / "graphmill/cuda").iterdir()
    content = entry.read_bytes()
    assert b"--fmad=false" in content
    assert b"a_name_of_the_user" not in content
    entry.write_bytes(content[:-40])
    assert run() == "[1. 4. 9.] 1\n"
    assert entry.read_bytes() == content
    shutil.rmtree(tmp_path / "graphmill")
    (tmp_path / "graphmill").write_text("A file is in the way.")
    assert run() == "[1. 4. 9.] 1\n"


@needs_simulator
def test_a_gpu_that_nvrtc_knows_gets_machine_code(tmp_path):
    done = run_program(SQUARE, SIMULATED_GPU_CAPABILITY="90", XDG_CACHE_HOME=str(tmp_path))
    assert "the GPU failed in cuLaunchKernel" in done.stderr  # The simulator loads it, but runs only PTX.
    (entry,) = (tmp_path / "graphmill/cuda").iterdir()
    assert b"sm_90" in entry.read_bytes()
    assert b"\x7fELF" in entry.read_bytes()


@needs_simulator
def test_a_gpu_that_is_too_old_is_refused():
    assert "compute capability 3.5, which NVRTC" in run_program(SQUARE, SIMULATED_GPU_CAPABILITY="35").stderr


@needs_simulator
def test_blocks_that_are_kept_make_way_for_a_larger_one():
    program = """
size, session = tf.placeholder(tf.int32, []), tf.Session()
ends = tf.random_uniform([size], seed=1)[-2:]
print(sum(len(session.run(ends, {size: count})) for count in range(500_000, 1_000_000, 100_000)))
"""
    assert output_of(program, SIMULATED_GPU_MEMORY=str(10 << 20)) == "10\n"


def test_products_have_full_precision_unless_tf32_is_asked_for():
    program = """
x = tf.placeholder(tf.float32, [256, 256])
images, weights = tf.reshape(x, [4, 8, 8, 256]), tf.reshape(x, [1, 1, 256, 256])
value = 1 + 2**-12
results = tf.Session().run([x @ x, tf.nn.conv2d(images, weights, 1, "SAME")], {x: np.full([256, 256], value)})
print([bool(np.allclose(result, 256 * value**2, rtol=2e-5)) for result in results])
"""
    assert output_of(program) == "[True, True]\n"
    if tf.test.is_gpu_available(min_cuda_compute_capability=(7, 9)):
        assert "False" in output_of(program, "--tf32")


def test_a_forked_child_gets_an_error_and_the_parent_goes_on():
    program = """
import os
weights = tf.Variable([1.0, 2.0])
session = tf.Session()
session.run(weights.initializer)
if os.fork() == 0:
    try:
        session.run(weights * 2)
    except tf.errors.FailedPreconditionError as error:
        print("set_start_method('spawn')" in error.message, flush=True)
    session.close()
    os._exit(0)
print(os.wait()[1], session.run(weights * 2))
"""
    assert output_of(program) == "True\n0 [2. 4.]\n"
