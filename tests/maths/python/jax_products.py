"""JAX's matmul, beside NumPy."""

import jax
import jax.numpy as jnp
import numpy as np

assert jax.default_backend() == "gpu"
random = np.random.default_rng(1)
for dtype, left, right in [
    (jnp.float32, (128, 128), (128, 128)),
    (jnp.float32, (3, 40, 50), (3, 50, 60)),
    (jnp.bfloat16, (64, 24), (24, 48)),
    (jnp.complex64, (40, 50), (50, 60)),
]:
    a, b = (random.integers(-3, 4, shape) for shape in (left, right))
    found = jax.jit(jnp.matmul)(jnp.asarray(a, dtype), jnp.asarray(b, dtype))
    np.testing.assert_array_equal(np.asarray(found).astype(complex), a @ b)
print("passed")
