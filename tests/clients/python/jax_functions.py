"""JAX's elementwise operations, reductions and gradients, beside NumPy."""

import jax
import jax.numpy as jnp
import numpy as np

assert jax.default_backend() == "gpu"
x = np.random.default_rng(1).standard_normal((16, 200)).astype(np.float32)
on_device = jnp.asarray(x)
assert on_device.device.device_kind.startswith("ptxe")

np.testing.assert_allclose(jnp.tanh(on_device) * 2 + jnp.abs(on_device), np.tanh(x) * 2 + abs(x), atol=1e-5)
np.testing.assert_allclose(on_device.sum(), x.sum(), atol=1e-3)
np.testing.assert_array_equal(on_device.max(axis=0), x.max(axis=0))
np.testing.assert_array_equal(on_device.argmin(axis=1), x.argmin(axis=1))
powers = np.exp(x)
np.testing.assert_allclose(jax.jit(jax.nn.softmax)(on_device), powers / powers.sum(1, keepdims=True), 1e-4)
gradient = jax.jit(jax.grad(lambda a: (a * jnp.sin(a)).sum()))(on_device)
np.testing.assert_allclose(gradient, np.sin(x) + x * np.cos(x), atol=1e-5)
print("passed")
