"""HOW: the last rank fails in that way, while the first waits for it in a collective."""

import sys
import threading

import horovod.tensorflow as hvd
import tensorflow as tf

hvd.init()
if hvd.rank() == 0:
    config = tf.ConfigProto(operation_timeout_in_ms=100 if sys.argv[1] == "stalls" else 0)
    tf.Session(config=config).run(hvd.allreduce(1.0))
elif sys.argv[1] == "stalls":
    threading.Event().wait()
elif sys.argv[1] == "raises":
    threading.Thread(target=threading.Event().wait).start()  # Python would wait for it for ever.
    raise KeyError("no such shard")
elif sys.argv[1] == "exits":
    sys.exit(3)
