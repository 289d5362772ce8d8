import subprocess
import sys

LIST_COLD_KERNELS = """
import sys
from numba.core.dispatcher import Dispatcher
from evenblur.api.loading import warm_library

warm_library()
kernels = {
    each
    for name, module in list(sys.modules.items()) if name.startswith("evenblur.")
    for each in vars(module).values() if isinstance(each, Dispatcher)
}
# One that other kernels call is compiled into them.
inlined = {name for each in kernels for name in each.py_func.__code__.co_names}
print(sorted({each.__name__ for each in kernels if not each.signatures} - inlined))
"""


def test_the_start_leaves_no_kernel_for_a_request_to_compile():
    assert subprocess.check_output([sys.executable, "-c", LIST_COLD_KERNELS], text=True) == "[]\n"
