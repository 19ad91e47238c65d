"""Decorators that compile the package's kernels with Numba."""

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, cast

# For each kernel, the fraction of its interpreter budget that this process has used.
_used_budgets: defaultdict[Any, float] = defaultdict(float)


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile `function` with `njit`, releasing the GIL and caching on disk where possible."""
    from numba import njit

    if function is None:
        return partial(kernel, **options)
    compile_function = partial(cast(Any, njit), function, nogil=True, **options)
    try:
        return compile_function(cache=True)
    except RuntimeError:  # Neither the installation directory nor the home directory is writable.
        return compile_function()


# For hot loops that allocate nothing. It disables reference counting, which would dominate them.
allocation_free_kernel: Any = partial(kernel, _nrt=False)


class LazyKernel:
    """A kernel that imports Numba when it is first called, which takes about half a second.

    `helpers` are the plain functions that `function` calls.
    """

    def __init__(self, function: Callable[..., Any], *helpers: Callable[..., Any]) -> None:
        self.py_func, self._helpers = function, helpers
        self.signatures: list[Any] = []

    def __call__(self, *arguments: Any) -> Any:
        result = self._dispatcher(*arguments)
        self.signatures = self._dispatcher.signatures
        return result

    @cached_property
    def _dispatcher(self) -> Any:
        from numba.extending import register_jitable

        for helper in self._helpers:
            register_jitable(_nrt=False)(helper)
        return kernel(self.py_func)


def select_implementation(
    compiled_kernel: Any, workload: int, max_interpreted_workload: int
) -> Callable[..., Any]:
    """Return `compiled_kernel`, or its Python function if the workload is too small to compile for.

    Compilation takes seconds, which would dominate a first run on a few verses. The Python function
    is used until the sum of `workload` over this process reaches `max_interpreted_workload`, which
    should be what the interpreter does in about 0.2 s. Both must give identical results.
    """
    _used_budgets[compiled_kernel] += workload / max_interpreted_workload
    should_interpret = _used_budgets[compiled_kernel] < 1 and not compiled_kernel.signatures
    return compiled_kernel.py_func if should_interpret else compiled_kernel


def force_compilation() -> None:
    """Never select a Python function, so that a server compiles at start-up, not in a request."""
    _used_budgets.clear()
    _used_budgets.default_factory = lambda: 1.0
