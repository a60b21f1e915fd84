"""Optimizers written against the protected hooks: one from scratch, and variants of Adam."""

import tensorflow as tf

import probe


class SignMomentum(tf.train.Optimizer):
    def __init__(self, rate):
        super().__init__(False, "Sign")
        self._rate = rate

    def _create_slots(self, var_list):
        self._create_non_slot_variable(1.0, "count", var_list[0])
        for v in var_list:
            self._zeros_slot(v, "sum", self._name)
            self._get_or_make_slot(v, v.initialized_value(), "anchor", "Anchor")
            self._get_or_make_slot_with_initializer(v, tf.ones_initializer(), v.shape, tf.float32, "gain", "Gain")

    def _prepare(self):
        self._count = self._get_non_slot_variable("count", tf.get_default_graph())
        self._rate_t = self._call_if_callable(self._rate) / self._count

    def _apply_dense(self, grad, var):
        total = tf.assign_add(self.get_slot(var, "sum"), grad * self.get_slot(var, "gain"))
        return tf.assign_sub(var, self._rate_t * (tf.sign(total) + self.get_slot(var, "anchor")))

    _resource_apply_dense = _apply_dense

    def _apply_sparse(self, grad, var):
        return self._resource_apply_sparse(grad.values, var, grad.indices)

    def _resource_apply_sparse(self, grad, var, indices):
        return tf.scatter_sub(var, indices, self._rate_t * tf.sign(grad))

    def _finish(self, update_ops, name_scope):
        with tf.control_dependencies(update_ops):
            return tf.group(tf.assign_add(self._count, 1), name=name_scope)


class RowsOnlyAdam(tf.train.AdamOptimizer):
    def _apply_sparse_shared(self, grad, var, indices, scatter_add):
        first_power, _ = self._get_beta_accumulators()
        return scatter_add(var, indices, -self._lr_t * self._beta2_t * tf.tanh(grad) / (1 - first_power))


class HalvedAdam(tf.train.AdamOptimizer):
    def _prepare(self):
        super()._prepare()
        self._lr_t = tf.constant(self._lr / 2)

    def _apply_sparse(self, grad, var):
        return super()._apply_sparse(tf.IndexedSlices(tf.square(grad.values), grad.indices), var)


for make in [lambda: SignMomentum(lambda: 0.25), lambda: RowsOnlyAdam(0.1), lambda: HalvedAdam(0.1)]:
    for use_resource in [False, True]:
        with tf.Graph().as_default(), tf.Session() as sess:
            dense = tf.Variable([1.0, -2.0], name="dense", use_resource=use_resource)
            table = tf.Variable([0.5, 1.0, -1.0], name="table", use_resource=use_resource)
            optimizer = make()
            step = optimizer.minimize(tf.nn.l2_loss(dense) + tf.nn.l2_loss(tf.gather(table, [2, 0, 2])))
            sess.run(tf.global_variables_initializer())
            for _ in range(3):
                sess.run(step)
            label = type(optimizer).__name__ + (" resource" if use_resource else "")
            probe.value(label, sess.run({v.name: v for v in tf.global_variables()}))
